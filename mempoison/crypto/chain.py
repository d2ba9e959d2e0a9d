"""An append-only log of a bounded store, as a hash chain.

Each link commits to the rows that were added and to all that the store then held, in order. So the
store may evict what it likes, while any change made between two links shows.
"""

import hashlib
import struct
from typing import NamedTuple

DOMAIN = "mempoison/log-head/1"


def state_of(rows: bytes | memoryview) -> bytes:
    return hashlib.sha256(rows).digest()


class Head(NamedTuple):
    """The end of an agent's chain. Signed, it vouches for the whole log and the store's state."""

    agent: int
    counter: int = 0
    state: bytes = state_of(b"")
    link: bytes = bytes(32)

    def extend(self, added: bytes | memoryview, state: bytes) -> "Head":
        """`added` is whole rows of one width, and every other part has a fixed width."""
        link = hashlib.sha256(self.link + struct.pack(">qq", self.agent, self.counter) + state)
        link.update(added)
        return Head(self.agent, self.counter + 1, state, link.digest())

    def body(self, agents: int, ticks: int) -> tuple:
        """What is signed. It names the fleet's size and the run's length, so a lost log shows."""
        return (DOMAIN, *self, agents, ticks)
