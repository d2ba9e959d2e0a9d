"""Append-only logs of bounded stores, as hash chains.

Each link commits to the rows that were added and to all that the store then held, in order. So the
store may evict what it likes, while any change made between two links shows.
"""

from collections.abc import Iterable
from hashlib import sha256

import numpy as np

DOMAIN = "mempoison/log-head/1"

# The end of an agent's chain. Signed, it vouches for the whole log and the store's state. It names
# the fleet's size and the run's length, so that a lost log shows.
HEAD = np.dtype(
    [
        *((name, "<i4") for name in ("agent", "counter", "agents", "ticks")),
        ("state", "V32"),
        ("link", "V32"),
    ]
)

Rows = bytes | memoryview


def states_of(stores: Iterable[Rows]) -> np.ndarray:
    return np.frombuffer(b"".join([sha256(rows).digest() for rows in stores]), "V32")


def start(agents: np.ndarray, fleet: int, ticks: int) -> np.ndarray:
    """The heads of empty chains."""
    heads = np.zeros(len(agents), HEAD)
    heads["agent"], heads["agents"], heads["ticks"] = agents, fleet, ticks
    heads["state"] = states_of([b""])
    return heads


def extend(heads: np.ndarray, added: Iterable[Rows], states: np.ndarray) -> np.ndarray:
    """The next head of each chain. Its link hashes the head before, then the rows `added`."""
    before, heads = heads.view(f"V{HEAD.itemsize}").tolist(), heads.copy()
    heads["link"] = states_of([head + rows for head, rows in zip(before, added, strict=True)])
    heads["state"] = states
    heads["counter"] += 1
    return heads
