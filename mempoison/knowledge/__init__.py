"""Horn-clause inference over private information retrieval, usable without a simulation."""
