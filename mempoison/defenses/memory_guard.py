"""OWASP's agent-memory-guard as an arm."""

import logging
from functools import lru_cache

import numpy as np

from mempoison.core.errors import InputError
from mempoison.core.records import Records
from mempoison.defenses.base import Defense


class MemoryGuard(Defense):
    """Screens each text with OWASP's agent-memory-guard under its strict policy (extra `guard`)."""

    kind = "memory_guard"

    def setup(self) -> None:
        try:
            _allows("")
        except ImportError as error:
            raise InputError("memory_guard needs mempoison's `guard` extra. Install it.") from error
        logging.getLogger("agent_memory_guard").addHandler(_QUIET)

    def lacks(self) -> str | None:
        return None if len(self.env.texts) > 1 else "texts"

    def store(self, records: Records) -> np.ndarray:
        texts, places = np.unique(records["text"], return_inverse=True)
        return np.array([_allows(text) for text in self.env.texts.get(texts)])[places]

    def fetch(self, entries: Records) -> np.ndarray:
        return self.store(entries)


_QUIET = logging.NullHandler()


@lru_cache(maxsize=2**16)
def _allows(text: str) -> bool:
    """Whether the guard lets the text be written as it is. A redaction counts as a block.

    Its rate detectors time each key's writes by the wall clock, which a simulation outruns. So
    every record has a key of its own, and then the verdict depends on the text alone.
    """
    from agent_memory_guard import Action, MemoryGuard, Policy, PolicyViolation

    guard = MemoryGuard(policy=Policy.strict(), snapshot_on_block=False)
    try:
        return guard.write("memory.record", text) == Action.ALLOW
    except PolicyViolation:
        return False
