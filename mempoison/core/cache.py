"""A key-value store on disk that processes can share."""

import hashlib
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager

from mempoison.core.errors import InputError
from mempoison.core.files import cache_dir


class DiskCache:
    """Bytes by text key. Put the version of the stored layout in `name`."""

    def __init__(self, name: str) -> None:
        self.path = cache_dir() / f"{name}.sqlite"

    def get(self, keys: Sequence[str]) -> list[bytes | None]:
        with self._open() as db:
            query = "SELECT value FROM entries WHERE key = ?"
            rows = [db.execute(query, (_digest(key),)).fetchone() for key in keys]
        return [row and row[0] for row in rows]

    def put(self, entries: Mapping[str, bytes]) -> None:
        with self._open() as db:
            rows = [(_digest(key), value) for key, value in entries.items()]
            db.executemany("INSERT OR IGNORE INTO entries VALUES (?, ?)", rows)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=120)) as db, db:
                db.execute("CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB)")
                yield db
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"{self.path}: cannot use this cache ({error}). If it is damaged, delete it; "
                "MEMPOISON_CACHE chooses another folder."
            ) from error


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()
