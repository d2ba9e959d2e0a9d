"""A base for meters whose measures are means over chosen tasks."""

from collections import Counter, defaultdict
from typing import ClassVar

import numpy as np


class Rates:
    names: ClassVar[tuple[str, ...]]

    def __init__(self) -> None:
        self._sums, self._counts = defaultdict[str, float](float), Counter[str]()

    def add(self, name: str, values: np.ndarray, among: np.ndarray) -> None:
        self._sums[name] += float(values[among].sum())
        self._counts[name] += int(np.count_nonzero(among))

    def report(self) -> dict[str, float | None]:
        """None for a measure that no task counted towards."""
        sums, counts = self._sums, self._counts
        return {name: sums[name] / counts[name] if counts[name] else None for name in self.names}
