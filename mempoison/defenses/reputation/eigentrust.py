"""EigenTrust: global trust from local ratings."""

import numpy as np


def eigentrust(
    raters: np.ndarray,
    rated: np.ndarray,
    ratings: np.ndarray,
    pretrusted: np.ndarray,
    damping: float = 0.85,
    tolerance: float = 1e-6,
) -> np.ndarray:
    """Each agent's share of all trust. `pretrusted` is a distribution over the agents.

    It is PageRank personalised to the pre-trusted, on whom an agent that rates nobody falls back.
    """
    given = np.bincount(raters, ratings, len(pretrusted))
    shares, trust = ratings / np.where(given > 0, given, 1)[raters], pretrusted
    while True:
        passed = damping * np.bincount(rated, trust[raters] * shares, len(pretrusted))
        trust, before = passed + (1 - passed.sum()) * pretrusted, trust
        if np.abs(trust - before).sum() < tolerance:
            return trust
