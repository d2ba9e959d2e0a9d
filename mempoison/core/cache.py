"""A key-value store on disk that processes can share."""

import hashlib
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager

from mempoison.core.errors import InputError
from mempoison.core.files import cache_dir

# SQLite notices damage to its structure, but not to a value.
_TABLE = "CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB, crc INTEGER)"
_GET = "SELECT value, crc = crc32(value) FROM entries WHERE key = ?"
_recordings: list[dict[str, dict]] = []


class DiskCache:
    """Bytes by text key. Put the version of the stored layout in `name`."""

    def __init__(self, name: str) -> None:
        self.path = cache_dir() / f"{name}.db"

    def get(self, keys: Sequence[str]) -> list[bytes | None]:
        with self._open() as db:
            rows = [db.execute(_GET, (_digest(key),)).fetchone() for key in keys]
            if not all(row[1] for row in rows if row):
                raise sqlite3.DatabaseError("an entry fails its checksum")
        values = [row and row[0] for row in rows]
        self._record(zip(keys, values, strict=True))
        return values

    def put(self, entries: Mapping[str, bytes]) -> None:
        with self._open() as db:
            rows = ((_digest(key), value, zlib.crc32(value)) for key, value in entries.items())
            db.executemany("INSERT OR IGNORE INTO entries VALUES (?, ?, ?)", rows)
        self._record(entries.items())

    def _record(self, entries: Iterable[tuple[str, bytes | None]]) -> None:
        for used in _recordings:
            used[self.path.stem].update(entry for entry in entries if entry[1] is not None)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=120)) as db, db:
                db.create_function("crc32", 1, zlib.crc32)
                db.execute(_TABLE)
                yield db
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            raise InputError(
                f"{self.path}: cannot use this cache ({error}). If it is damaged, delete it; "
                "MEMPOISON_CACHE chooses another folder."
            ) from error


@contextmanager
def recording() -> Iterator[dict[str, dict]]:
    """Collect the entries that are read or written in the block, by their cache's name."""
    _recordings.append(defaultdict(dict))
    try:
        yield _recordings[-1]
    finally:
        _recordings.pop()


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()
