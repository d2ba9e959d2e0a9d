"""What a server sees."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

MAX_DIMENSIONS = 6
MAX_LISTED_ROWS = 512
INDEX = np.dtype(">u4")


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
