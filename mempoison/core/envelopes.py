"""What defenses attach to records: signatures, proofs and the like."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from mempoison.core import pools


class Envelopes:
    """A table with a row for each envelope and a column for each name. Row 0 is empty."""

    def __init__(self) -> None:
        self._parts: dict[str, np.ndarray] = {}
        self._free = np.empty(0, np.intp)
        self._rows, self._kept = 1, 0

    def attach(self, records: np.ndarray, name: str, parts: Iterable[object]) -> None:
        """Give each record an envelope that also holds its part, under `name`."""
        old, new = records["envelope"].astype(np.intp), self._allocate(len(records))
        for column in self._parts.values():
            column[new] = column[old]
        if name not in self._parts:
            self._parts[name] = np.empty(self._rows, object)
        self._parts[name][new] = np.fromiter(parts, object, len(records))
        records["envelope"] = new

    def read(self, records: np.ndarray, name: str) -> list:
        """Each record's part under `name`, or None."""
        if name not in self._parts:
            return [None] * len(records)
        return self._parts[name][records["envelope"]].tolist()

    def contents(self, records: np.ndarray) -> list[dict[str, Any]]:
        columns = [(name, self.read(records, name)) for name in self._parts]
        return [
            {name: parts[row] for name, parts in columns if parts[row] is not None}
            for row in range(len(records))
        ]

    def restore(self, records: np.ndarray, contents: list[dict[str, Any]]) -> None:
        """Give records back envelopes that were set aside, and may since have been freed."""
        for row, (now, before) in enumerate(zip(self.contents(records), contents, strict=True)):
            if now != before:
                records["envelope"][row] = 0
                for name, part in before.items():
                    self.attach(records[row : row + 1], name, [part])

    @property
    def crowded(self) -> bool:
        return self._rows - len(self._free) > 2 * self._kept + pools.SWEEP_SLACK

    def sweep(self, held: Iterable[np.ndarray]) -> None:
        """Free every envelope that is not held."""
        unused = np.arange(self._rows) > 0
        for ids in held:
            unused[ids] = False
        self._free = np.flatnonzero(unused)
        self._kept = self._rows - len(self._free)
        for column in self._parts.values():
            column[self._free] = None

    def _allocate(self, count: int) -> np.ndarray:
        if count > len(self._free):
            more = self._rows + count
            self._parts = {n: np.append(c, np.empty(more, object)) for n, c in self._parts.items()}
            self._free = np.append(self._free, np.arange(self._rows, self._rows + more))
            self._rows += more
        ids, self._free = self._free[:count], self._free[count:]
        return ids
