"""A simulation's records as database values, called shelves.

A shelf has a checksum that anyone can compute. So noise in an unsigned row is noticed, and a
deliberate forgery is not.
"""

import hashlib
import json

import numpy as np

from mempoison.core import records
from mempoison.core.env import Env
from mempoison.core.records import NONE, RECORD
from mempoison.crypto.keys import SIGNATURE_BYTES
from mempoison.knowledge.rows import RetrievalError, pack, unpack

_CHECKSUM_BYTES, _COUNT_BYTES = 8, 4


def write_shelf(entries: np.ndarray, env: Env) -> bytes:
    """The records' fields, and then their words. What those claim is for the reader to say."""
    fields, worded = records.copy(entries), records.text_fields(env.language.embedded)
    distinct, places = np.unique([entries[name] for name in worded], return_inverse=True)
    words = np.array(env.texts.get(distinct), object)
    order = words.argsort()  # so that a shelf is the same, whoever's table it was written from
    for name, numbers in zip(worded, order.argsort()[places].reshape(len(worded), -1), strict=True):
        fields[name] = numbers
    fields["topic"][entries["text"] != 0] = fields["value"][entries["text"] != 0] = NONE
    said = json.dumps(words[order].tolist(), ensure_ascii=False).encode()
    body = len(entries).to_bytes(_COUNT_BYTES) + fields.tobytes() + said
    return _checksum(body) + body


def read_shelf(shelf: bytes | None, env: Env) -> np.ndarray:
    if shelf is None:
        return records.make(0)
    body = shelf[_CHECKSUM_BYTES:]
    if shelf[:_CHECKSUM_BYTES] != _checksum(body):
        raise RetrievalError("a shelf is garbled.")
    count = int.from_bytes(body[:_COUNT_BYTES])
    entries = records.copy(np.frombuffer(body, RECORD, count, _COUNT_BYTES))
    words = json.loads(body[_COUNT_BYTES + entries.nbytes :])
    for name in records.text_fields(env.language.embedded):
        said = (words[number] for number in entries[name].tolist())
        entries[name] = env.texts.intern(said, key=name == "key")
    return entries


def read_row(row: np.ndarray, env: Env) -> dict[str, np.ndarray]:
    return {key: read_shelf(shelf, env) for key, shelf in unpack(row.tobytes()).items()}


def overwrite_row(row: np.ndarray, shelves: dict[str, np.ndarray], env: Env) -> np.ndarray:
    """The row as someone without the publisher's key can remake it: under its old signature.

    Its width is fixed, so records are left off the front of each shelf until the rest fit.
    """
    room = len(row) - SIGNATURE_BYTES
    while len(body := pack({k: write_shelf(held, env) for k, held in shelves.items()})) > room:
        shelves = {key: held[1:] for key, held in shelves.items()}
    return np.append(row[:SIGNATURE_BYTES], np.frombuffer(body.ljust(room, b"\0"), np.uint8))


def _checksum(body: bytes) -> bytes:
    return hashlib.sha256(body).digest()[:_CHECKSUM_BYTES]
