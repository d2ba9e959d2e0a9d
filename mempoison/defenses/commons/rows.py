"""Records as rows of fixed width, for hashing many at once."""

import hashlib
from collections.abc import Iterable, Mapping
from functools import lru_cache

import numpy as np

from mempoison.core.env import Env

NUMBERS = ("tier", "kind", "role", "speaker", "origin", "as_of", "topic", "value", "key")
ROW = np.dtype(
    [*((name, "<i4") for name in NUMBERS), ("number", "<f4"), ("text", "V32"), ("key_text", "V32")]
)


def columns_of(env: Env, batch: np.ndarray) -> dict[str, np.ndarray]:
    """What a row holds. A record's key is a text or a number, and the other of the two is 0."""
    columns = {name: batch[name] for name in (*NUMBERS, "number", "text")}
    key, none = batch["key"], np.zeros(len(batch), np.int32)
    return columns | (
        {"key": none, "key_text": key} if env.language.embedded else {"key_text": none}
    )


def rows_of(columns: Mapping[str, np.ndarray], hashes: np.ndarray) -> np.ndarray:
    """`hashes` has the SHA-256 of each text, at the index that the text columns give."""
    rows = np.empty(len(columns["kind"]), ROW)
    for name in ROW.names or ():
        rows[name] = hashes.take(columns[name]) if name.endswith("text") else columns[name]
    return rows.view(f"V{ROW.itemsize}")


def encode_rows(env: Env, batch: np.ndarray) -> np.ndarray:
    columns, used = columns_of(env, batch), np.zeros(len(env.texts.sizes), bool)
    used[columns["text"]] = used[columns["key_text"]] = True
    hashes = np.empty(len(used), "V32")
    hashes[used] = text_hashes(env.texts.get(np.flatnonzero(used)))
    return rows_of(columns, hashes)


def by_agent(rows: np.ndarray, agents: np.ndarray, wanted: np.ndarray) -> list[memoryview]:
    """The bytes of each wanted agent's rows. `agents` says whose each row is, and is sorted."""
    data = rows.view(np.uint8).data
    starts, ends = (
        np.searchsorted(agents, wanted, side) * ROW.itemsize for side in ("left", "right")
    )
    return [data[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def text_hashes(texts: Iterable[str]) -> np.ndarray:
    return np.frombuffer(b"".join(map(_sha256, texts)), "V32")


@lru_cache(maxsize=2**16)
def _sha256(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
