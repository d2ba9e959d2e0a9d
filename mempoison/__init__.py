"""A testbed for memory poisoning among LLM agents."""
