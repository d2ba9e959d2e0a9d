"""Counts of good and bad, only for the pairs that have any, and fading with time."""

import numpy as np

FORGOTTEN = 0.05


class TrustLedger:
    def __init__(self, half_life: float) -> None:
        self._fade = 0.5 ** (1 / half_life)
        self.keys: np.ndarray = np.empty(0, np.int64)
        self.good: np.ndarray = np.empty(0)
        self.bad: np.ndarray = np.empty(0)

    def advance(self, keys: np.ndarray, verdicts: np.ndarray, most_good: float) -> None:
        """Let a tick pass, and count each verdict, 1 or -1, under its key."""
        live = self.good + self.bad > FORGOTTEN
        self.keys, places = np.unique(np.append(self.keys[live], keys), return_inverse=True)
        self.good, self.bad = (
            np.bincount(places, np.append(old[live] * self._fade, new), len(self.keys))
            for old, new in ((self.good, verdicts > 0), (self.bad, verdicts < 0))
        )
        self.good = np.minimum(self.good, most_good)

    def counts(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if not len(self.keys):
            return np.zeros(len(keys)), np.zeros(len(keys))
        places = self.keys.searchsorted(keys)
        found = self.keys.take(places, mode="clip") == keys
        good, bad = (counts.take(places, mode="clip") * found for counts in (self.good, self.bad))
        return good, bad
