"""A key-value database as equal, signed rows, and its file."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mempoison.core.errors import InputError
from mempoison.core.files import MB, write_atomically
from mempoison.crypto.encoding import digest
from mempoison.crypto.keys import SIGNATURE_BYTES, Signer
from mempoison.knowledge.rows import (
    MAX_MANIFEST_BYTES,
    MAX_ROW_BYTES,
    MAX_ROWS,
    WORD_BYTES,
    Manifest,
    key_hash,
    pack,
)

MAX_DATABASE_BYTES = 2048 * MB
_MAGIC = b"mempoison-kb\n"


@dataclass(frozen=True, eq=False)
class Database:
    manifest: Manifest
    rows: NDArray[np.uint8]  # manifest.rows by manifest.row_bytes

    @classmethod
    def build(
        cls, entries: Mapping[str, bytes], publisher: Signer, max_rows: int = MAX_ROWS
    ) -> Self:
        """One row a key. Keys share a row if their hashes collide or `max_rows` is too few."""
        by_hash: dict[int, dict[str, bytes]] = defaultdict(dict)
        for key in sorted(entries):
            by_hash[key_hash(key)][key] = entries[key]
        hashes = sorted(by_hash)
        count = max(1, min(len(hashes), max_rows, MAX_ROWS))
        starts = [row * len(hashes) // count for row in range(count + 1)]
        packed = [
            pack({key: value for h in hashes[start:end] for key, value in by_hash[h].items()})
            for start, end in zip(starts, starts[1:], strict=False)
        ]
        width = -(-(SIGNATURE_BYTES + max(map(len, packed))) // WORD_BYTES) * WORD_BYTES
        if width > MAX_ROW_BYTES or width * count > MAX_DATABASE_BYTES:
            raise InputError(
                f"{max(entries, key=lambda key: len(entries[key]))} is so large that {count:,} "
                f"rows of {width:,} bytes pass the limits of {MAX_ROW_BYTES // MB} MB a row and "
                f"{MAX_DATABASE_BYTES // MB:,} MB in all. Split it, or use fewer rows (--rows)."
            )
        manifest = Manifest(
            publisher=str(publisher.public),
            content=digest("mempoison/kb-content/1", packed).hex(),
            row_bytes=width,
            boundaries=tuple(hashes[start] for start in starts[1:-1]),
        )
        rows = np.empty((count, width), np.uint8)
        for index, body in enumerate(packed):
            rows[index] = np.frombuffer(manifest.seal(index, body, publisher), np.uint8)
        return cls(manifest, rows)

    def save(self, path: Path) -> None:
        """Write a line that names the format, the manifest on one line, and the rows."""
        header = _MAGIC + self.manifest.model_dump_json().encode() + b"\n"
        write_atomically(path, header + self.rows.data)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with path.open("rb") as file:
                if file.read(len(_MAGIC)) != _MAGIC:
                    raise InputError(f"{path}: not a database. Make one with `mempoison kb build`.")
                manifest = Manifest.parse(file.readline(MAX_MANIFEST_BYTES), path)
                if path.stat().st_size - file.tell() != manifest.rows * manifest.row_bytes:
                    raise InputError(f"{path}: cut short or damaged. Copy or build it again.")
                rows = np.fromfile(file, np.uint8)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}.") from error
        return cls(manifest, rows.reshape(manifest.rows, manifest.row_bytes))
