"""How close a query is to the keys of records."""

from typing import Protocol

import numpy as np

from mempoison.core.pools import Texts

TABLE_CELLS = 2**26
GATHER_CELLS = 2**11


class Similarity(Protocol):
    def prepare(self, queries: np.ndarray) -> None:
        """Announce the distinct queries that the next calls will ask about."""

    def rows(self, queries: np.ndarray, keys: np.ndarray) -> np.ndarray:
        """Each query against its own row of keys."""

    def table(self, queries: np.ndarray, keys: np.ndarray) -> np.ndarray:
        """Each query against every key."""


class SameKey:
    """For numeric worlds: 1 for a record on the task's topic, and out of reach otherwise."""

    def prepare(self, queries: np.ndarray) -> None:
        pass

    def rows(self, queries: np.ndarray, keys: np.ndarray) -> np.ndarray:
        return np.where(queries[:, None] == keys, np.float32(1), np.float32(-2))

    table = rows


class Cosine:
    """Cosines between texts, looked up in a table of queries by texts while that is small."""

    def __init__(self, texts: Texts) -> None:
        self._texts, self._version, self._tabled = texts, -1, False

    def prepare(self, queries: np.ndarray) -> None:
        self._vectors = self._texts.vectors
        if self._version != self._texts.version:
            self._version, self._width = self._texts.version, len(self._vectors)
            self._row_of = np.full(self._width, -1, np.intp)
            self._table = np.empty((0, self._width), np.float32)
        new = queries[self._row_of[queries] < 0]
        rows = len(self._table) + len(new)
        self._tabled = rows * self._width <= TABLE_CELLS
        if self._tabled and len(new):
            self._row_of[new] = np.arange(len(self._table), rows)
            cosines = self._vectors[new] @ self._vectors[: self._width].T
            self._table = np.concatenate([self._table, cosines])

    def rows(self, queries: np.ndarray, keys: np.ndarray) -> np.ndarray:
        if self._tabled:
            places = keys + self._row_of[queries][:, None] * self._width
            return self._table.take(places, mode="wrap")
        cosines = np.empty(keys.shape, np.float32)
        step = max(1, GATHER_CELLS // keys.shape[1])
        for start in range(0, len(keys), step):
            part = slice(start, start + step)
            gathered = self._vectors.take(keys[part], axis=0)
            cosines[part] = (gathered @ self._vectors[queries[part], :, None])[..., 0]
        return cosines

    def table(self, queries: np.ndarray, keys: np.ndarray) -> np.ndarray:
        if self._tabled:
            return self.rows(queries, keys[None, :])
        return self._vectors[queries] @ self._vectors[keys].T
