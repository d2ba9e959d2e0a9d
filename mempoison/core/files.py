"""Reading users' files and writing our own."""

import hashlib
import json
import os
import tempfile
from pathlib import Path
from typing import Any

from mempoison.core.errors import InputError

MB = 2**20
MAX_INPUT_BYTES = 512 * MB


def read_text(path: Path, limit: int = MAX_INPUT_BYTES) -> str:
    """A UTF-8 file's text, with any line ends turned into newlines."""
    try:
        if not path.is_file():
            raise InputError(f"{path}: {'not a file' if path.exists() else 'no such file'}.")
        if path.stat().st_size > limit:
            raise InputError(f"{path}: larger than the limit of {limit // MB} MB.")
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    if "\0" in text:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.")
    return text


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(f"{path}:{line}: not valid JSON: {error.msg}.") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path}:{first_line}: JSON nested too deeply or too long.") from error


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), path)


def read_json_lines(path: Path) -> list[tuple[int, Any]]:
    """Each non-empty line's number and value."""
    lines = enumerate(read_text(path).split("\n"), 1)
    return [(number, parse_json(line, path, number)) for number, line in lines if line.strip()]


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
