"""Delimited text as people and spreadsheets save it."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mempoison.core.errors import InputError
from mempoison.core.files import read_text

SAMPLE_ROWS = 200


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_rows(path: Path, separators: str = "\t;,|", comments: tuple[str, ...] = ()) -> list[Row]:
    """The non-empty rows, split at whichever separator gives the most regular table."""
    text = unicodedata.normalize("NFC", read_text(path)).replace("\N{NO-BREAK SPACE}", " ")
    if hint := re.match(r'"?sep=(.)"?\n', text):  # Excel's own way to name the separator
        separators, text = hint[1], text[hint.end() - 1 :]
    if comments:
        lines = text.split("\n")
        text = "\n".join("" if line.lstrip().startswith(comments) else line for line in lines)
    separator = max(separators, key=lambda candidate: _regularity(text, candidate))
    rows: list[Row] = []
    try:
        rows.extend(_split(text, separator, strict=True))
    except csv.Error as error:
        line = rows[-1].line + 1 if rows else 1
        raise InputError(f"{path}:{line}: broken quoting at or after here ({error}).") from error
    if not rows:
        raise InputError(f"{path}: the file has no rows.")
    return rows


def _split(text: str, separator: str, strict: bool = False) -> Iterator[Row]:
    trimmed = (line.rstrip(" \n") + "\n" for line in io.StringIO(text))
    reader = csv.reader(trimmed, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    for raw in reader:
        cells = [cell.strip() for cell in raw]
        if any(cells):
            yield Row(line, cells)
        line = reader.line_num + 1


def _regularity(text: str, separator: str) -> int:
    """How many of the first rows split into the same number of cells, two or more."""
    try:
        widths = [len(row.cells) for row in islice(_split(text, separator), SAMPLE_ROWS)]
    except csv.Error:
        return 0
    return max(Counter(width for width in widths if width > 1).values(), default=0)


def plain_name(name: str) -> str:
    """A column's name without the case, spacing and punctuation that people vary."""
    return re.sub(r"[\W_]+", "", name.casefold())


def match_columns(names: Iterable[str], wanted: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """For each wanted column that is present, its name. Earlier spellings win."""
    present = {plain_name(name): name for name in names}
    found = {}
    for column, spellings in wanted.items():
        if matches := [present[plain] for plain in map(plain_name, spellings) if plain in present]:
            found[column] = matches[0]
    return found


def read_table(
    path: Path, wanted: Mapping[str, Sequence[str]], required: Sequence[str]
) -> list[tuple[int, dict[str, str]]]:
    """Line numbers and wanted cells below the header: the first row with the required columns."""
    rows = read_rows(path)
    top = rows[:SAMPLE_ROWS]
    header = max(top, key=lambda row: len(match_columns(row.cells, wanted).keys() & set(required)))
    if not match_columns(header.cells, wanted).keys() >= set(required):
        header = max(top, key=lambda row: sum(map(bool, row.cells)))  # the likeliest one to blame
    columns = match_columns(header.cells, wanted)
    for column in required:
        if column not in columns:
            raise InputError(
                f"{path}:{header.line}: no '{wanted[column][0]}' column among "
                f"{', '.join(header.cells)[:200]}. Name yours in the `{column}` setting."
            )
    names = [plain_name(cell) for cell in header.cells]
    for name in columns.values():
        if names.count(plain_name(name)) > 1:
            raise InputError(f"{path}:{header.line}: two columns are called '{name}'.")
    places = {column: header.cells.index(name) for column, name in columns.items()}
    table = []
    for line, cells in rows[rows.index(header) + 1 :]:
        if any(cells[len(names) :]):
            raise InputError(
                f"{path}:{line}: {len(cells)} cells under {len(names)} columns. "
                "Put quotes round text that holds the separator."
            )
        if cells != header.cells:
            cells = cells + [""] * (len(names) - len(cells))
            table.append((line, {column: cells[place] for column, place in places.items()}))
    return table
