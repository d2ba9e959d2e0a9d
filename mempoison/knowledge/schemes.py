"""The retrieval schemes: what to ask each server for one row, and how to read the replies."""

import itertools
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from random import Random
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from mempoison.core.errors import InputError
from mempoison.knowledge.defaults import DEFAULT_K, SchemeName
from mempoison.knowledge.protocol import (
    INDEX,
    MAX_DIMENSIONS,
    MAX_LISTED_ROWS,
    Request,
    cube_side,
    mask_bytes,
)

MAX_K = MAX_LISTED_ROWS // 2  # the last fixed group has up to 2k - 1 rows
SYSTEM_RANDOM = secrets.SystemRandom()


class Scheme(Protocol):
    @property
    def servers(self) -> int: ...

    def requests(self, row: int, rows: int, random: Random) -> list[Request]:
        """One request for each server, to get `row` out of `rows`."""

    def decode(
        self, row: int, requests: Sequence[Request], replies: Sequence[bytes]
    ) -> dict[int, bytes]:
        """Every row that the replies hold, by index."""


@dataclass(frozen=True)
class Subcubes:
    """Chor, Goldreich, Kushilevitz and Sudan's scheme for 2^d servers.

    Each server gets uniformly random masks. They differ only at the wanted row's coordinates, so
    that row is in an odd number of the subcubes and every other row in an even number.
    """

    dimensions: int = 1

    @property
    def servers(self) -> int:
        return 2**self.dimensions

    def requests(self, row: int, rows: int, random: Random) -> list[Request]:
        length, flips = _flips(row, rows, self.dimensions)
        masks = random.getrandbits(8 * length)
        return [Request(self.dimensions, (masks ^ flip).to_bytes(length)) for flip in flips]

    def decode(
        self, row: int, requests: Sequence[Request], replies: Sequence[bytes]
    ) -> dict[int, bytes]:
        words = [np.frombuffer(reply, np.uint64) for reply in replies]
        return {row: reduce(np.bitwise_xor, words).tobytes()}


@lru_cache(maxsize=256)
def _flips(row: int, rows: int, dimensions: int) -> tuple[int, list[int]]:
    """The masks' length in bytes, and for each server, the bits that it gets flipped."""
    side, length = cube_side(rows, dimensions), mask_bytes(rows, dimensions)
    choices = []
    for axis in range(dimensions):
        coordinate = row // side ** (dimensions - 1 - axis) % side
        choices.append((0, 1 << (8 * length - 1 - axis * side - coordinate)))
    return length, [sum(flipped) for flipped in itertools.product(*choices)]


@dataclass(frozen=True)
class Decoys:
    """One server, asked for the row among k - 1 others. With k = 1 nothing is hidden.

    Fresh decoys, as in the paper, give the row away once it is asked for again, since only it is
    in every list. Fixed ones split the rows into groups, the same for all clients.
    """

    k: int = DEFAULT_K
    fixed: bool = True
    servers = 1

    def requests(self, row: int, rows: int, random: Random) -> list[Request]:
        k = min(self.k, rows)
        if self.fixed:
            start = min(row // k, rows // k - 1) * k
            return [Request.listing(range(start, start + k if start + 2 * k <= rows else rows))]
        decoys = [other + (other >= row) for other in random.sample(range(rows - 1), k - 1)]
        return [Request.listing(sorted([row, *decoys]))]

    def decode(
        self, row: int, requests: Sequence[Request], replies: Sequence[bytes]
    ) -> dict[int, bytes]:
        listed = np.frombuffer(requests[0].body, INDEX).tolist()
        width = len(replies[0]) // len(listed)
        return {index: replies[0][i * width : (i + 1) * width] for i, index in enumerate(listed)}


def possible_rows(requests: Sequence[Request], rows: int) -> NDArray[np.intp]:
    """The rows that a fetch may be after, to servers that pool these of its requests."""
    dimensions = requests[0].dimensions
    if dimensions == 0:
        return requests[0].selected(rows)
    if len(requests) == 1:
        return np.arange(rows)
    side = cube_side(rows, dimensions)
    bodies = np.array([np.frombuffer(request.body, np.uint8) for request in requests])
    differing = np.unpackbits(bodies ^ bodies[0], axis=1, count=dimensions * side).any(axis=0)
    axes = differing.reshape(dimensions, side)
    axes[~axes.any(axis=1)] = True  # where all masks agree, any coordinate is possible
    return Request(dimensions, np.packbits(axes).tobytes()).selected(rows)


def choose_scheme(
    name: SchemeName | None, servers: int | None = None, k: int = DEFAULT_K, *, fixed: bool = True
) -> Scheme:
    """The scheme of this name or, with None, the most private one for this many servers.

    `servers` sizes a cube (4 by default), and must suit any other scheme.
    """
    name = name or ("k_anonymous" if servers == 1 else "xor" if servers in (None, 2) else "cube")
    scheme: Scheme
    if name == "cube":
        sizes = [2**d for d in range(1, MAX_DIMENSIONS + 1)]
        if servers not in (None, *sizes):
            raise InputError(f"cube takes {', '.join(map(str, sizes))} servers, not {servers}.")
        scheme = Subcubes((servers or 4).bit_length() - 1)
    elif name == "xor":
        scheme = Subcubes(1)
    elif name == "plain":
        scheme = Decoys(1)
    else:
        if not 2 <= k <= MAX_K:
            raise InputError(f"k must be between 2 and {MAX_K}, not {k}.")
        scheme = Decoys(k, fixed)
    if servers not in (None, scheme.servers):
        wanted = "one server" if scheme.servers == 1 else f"{scheme.servers} servers"
        raise InputError(f"{name} takes {wanted}, not {servers}. Change the servers or the scheme.")
    return scheme
