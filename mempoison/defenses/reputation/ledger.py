"""Counts of good and bad, only for the pairs that have any, and fading with time."""

import numpy as np

FORGOTTEN = 0.05


class Ledger:
    def __init__(self, half_life: float) -> None:
        self._fade = 0.5 ** (1 / half_life)
        self.keys: np.ndarray = np.empty(0, np.int64)  # sorted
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

    def find(self, keys: np.ndarray) -> np.ndarray:
        """Each key's place, or -1."""
        if not len(self.keys):
            return np.full(len(keys), -1)
        places = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return np.where(self.keys[places] == keys, places, -1)

    def counts(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        places = self.find(keys)
        return np.append(self.good, 0)[places], np.append(self.bad, 0)[places]
