"""Records as rows of fixed width, for signing and hashing many at once."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mempoison.core.env import Env
from mempoison.core.records import Records

CONTENT = ("kind", "role", "speaker", "origin", "as_of", "topic", "value", "key")
TEXTS = ("text", "key_text")  # a row holds their SHA-256
CHUNK = 2048  # rows at a time, so that they stay in the processor's cache


def row_type(*more: str) -> np.dtype:
    """All that a record says, after `more` integer fields."""
    integers = [(name, "<i4") for name in (*more, *CONTENT)]
    return np.dtype([*integers, ("number", "<f4"), *((name, "V32") for name in TEXTS)])


SAID, HELD = row_type(), row_type("tier")


def columns_of(env: Env, batch: Records, row: np.dtype) -> dict[str, np.ndarray]:
    """A record's key is a text or a number, and in its row the other of the two is 0."""
    columns = {name: batch[name] for name in row.names or () if name in (batch.dtype.names or ())}
    key, none = batch["key"], np.zeros(len(batch), np.int32)
    if env.language.embedded:
        return columns | {"key": none, "key_text": key}
    return columns | {"key_text": none}


def rows_of(columns: Mapping[str, np.ndarray], hashes: np.ndarray, row: np.dtype) -> np.ndarray:
    """`hashes` has the SHA-256 of each text, at the index that the text columns give."""
    rows = np.empty(len(columns["kind"]), row)
    for start in range(0, len(rows), CHUNK):
        part = slice(start, start + CHUNK)
        for name in row.names or ():
            values = columns[name][part]
            rows[name][part] = hashes.take(values) if name in TEXTS else values
    return rows.view(f"V{row.itemsize}")


def encode_rows(env: Env, batch: Records, row: np.dtype = SAID, **more: Any) -> np.ndarray:
    """`more` gives the row's fields that records lack."""
    return rows_of(columns_of(env, batch, row) | more, env.texts.hashes, row)


def by_agent(rows: np.ndarray, agents: np.ndarray, wanted: np.ndarray) -> list[memoryview]:
    """The bytes of each wanted agent's rows. `agents` says whose each row is, and is sorted."""
    data, agents = rows.view(np.uint8).data, np.ascontiguousarray(agents)
    starts = agents.searchsorted(wanted, "left") * rows.itemsize
    ends = agents.searchsorted(wanted, "right") * rows.itemsize
    return [data[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
