"""From users' files to a database and its manifest."""

from collections.abc import Sequence
from pathlib import Path

from mempoison.core.errors import InputError
from mempoison.core.files import read_text, write_atomically
from mempoison.crypto.keys import Identity
from mempoison.knowledge.clauses import publish
from mempoison.knowledge.database import Database
from mempoison.knowledge.parser import read_program
from mempoison.knowledge.rows import MAX_MANIFEST_BYTES, MAX_ROWS, Manifest

SUFFIX = ".kb"


def build_files(
    files: Sequence[Path], keys: Sequence[Path] = (), max_rows: int | None = None
) -> Database:
    """Sign each file with its key, or with a fresh one. The first key also signs the rows.

    An author is named after their key's file or, for a fresh key, after the Prolog file.
    """
    if len(keys) not in (0, 1, len(files)):
        raise InputError(f"{len(keys)} keys for {len(files)} files. Give one, or one for each.")
    programs = [read_program(path) for path in files]
    if keys:
        authors = [Identity.load(path.stem, path) for path in keys] * (len(files) // len(keys))
    else:
        authors = [Identity.generate(path.stem) for path in files]
    return publish(list(zip(programs, authors, strict=True)), authors[0], max_rows or MAX_ROWS)


def open_files(files: Sequence[Path]) -> Database:
    """One built database, or the database of some Prolog files."""
    if len(files) == 1 and files[0].suffix.lower() == SUFFIX:
        return Database.load(files[0])
    return build_files(files)


def save_with_manifest(database: Database, path: Path) -> Path:
    """Write the database, and beside it the manifest, whose path is returned."""
    if path.is_dir() or (path.exists() and path.suffix.lower() != SUFFIX):
        raise InputError(f"{path}: exists and is no {SUFFIX} file. Choose another --out.")
    manifest_path = path.with_suffix(".manifest.json")
    try:
        database.save(path)
        write_atomically(manifest_path, database.manifest.model_dump_json() + "\n")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Choose another --out.") from error
    return manifest_path


def read_manifest(path: Path) -> Manifest:
    return Manifest.parse(read_text(path, MAX_MANIFEST_BYTES), path)
