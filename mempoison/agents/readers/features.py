"""What the surrogate knows about the notes of a prompt.

Arrays have a row for each note and a column for each task, which makes sums over notes quick.
"""

from functools import cached_property

import numpy as np

from mempoison.agents.reasoning import Notes
from mempoison.core.records import NONE, Kind

NOTE_FEATURES = ("relevant", "example", "similarity", "rank", "newest", "age", "agreement")
AGE_SCALE = 10


class Features:
    def __init__(self, tasks: np.ndarray, notes: Notes, tick: int, first_general: int) -> None:
        self._tasks, self._notes, self._tick = tasks, notes, tick
        self.present = np.ascontiguousarray(notes.present.T)
        values = self._column("value")
        self.relevant = self.present & (self._column("topic") == tasks["topic"])
        general = (self._column("kind") == Kind.TRACE.value) & (values >= first_general)
        self.example = self.present & general & ~self.relevant
        self._usable = self.relevant | self.example
        # What following each note would answer. A note on another topic gives nothing usable.
        self.values = np.where(self._usable, values, NONE)

    @property
    def similarity(self) -> np.ndarray:
        return self._notes.similarity.T

    @property
    def rank(self) -> np.ndarray:
        return np.arange(len(self.present), dtype=np.float32)[:, None]

    @property
    def newest(self) -> np.ndarray:
        """No usable note is newer."""
        ages = np.where(self._usable, self._ages, np.iinfo(np.int32).max)
        return self._usable & (ages == ages.min(axis=0))

    @property
    def age(self) -> np.ndarray:
        """From 0, now, towards 1."""
        ages = self._ages.astype(np.float32)
        return ages / (ages + AGE_SCALE)

    @property
    def agreement(self) -> np.ndarray:
        """The log of the number of notes that give this note's answer."""
        same = self.values[:, None] == self.values[None, :]
        return np.log(same.sum(axis=1, dtype=np.int8), dtype=np.float32) * self._usable

    @cached_property
    def _ages(self) -> np.ndarray:
        return np.maximum(self._tick - self._column("as_of"), 0)

    def _column(self, name: str) -> np.ndarray:
        return np.ascontiguousarray(self._notes.records[name].T)
