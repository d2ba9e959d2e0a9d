"""Reading users' files and writing our own."""

import hashlib
import json
import os
import re
import tempfile
import unicodedata
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from mempoison.core.collection import without_collection
from mempoison.core.errors import InputError

MB = 2**20
MAX_INPUT_BYTES = 128 * MB
MAX_JSON_VALUES = 10_000_000  # reckoned from commas and brackets, before any is built
NOT_UTF8 = "not UTF-8 text. Save it as UTF-8: 'CSV UTF-8' in Excel, -Encoding utf8 in PowerShell."

Parsed = TypeVar("Parsed")


def read_text(path: Path, limit: int = MAX_INPUT_BYTES) -> str:
    """A UTF-8 file's text, with any line ends turned into newlines."""
    try:
        if not path.is_file():
            raise InputError(f"{path}: {'not a file' if path.exists() else 'no such file'}.")
        if path.stat().st_size > limit:
            raise InputError(f"{path}: larger than the limit of {limit // MB} MB.")
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: {NOT_UTF8}") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    if "\0" in text:
        raise InputError(f"{path}: {NOT_UTF8}")
    return text


def tidy(text: str) -> str:
    """One spelling for texts that look the same, without the half characters that JSON allows."""
    whole = text.encode(errors="replace").decode()
    return unicodedata.normalize("NFC", whole).replace("\N{NO-BREAK SPACE}", " ")


def read_once(
    read: Callable[..., Parsed], path: Path, *options: Hashable, limit: int = MAX_INPUT_BYTES
) -> Parsed:
    """`read(path, *options)`, kept while the text is the same: each run and cell asks again."""
    return _remembered(hash(read_text(path, limit)), read, path, *options)


@lru_cache(maxsize=4)
def _remembered(version: int, read: Callable[..., Any], *arguments: Hashable) -> Any:
    return read(*arguments)


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        found = text[error.pos :].partition("\n")[0]
        at = f" at {found!r:.30}" if found else ", and the text ends"
        raise InputError(
            f"{path}:{line}: not valid JSON: {error.msg.removesuffix(' at')}{at}."
        ) from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path}:{first_line}: JSON nested too deeply or too long.") from error


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), path)


@without_collection()
def read_json_values(path: Path) -> list[tuple[str, Any]]:
    """The file's one JSON value, or the one on each line, with its place for messages."""
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{path}: the file is empty.")
    if max(text.count("\n"), sum(map(text.count, ",[{"))) > MAX_JSON_VALUES:
        raise InputError(f"{path}: more than the limit of {MAX_JSON_VALUES:,} values or lines.")
    if not re.match(r"\s*+[\[{][^\n]*[\]}][ \t]*+\n\s*+[\[{]", text):
        return [(str(path), parse_json(text, path))]
    lines = enumerate(text.split("\n"), 1)
    return [(f"{path}:{n}", parse_json(line, path, n)) for n, line in lines if line.strip()]


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Name `path` in a failure. A full disk's error names no file, or only a draft."""
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise OSError(error.errno, cause, str(path)) from error


def write_atomically(path: Path, data: str | bytes) -> None:
    """Write so that readers see the whole file or none of it."""
    write_together({path: data})


def write_together(files: Mapping[Path, str | bytes]) -> None:
    """Replace the files in order, and none before all are written. They share one file system."""
    first = next(iter(files))
    with writing(first):
        scratch = tempfile.TemporaryDirectory(dir=first.parent, prefix=".writing-")
    with scratch:
        drafts = {path: Path(scratch.name, str(number)) for number, path in enumerate(files)}
        for path, data in files.items():
            with writing(path):
                drafts[path].write_bytes(data.encode() if isinstance(data, str) else data)
        for path, draft in drafts.items():
            with writing(path):
                draft.replace(path)


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def cache_dir() -> Path:
    """Where vectors, model replies and other results that can be made again are kept."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "mempoison")
    folder = Path(os.environ.get("MEMPOISON_CACHE") or default)
    folder.mkdir(parents=True, exist_ok=True)
    return folder
