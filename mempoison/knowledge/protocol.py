"""What a server sees, and how an honest one answers."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

MAX_DIMENSIONS = 6
MAX_LISTED_ROWS = 512
INDEX = np.dtype(">u4")

_CHUNK_BYTES = 2**18  # gathered rows stay in the processor's cache
_WIDE_BYTES = 2**14  # from this width on, gathering costs more than a call for each row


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
        if self.dimensions == 0:
            listed = np.frombuffer(self.body, INDEX).astype(np.intp)
            distinct = len(set(listed.tolist()))
            if not 0 < distinct == len(listed) <= MAX_LISTED_ROWS or listed.max() >= rows:
                raise ValueError(f"list 1 to {MAX_LISTED_ROWS} different rows below {rows}")
            return listed
        side = cube_side(rows, self.dimensions)
        if len(self.body) != (expected := mask_bytes(rows, self.dimensions)):
            raise ValueError(f"send {expected} bytes")
        bits = np.unpackbits(np.frombuffer(self.body, np.uint8), count=side * self.dimensions)
        mask, *others = bits.view(bool).reshape(self.dimensions, side)
        for other in others:
            mask = np.logical_and.outer(mask, other).ravel()
        return np.flatnonzero(mask[:rows])

    def reply_bytes(self, row_bytes: int) -> int:
        return row_bytes * (1 if self.dimensions else len(self.body) // INDEX.itemsize)


Server: TypeAlias = Callable[[Request], bytes]  # raises RetrievalError if it gives no answer


def cube_side(rows: int, dimensions: int) -> int:
    """The side of the smallest cube that holds all rows."""
    side = round(rows ** (1 / dimensions))
    return side if side**dimensions >= rows else side + 1


def mask_bytes(rows: int, dimensions: int) -> int:
    return -(-dimensions * cube_side(rows, dimensions) // 8)


def answer(rows: NDArray[np.uint8], request: Request) -> bytes:
    selected = request.selected(len(rows))
    if request.dimensions == 0:
        return rows[selected].tobytes()
    return _xor_rows(rows.view(np.uint64), selected).tobytes()


def _xor_rows(words: NDArray[np.uint64], selected: NDArray[np.intp]) -> NDArray[np.uint64]:
    row_bytes = words[0].nbytes
    if row_bytes >= _WIDE_BYTES:
        total = np.zeros_like(words[0])
        for index in selected:
            total ^= words[index]
        return total
    # XOR whole chunks into one another, which keeps NumPy's inner loop long, and fold at the end.
    step = max(1, min(_CHUNK_BYTES // row_bytes, len(selected)))
    totals = np.zeros((step, words.shape[1]), np.uint64)
    buffer = np.empty_like(totals)
    for start in range(0, len(selected), step):
        chunk = selected[start : start + step]
        totals[: len(chunk)] ^= words.take(chunk, axis=0, out=buffer[: len(chunk)], mode="clip")
    return np.bitwise_xor.reduce(totals, axis=0)
