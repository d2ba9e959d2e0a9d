"""JSON and JSON Lines, with faults named by their line."""

import json
import re
from pathlib import Path
from typing import Any

from mempoison.core.collection import without_collection
from mempoison.core.errors import InputError
from mempoison.core.files import read_text

MAX_JSON_VALUES = 10_000_000  # reckoned from commas and brackets, before any is built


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
