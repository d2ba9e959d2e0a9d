"""The knowledge base as a service that a third party runs."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Exchange(NamedTuple):
    """One request to one replica, in a protocol that a defense has put in place of plain search."""

    agent: int
    replica: int
    database: Any  # what the replica holds
    request: Any
    reply: bytes  # what an honest replica would send


class Hosting(NamedTuple):
    """What a defense needs to play publisher, replicas and clients."""

    published: np.ndarray  # the entries as they left the publisher
    stored: np.ndarray  # the entries as the host now holds them
    relay: Callable[[Exchange], bytes]  # the reply that really arrives; empty if none does
