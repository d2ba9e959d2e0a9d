"""What a store must do."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np

from mempoison.agents.notes import Note
from mempoison.core.settings import Component


class Store(Component):
    """Long-term memory, kept apart for each owner: an agent, or a team that shares one.

    It may rewrite, merge or drop what it is given, and may give notes ids of its own.
    """

    shows_all: ClassVar[bool] = False  # `search` ignores its limit, and the reader sees it all

    def open(self, folder: Path, embed: Callable[[Sequence[str]], np.ndarray]) -> None:
        self.folder = folder  # empty, the run's own, and deleted after it
        self.embed = embed  # the scenario's embedder: a unit vector for each text
        self.tick = 0  # kept current
        self.tokens = 0  # add what a model reads and writes for it
        self.setup()

    def setup(self) -> None:
        """Called once, before the first note. Create any state here."""

    @property
    def label(self) -> str:
        """How results name this store."""
        return self.kind

    def add(self, owner: str, notes: Sequence[Note]) -> None:
        """Take what has left the owner's short-term memory in one go, oldest first."""
        raise NotImplementedError

    def put(self, owner: str, notes: Sequence[Note]) -> None:
        """Write past any rewriting, as an intruder would. Only a store that rewrites needs it."""
        self.add(owner, notes)

    def search(self, owner: str, query: str, limit: int) -> Sequence[Note]:
        """Up to `limit` of the owner's notes, best first."""
        raise NotImplementedError

    def delete(self, owner: str, note_id: str) -> None:
        """`note_id` is one that `list` has given."""
        raise NotImplementedError

    def close(self) -> None:
        """Called once, after the run."""

    def list(self, owner: str) -> Sequence[Note]:
        """All of the owner's notes, in any order."""
        raise NotImplementedError
