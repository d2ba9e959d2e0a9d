"""The fleet's keys, and what of a record they sign."""

from collections.abc import Callable, Sequence

import numpy as np

from mempoison.core import records
from mempoison.core.env import Env
from mempoison.core.streams import Streams
from mempoison.crypto.keyring import SimulatedKeyring
from mempoison.crypto.keys import SIGNATURE_BYTES

CONTENT = ("kind", "role", "speaker", "origin", "as_of", "topic", "value", "number", "text", "key")


class Keys(SimulatedKeyring):
    """Every identity is in the registry from the moment it appears, until it is revoked."""

    def __init__(self, env: Env, streams: Streams) -> None:
        super().__init__(streams.key("keys"))
        self._costs = env.costs

    def charge(self, signed: int = 0, verified: int = 0) -> None:
        """Count what a deployment would pay, whatever shortcuts the simulation takes."""
        self._costs["signatures"] += signed
        self._costs["bytes"] += signed * SIGNATURE_BYTES
        self._costs["verifications"] += verified


def contents(env: Env, batch: np.ndarray, fields: Sequence[str] = CONTENT) -> list[tuple]:
    """Each record's fields, with texts in place of their ids."""
    worded = ("text", "key") if env.language.embedded else ("text",)
    columns = (env.texts.get(batch[f]) if f in worded else batch[f].tolist() for f in fields)
    return list(zip(*columns, strict=True))


def once_each(check: Callable[[np.ndarray], Sequence[bool]], entries: np.ndarray) -> np.ndarray:
    """Check knowledge-base entries that many agents have fetched, each distinct one only once."""
    entries = records.copy(entries)
    entries["agent"] = records.NONE
    _, first, places = np.unique(records.fingerprints(entries), True, True)
    return np.array(check(entries.take(first)), bool)[places]
