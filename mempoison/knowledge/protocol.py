"""What a server sees, and how an honest one answers."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

MAX_DIMENSIONS = 6
MAX_LISTED_ROWS = 512
INDEX = np.dtype(">u4")

_CHUNK_BYTES = 2**18  # gathered rows stay in the processor's cache
_WIDE_BYTES = 2**15  # rows this wide gain nothing from being gathered


class Request(NamedTuple):
    """With no dimensions, a list of rows to send. Otherwise a subcube of rows to XOR together.

    A subcube is one bit mask for each dimension, end to end: in one dimension, a bit a row.
    """

    dimensions: int
    body: bytes

    @classmethod
    def listing(cls, rows: Sequence[int]) -> Self:
        return cls(0, np.array(rows, INDEX).tobytes())

    def selected(self, rows: int) -> NDArray[np.intp]:
        """The rows that this request names, out of `rows`. Raises ValueError if it is malformed."""
        if self.dimensions:
            return self.mask(rows).nonzero()[0]
        listed = np.frombuffer(self.body, INDEX).tolist()
        if not 0 < len(set(listed)) == len(listed) <= MAX_LISTED_ROWS or max(listed) >= rows:
            raise ValueError(f"list 1 to {MAX_LISTED_ROWS} different rows below {rows}")
        return np.array(listed)

    def mask(self, rows: int) -> NDArray[np.bool_]:
        """For each row, whether it lies in the subcube."""
        side = cube_side(rows, self.dimensions)
        if len(self.body) != (expected := mask_bytes(rows, self.dimensions)):
            raise ValueError(f"send {expected} bytes")
        bits = np.unpackbits(np.frombuffer(self.body, np.uint8), count=side * self.dimensions)
        mask, *others = bits.view(bool).reshape(self.dimensions, side)
        for other in others:
            mask = np.logical_and.outer(mask, other).ravel()
        return mask[:rows]

    def reply_bytes(self, row_bytes: int) -> int:
        return row_bytes * (1 if self.dimensions else len(self.body) // INDEX.itemsize)


Server: TypeAlias = Callable[[Request], bytes]  # raises RetrievalError if it gives no answer


@cache
def cube_side(rows: int, dimensions: int) -> int:
    """The side of the smallest cube that holds all rows."""
    side = round(rows ** (1 / dimensions))
    return side if side**dimensions >= rows else side + 1


def mask_bytes(rows: int, dimensions: int) -> int:
    return -(-dimensions * cube_side(rows, dimensions) // 8)


class Replica:
    """An honest server.

    It keeps the XOR of every eight rows. Where a request wants most of the eight, it starts from
    that and takes out the others, and so reads 41% of a database instead of half.
    """

    def __init__(self, rows: NDArray[np.uint8]) -> None:
        self._words = rows.view(np.uint64)
        self._grouped = len(rows) // 8 * 8
        groups = self._words[: self._grouped].reshape(-1, 8, self._words.shape[1])
        self._parities = np.bitwise_xor.reduce(groups, axis=1)

    def __call__(self, request: Request) -> bytes:
        words = self._words
        if request.dimensions == 0:
            return words[request.selected(len(words))].tobytes()
        mask = request.mask(len(words))
        if words.nbytes <= _CHUNK_BYTES:
            return np.bitwise_xor.reduce(words[mask]).tobytes()
        mostly = np.bitwise_count(mask[: self._grouped].view(np.uint64)) > 4
        mask[: self._grouped] ^= mostly.repeat(8)
        step = 1 if words[0].nbytes >= _WIDE_BYTES else _CHUNK_BYTES // words[0].nbytes
        totals = np.zeros((step, words.shape[1]), np.uint64)
        _xor_into(totals, words, mask.nonzero()[0])
        _xor_into(totals, self._parities, mostly.nonzero()[0])
        return np.bitwise_xor.reduce(totals).tobytes()


def _xor_into(
    totals: NDArray[np.uint64], words: NDArray[np.uint64], selected: NDArray[np.intp]
) -> None:
    """XOR each selected row into some row of `totals`, a chunk at a time."""
    if len(totals) == 1:
        for index in selected:
            totals ^= words[index]
        return
    buffer, rest = np.empty_like(totals), len(selected) % len(totals)
    totals[:rest] ^= words[selected[:rest]]
    for chunk in selected[rest:].reshape(-1, len(totals)):
        totals ^= words.take(chunk, axis=0, out=buffer, mode="clip")
