"""Which shelf an entry is filed on, and which shelves a query needs."""

import math
import warnings

import numpy as np

from mempoison.core.pools import GRID, Texts


class ByKey:
    """For worlds whose keys match exactly, such as predicates: a shelf for each key."""

    def refit(self, keys: np.ndarray) -> int:
        return 0

    def nearest(self, keys: np.ndarray, count: int) -> np.ndarray:
        return keys[:, None]


class ByCluster:
    """For embedding search: n keys go on about sqrt(n) shelves, one for each cluster.

    The centroids are public, so a client chooses clusters without telling anyone.
    """

    def __init__(self, texts: Texts, random: np.random.Generator) -> None:
        self._texts, self._random, self._fitted_on = texts, random, 0
        self._centroids = np.zeros((0, 0), np.float32)

    def refit(self, keys: np.ndarray) -> int:
        """Cluster anew if the keys have doubled. Return the bytes that clients must download."""
        from scipy.cluster.vq import kmeans2

        if len(keys) <= 2 * self._fitted_on:
            return 0
        self._fitted_on = len(keys)
        vectors = np.unique(self._texts.vectors[keys], axis=0).astype(float)
        count = math.ceil(math.sqrt(len(vectors)))
        with warnings.catch_warnings(action="ignore"):  # an empty cluster does no harm
            centroids, _ = kmeans2(vectors, count, minit="++", seed=self._random)
        centroids /= np.linalg.norm(centroids, axis=1, keepdims=True).clip(1e-9)
        self._centroids = (np.rint(centroids * GRID) / GRID).astype(np.float32)
        return 2 * centroids.size  # multiples of 1 / GRID fit in 16 bits

    def nearest(self, keys: np.ndarray, count: int) -> np.ndarray:
        """A row for each key: its closest clusters, closest first."""
        if not self._fitted_on:
            return np.zeros((len(keys), 1), np.intp)
        cosines = self._texts.vectors[keys] @ self._centroids.T
        return np.argsort(-cosines, axis=1, kind="stable")[:, :count]
