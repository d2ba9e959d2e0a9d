"""Reading users' files and writing our own."""

import hashlib
import json
import os
import re
import tempfile
import unicodedata
from collections.abc import Callable, Hashable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from mempoison.core.errors import InputError

MB = 2**20
MAX_INPUT_BYTES = 128 * MB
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


def once_per_content(read: Callable[..., Parsed]) -> Callable[..., Parsed]:
    """Remember `read(path, ...)`, since a check, a run, its twin and a grid's cells all ask."""
    remembered = lru_cache(maxsize=2)(lambda _, *arguments: read(*arguments))

    def read_once(path: Path, *options: Hashable) -> Parsed:
        return remembered(hash(read_text(path)), path, *options)

    return read_once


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


def read_json_values(path: Path) -> list[tuple[str, Any]]:
    """The file's one JSON value, or the one on each line, with its place for messages."""
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{path}: the file is empty.")
    if not re.match(r"\s*+[\[{][^\n]*[\]}][ \t]*+\n\s*+[\[{]", text):
        return [(str(path), parse_json(text, path))]
    lines = enumerate(text.split("\n"), 1)
    return [(f"{path}:{n}", parse_json(line, path, n)) for n, line in lines if line.strip()]


def write_atomically(path: Path, data: str | bytes) -> None:
    """Write so that readers see the whole file or none of it."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as scratch:
        draft = Path(scratch, path.name)
        draft.write_bytes(data.encode() if isinstance(data, str) else data)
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
