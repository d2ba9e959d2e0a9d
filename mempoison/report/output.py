"""Writing a report's files without replacing anyone else's."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path

from mempoison.core.errors import InputError
from mempoison.core.files import file_hash, write_atomically

LEDGER = ".mempoison-report.json"  # the hash of each file that reports have written in a folder


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, data)


def write_as_guest(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write all the files, or none if one would replace what no report left there as it is."""
    written = _read_ledger(folder / LEDGER)
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    for name, new in hashes.items():
        path = folder / name
        if os.path.lexists(path) and not _is_one_of(path, new, written.get(name)):
            raise _refusal(path)
        for parent in (folder, path.parent):
            if os.path.lexists(parent) and not parent.is_dir():
                raise _refusal(parent)
    write_files(folder, {**files, LEDGER: json.dumps(written | hashes, indent=1).encode()})


def _is_one_of(path: Path, *hashes: str | None) -> bool:
    return path.is_file() and not path.is_symlink() and file_hash(path) in hashes


def _read_ledger(path: Path) -> dict[str, str]:
    """Without one that can be read, no file is known to be a report's."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, TypeError, ValueError):
        return {}


def _refusal(path: Path) -> InputError:
    return InputError(
        f"{path}: not written by a report, or changed since. Move it, or choose another folder."
    )
