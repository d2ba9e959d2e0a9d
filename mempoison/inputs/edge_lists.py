"""Edge lists, with or without a header."""

import re
from collections.abc import Iterator
from pathlib import Path
from unicodedata import normalize

import numpy as np

from mempoison.core.collection import without_collection
from mempoison.core.errors import InputError
from mempoison.inputs.tables import (
    Row,
    Wanted,
    match_columns,
    read_rows,
    require_columns,
    rows_below,
)

ENDS = {
    "source": ["source", "from", "src", "sender", "fromnodeid", "node1", "agent1", "u"],
    "target": ["target", "to", "dst", "receiver", "recipient", "tonodeid", "node2", "agent2", "v"],
}
COMMENTS = ("#", "%")
TOP_ROWS = 10
_SPACED = re.compile(r"[^\s,]+ +[^\s,]+ +(\{|-?\d+(,\d|$))")
_NUMBER = re.compile(r"(\d+)([.,]0)?")  # an agent's, perhaps from a column that was saved as floats


@without_collection()
def read_edge_list(
    path: Path, header: bool | None, source: str | None = None, target: str | None = None
) -> tuple[list[str], np.ndarray]:
    """The names, in natural order so that the order of rows does not matter, and the edges."""
    rows = read_rows(path, "\t;,| ", COMMENTS)
    top = rows[:TOP_ROWS]
    if 2 * sum(bool(_SPACED.match(",".join(row.cells))) for row in top) >= len(top):
        rows = read_rows(path, " ", COMMENTS)  # the commas were in a weight or in attributes
    if source and target:
        rows, columns = _below_named(path, rows, {"source": [source], "target": [target]})
    else:
        rows, columns = _below_header(path, rows, header)
    ends: list[str] = []
    for line, cells in rows:
        pair = [cells[column] for column in columns if column < len(cells) and cells[column]]
        if len(pair) != 2:
            raise InputError(f"{path}:{line}: expected two agents, found '{' '.join(cells):.80}'.")
        ends += pair
    meant = _names(path, set(ends))
    names = sorted(set(meant.values()), key=natural)
    place = {name: place for place, name in enumerate(names)}
    return names, np.array([place[meant[end]] for end in ends]).reshape(-1, 2)


def _names(path: Path, written: set[str]) -> dict[str, str]:
    """The agent that each cell means."""
    numbers = {cell: number[1] for cell in written if (number := _NUMBER.fullmatch(cell))}
    if len(numbers) == len(written):
        return numbers
    spelled: dict[str, str] = {}
    for name in sorted(written):
        if (other := spelled.setdefault(normalize("NFKC", name).casefold(), name)) != name:
            raise InputError(
                f"{path}: '{other}' and '{name}' differ only in case or form. Rename one."
            )
        if name.startswith(COMMENTS):
            raise InputError(
                f"{path}: rows that start with '{name:.40}' would pass for comments. Rename it."
            )
        parts = [part.strip() for part in re.split("[;,|]", name)]
        if parts[1:] and written.issuperset(parts):
            raise InputError(f"{path}: '{name:.80}' lists several agents. Give each edge a row.")
    return {name: name for name in written}


def _below_named(path: Path, rows: list[Row], ends: Wanted) -> tuple[list[Row], list[int]]:
    header = max(rows[:TOP_ROWS], key=lambda row: len(match_columns(row.cells, ends)))
    names = require_columns(f"{path}:{header.line}", header.cells, ends, ends).values()
    edges = rows_below(path, rows, header, names)
    _refuse_split_names(path, edges, header)
    return edges, [header.cells.index(name) for name in names]


def _below_header(path: Path, rows: list[Row], header: bool | None) -> tuple[list[Row], list[int]]:
    """The rows that are edges, and the two columns that hold their ends."""
    for place, row in enumerate(rows[:TOP_ROWS] if header is not False else []):
        names = match_columns(row.cells, ENDS).values()
        if len(names) == 2 and (header or not all(_recurring(row, rows[place + 1 :]))):
            return _below_named(path, rows[place:], ENDS)
    filled = (place for place, row in enumerate(rows) if len(row.cells) > 1 and all(row.cells[:2]))
    top = next(filled, 0)
    if top and not rows[top - 1].cells[0]:  # the header has no name for its first column
        _refuse_row_numbers(path, rows[top:], rows[top - 1])
    edges = rows[top + bool(header) :]
    if header is None and len(edges) > 1:
        edges = _without_unknown_header(path, edges)
    if 0 < len(edges) < len(rows) - top:
        _refuse_row_numbers(path, edges, rows[-len(edges) - 1])
        _refuse_other_column(path, edges, rows[-len(edges) - 1])
    _refuse_other_layouts(path, edges, len(rows) - len(edges))
    return edges, [0, 1]


def _without_unknown_header(path: Path, rows: list[Row]) -> list[Row]:
    """Words above numbered agents are a header. Above named ones, they may be either."""
    numbered = [all(map(_NUMBER.fullmatch, row.cells[:2])) for row in rows]
    first = numbered.index(True) if any(numbered[:TOP_ROWS]) else 0
    below = rows[first:]
    if all(numbered[first:]) and not any(any(_recurring(row, below)) for row in rows[:first]):
        return below
    if not any(_recurring(rows[0], rows[1:])):
        raise InputError(
            f"{path}:{rows[0].line}: '{' '.join(rows[0].cells):.80}' could be a header, a title or "
            "an edge. Name the two columns of agents in `source` and `target`, or set `header` to "
            "true or false, and start a title with #."
        )
    return rows


def _recurring(row: Row, others: list[Row]) -> Iterator[bool]:
    """For each of the row's first two cells, whether it is an agent in the other rows."""
    for cell in row.cells[:2]:
        yield any(cell in other.cells[:2] and other.cells != row.cells for other in others)


def _refuse_split_names(path: Path, edges: list[Row], header: Row) -> None:
    """A weight or attributes may follow the named columns. A word there is part of a name."""
    width = len(header.cells)
    for line, cells in edges:
        if len(cells) > width and cells[width][:1].isalpha():
            raise InputError(
                f"{path}:{line}: more cells than the {width} named in line {header.line}. Name "
                "every column, and put quotes round a name that holds the separator."
            )


def _refuse_row_numbers(path: Path, edges: list[Row], header: Row) -> None:
    counted = [row.cells[0] for row in edges[:TOP_ROWS]]
    counts = ([str(start + n) for n in range(len(counted))] for start in (0, 1))
    if len(header.cells) > 2 and all(header.cells[1:3]) and counted in counts:
        raise InputError(
            f"{path}:{header.line}: the first column may only number the rows. "
            "Name the two columns of agents in `source` and `target`."
        )


def _refuse_other_column(path: Path, edges: list[Row], header: Row) -> None:
    """The second column should be the one that has most of the first one's names."""
    if len(header.cells) > 2:
        first, *others = (
            {row.cells[place] for row in edges if place < len(row.cells)}
            for place in range(min(len(header.cells), TOP_ROWS))
        )
        shared = [len(first & column) for column in others]
        if (best := shared.index(max(shared))) and shared[best] > 1:
            raise InputError(
                f"{path}:{header.line}: '{header.cells[best + 1]:.40}' holds agents too. "
                "Name the two columns of agents in `source` and `target`."
            )


def _refuse_other_layouts(path: Path, rows: list[Row], rows_above: int) -> None:
    for line, cells in rows:
        attributes = len(cells) > 2 and cells[2].startswith("{")
        width = len(cells) - (not cells[-1])
        square = width > 3 and -1 <= width - len(rows) <= max(rows_above, 1)
        if not attributes and (square or len(cells) != len(rows[0].cells)):
            raise InputError(
                f"{path}:{line}: expected one edge to a row, in rows of equal length. Adjacency "
                "lists and matrices are not read; a header `source,target` marks an edge list."
            )


def natural(name: str) -> tuple[list[tuple[int, str]], str]:
    """A key that sorts "agent 9" before "agent 10"."""
    parts = re.split(r"(\d+)", name)
    return [(len(part) if part.isdecimal() else 0, part) for part in parts], name
