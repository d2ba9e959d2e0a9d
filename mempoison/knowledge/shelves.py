"""A simulation's records as database values, called shelves.

A shelf has a checksum that anyone can compute. So noise in an unsigned row is noticed, and a
deliberate forgery is not.
"""

import hashlib

import numpy as np

from mempoison.core import records
from mempoison.core.pools import Texts
from mempoison.core.records import RECORD
from mempoison.crypto.keys import SIGNATURE_BYTES
from mempoison.knowledge.rows import RetrievalError, pack, unpack

_CHECKSUM_BYTES, _COUNT_BYTES = 8, 4


def write_shelf(entries: np.ndarray, texts: Texts) -> bytes:
    """The fields name texts by id. The texts follow, so that a shelf has its true size."""
    said = "".join(texts.get(entries["text"])).encode()
    body = len(entries).to_bytes(_COUNT_BYTES) + entries.tobytes() + said
    return _checksum(body) + body


def read_shelf(shelf: bytes | None) -> np.ndarray:
    if shelf is None:
        return records.make(0)
    body = shelf[_CHECKSUM_BYTES:]
    if shelf[:_CHECKSUM_BYTES] != _checksum(body):
        raise RetrievalError("a shelf is garbled.")
    return np.frombuffer(body, RECORD, int.from_bytes(body[:_COUNT_BYTES]), _COUNT_BYTES)


def read_row(row: np.ndarray) -> dict[str, np.ndarray]:
    return {key: read_shelf(shelf) for key, shelf in unpack(row.tobytes()).items()}


def overwrite_row(row: np.ndarray, shelves: dict[str, np.ndarray], texts: Texts) -> np.ndarray:
    """The row as someone without the publisher's key can remake it: under its old signature.

    Its width is fixed, so records are left off the front of each shelf until the rest fit.
    """
    room = len(row) - SIGNATURE_BYTES
    while len(body := pack({k: write_shelf(held, texts) for k, held in shelves.items()})) > room:
        shelves = {key: held[1:] for key, held in shelves.items()}
    return np.append(row[:SIGNATURE_BYTES], np.frombuffer(body.ljust(room, b"\0"), np.uint8))


def _checksum(body: bytes) -> bytes:
    return hashlib.sha256(body).digest()[:_CHECKSUM_BYTES]
