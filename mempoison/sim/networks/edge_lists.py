"""Edge lists, with or without a header."""

import re
from pathlib import Path

from mempoison.core.errors import InputError
from mempoison.core.tables import Row, match_columns, read_rows

ENDS = {
    "source": ["source", "from", "src", "sender", "fromnodeid", "node1", "agent1", "u"],
    "target": ["target", "to", "dst", "receiver", "recipient", "tonodeid", "node2", "agent2", "v"],
}
COMMENTS = ("#", "%")
TOP_ROWS = 10


def read_edge_list(path: Path, header: bool | None) -> tuple[list[str], list[list[int]]]:
    """The names, in natural order so that the order of rows does not matter, and the edges."""
    rows = read_rows(path, "\t;,| ", COMMENTS)
    if all(re.match(r"\S+ \S+ [\d{-]", row.cells[0]) for row in rows[:TOP_ROWS]):
        rows = read_rows(path, " ", COMMENTS)  # the commas were in a weight or in attributes
    rows, ends = _below_header(path, rows, header)
    pairs = []
    for line, cells in rows:
        pair = [cells[end] for end in ends if end < len(cells) and cells[end]]
        if len(pair) != 2:
            raise InputError(f"{path}:{line}: expected two agents, found '{' '.join(cells):.80}'.")
        pairs.append(pair)
    names = sorted({name for pair in pairs for name in pair}, key=_natural)
    spelled: dict[str, str] = {}
    for name in names:
        if (other := spelled.setdefault(name.casefold(), name)) != name:
            raise InputError(f"{path}: '{other}' and '{name}' differ only in case. Rename one.")
    number = {name: place for place, name in enumerate(names)}
    return names, [[number[one], number[other]] for one, other in pairs]


def _below_header(path: Path, rows: list[Row], header: bool | None) -> tuple[list[Row], list[int]]:
    """The rows that are edges, and the two columns that hold their ends."""
    for place, row in enumerate(rows[:TOP_ROWS] if header is not False else []):
        columns = match_columns(row.cells, ENDS)
        if len(columns) == 2 and (header or not _recurs(row, rows[place + 1 :], all_of=True)):
            return rows[place + 1 :], [row.cells.index(name) for name in columns.values()]
    titles = next(
        (place for place, row in enumerate(rows) if all(row.cells[:2]) and row.cells[1:]), 0
    )
    rows = rows[titles + bool(header) :]
    if header is None and len(rows) > 1:
        rows = _without_unknown_header(path, rows)
    _refuse_other_layouts(path, rows)
    return rows, [0, 1]


def _without_unknown_header(path: Path, rows: list[Row]) -> list[Row]:
    """Words above numbered agents are a header. Above named ones, they may be either."""
    numbered = [all(cell.isdecimal() for cell in row.cells[:2]) for row in rows]
    first = numbered.index(True) if any(numbered[:TOP_ROWS]) else 0
    if all(numbered[first:]) and not any(_recurs(row, rows[first:]) for row in rows[:first]):
        return rows[first:]
    if not _recurs(rows[0], rows[1:]):
        raise InputError(
            f"{path}:{rows[0].line}: '{' '.join(rows[0].cells):.80}' could be a header, a title or "
            "an edge. Set `header: true` or `header: false`, and start a title with #."
        )
    return rows


def _recurs(row: Row, others: list[Row], all_of: bool = False) -> bool:
    """Whether any, or all, of the row's first two cells are agents in the other rows."""
    names = {cell for other in others if other.cells != row.cells for cell in other.cells[:2]}
    return (all if all_of else any)(cell in names for cell in row.cells[:2])


def _refuse_other_layouts(path: Path, rows: list[Row]) -> None:
    for line, cells in rows:
        attributes = len(cells) > 2 and cells[2].startswith("{")
        square = len(cells) > 3 and 0 <= len(cells) - len(rows) + 1 <= 2
        if not attributes and (square or len(cells) != len(rows[0].cells)):
            raise InputError(
                f"{path}:{line}: expected one edge to a row, in rows of equal length. Adjacency "
                "lists and matrices are not read; a header `source,target` marks an edge list."
            )


def _natural(name: str) -> tuple[list[tuple[int, str]], str]:
    parts = re.split(r"(\d+)", name)
    return [(len(part) if part.isdecimal() else 0, part) for part in parts], name
