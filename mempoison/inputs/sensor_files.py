"""Sensor files, with a column for each sensor or a row for each reading."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from mempoison.core.errors import InputError, suggest
from mempoison.inputs import sensor_cells as cells
from mempoison.inputs.sensor_cells import Column
from mempoison.inputs.tables import SAMPLE_ROWS, Row, columns_of, plain_name, read_rows, rows_below

ROLES = {
    "time": re.compile(r"(date|time|datetime|timestamp)(utc|local|s|ms)?|t|ts|epoch|tick|step"),
    "sensor": re.compile(
        r"(sensor|mote|device|node|station|channel|tag|probe|metric|variable|parameter)"
        r"(id|name|no|number|type)?|id|name"
    ),
    "label": re.compile(r"(is)?(label|anomaly|attack|event|fault|changepoint|normalattack)"),
}
NOTHING = "none"  # as a column's name: there is no such column
SURE_AFTER = 10  # steps, all one way, that mark a column as no sensor


class Layout(NamedTuple):
    """What the user has said of the file."""

    time: str | None = None
    sensor: str | None = None
    label: str | None = None
    columns: tuple[str, ...] = ()
    decimal: str | None = None


class Series(NamedTuple):
    name: str
    values: np.ndarray
    events: np.ndarray  # which of them are labelled as abnormal


def read_series(path: Path, layout: Layout) -> list[Series]:
    """Each sensor's readings in order of time, without the missing ones."""
    header, table = _read_columns(path, layout)
    place = f"{path}:{header.line}"
    chosen = [_named(place, table, name) for name in layout.columns]
    roles, left = _find_roles(place, [c for c in table if c not in chosen], layout)
    measured = chosen or [column for column in left if _holds_numbers(column)]
    if not (chosen or roles["time"] or roles["sensor"] or layout.sensor):
        _refuse_unnamed_sensors(place, left)
    marks = {name: mark for mark, name in cells.MARKS.items()}
    mark = marks.get(layout.decimal or "") or cells.decimal_mark(measured + roles["time"])
    values = [cells.numbers(column, mark) for column in measured]
    events = np.zeros(len(table[0].cells), bool)
    for column in roles["label"]:
        events |= cells.events(column)
    groups = _in_order(_group(roles["sensor"], len(events)), roles["time"], mark)
    series = []
    for sensor, rows in groups.items():
        for column, numbers in zip(measured, values, strict=True):
            kept = rows[~np.isnan(numbers[rows])]
            if len(kept) and (chosen or not _is_constant_or_counter(numbers[kept])):
                name = f"{column.name} ({sensor})" if sensor else column.name
                series.append(Series(name, numbers[kept], events[kept]))
    if not series:
        raise InputError(f"{place}: no column of readings that vary. List yours in `columns`.")
    return sorted(series, key=lambda one: plain_name(one.name))


def _read_columns(path: Path, layout: Layout) -> tuple[Row, list[Column]]:
    rows = read_rows(path)
    header = _find_header(path, rows[:SAMPLE_ROWS], layout)
    body = rows_below(path, rows, header, header.cells)
    if body and not re.search(r"(?<![^\W\d_])\d", " ".join(body[0].cells)):  # a row of units
        del body[0]
    if not body:
        raise InputError(f"{path}:{header.line}: no readings below the header.")
    lines = [row.line for row in body]
    named = zip(header.cells, columns_of(path, body, header), strict=False)
    table = [Column.of(path, name, column, lines) for name, column in named]
    return header, [column for column in table if column.name or _is_dated(column)]


def _find_header(path: Path, rows: list[Row], layout: Layout) -> Row:
    """Of the rows above the readings, the one that names the most columns. Titles name few."""
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    given = {plain_name(name) for name in (*layout[:3], *layout.columns) if name}

    def merit(row: Row) -> tuple[int, int]:
        known = sum(bool(_role(cell)) or plain_name(cell) in given for cell in row.cells)
        return min(sum(map(bool, row.cells)), width), known

    def shape(row: Row) -> list[bool]:
        return [cell[:1].isdigit() or cells.is_number(cell) for cell in row.cells if cell]

    usual = Counter(tuple(shape(row)) for row in rows if any(shape(row))).most_common(1)
    above = []
    for row in rows:
        if usual and tuple(shape(row)) == usual[0][0]:
            break
        above.append(row)
    if not (above := [row for row in above if not all(shape(row))]):
        raise InputError(
            f"{path}:{rows[0].line}: no header. Put the columns' names in a first row."
        )
    return max(above, key=merit)


def _role(name: str) -> str | None:
    plain = plain_name(re.sub(r"[(\[].*", "", name))
    return next((role for role, pattern in ROLES.items() if pattern.fullmatch(plain)), None)


def _named(place: str, table: Sequence[Column], name: str) -> Column:
    for column in table:
        if plain_name(column.name) == plain_name(name):
            return column
    raise InputError(f"{place}: no column '{name}'. {suggest(name, [c.name for c in table])}")


def _find_roles(
    place: str, table: list[Column], layout: Layout
) -> tuple[dict[str, list[Column]], list[Column]]:
    """The columns in each role, and those in none."""
    given = {role: name for role in ROLES if (name := getattr(layout, role))}
    roles = {role: [_named(place, table, name)] for role, name in given.items() if name != NOTHING}
    taken = [columns[0] for columns in roles.values()]
    left = []
    for column in table:
        if column in taken or not column.distinct:
            continue
        role = "time" if _is_dated(column) else _role(column.name)
        if role is None:
            left.append(column)
        elif role not in given and not (role == "sensor" and _numbers_the_rows(column)):
            roles.setdefault(role, []).append(column)
    return defaultdict(list, roles), left


def _is_dated(column: Column) -> bool:
    return bool(cells.DATE_OR_CLOCK.match(column.cells[0]))


def _numbers_the_rows(column: Column) -> bool:
    return len(column.distinct) == len(column.cells)


def _holds_numbers(column: Column) -> bool:
    """Even with a unit attached, so that such a column is refused and not passed over."""
    starts = sum(bool(re.match(r"[-+−]?[.,]?\d", cell)) for cell in column.distinct[:SAMPLE_ROWS])
    return 2 * starts >= len(column.distinct[:SAMPLE_ROWS])


def _is_constant_or_counter(values: np.ndarray) -> bool:
    steps = np.diff(values)
    return len(steps) >= SURE_AFTER and bool(
        (steps == 0).all() or (steps > 0).all() or (steps < 0).all()
    )


def _refuse_unnamed_sensors(place: str, columns: list[Column]) -> None:
    """Without times to tell by, a column of a few repeated words may be naming sensors."""
    for column in columns:
        whole = not any(re.fullmatch(r".*\d[.,]\d+", cell) for cell in column.distinct)
        if whole and 1 < len(column.distinct) <= len(column.cells) / 20:
            raise InputError(
                f"{place}: does '{column.name}' say which sensor a row is from? "
                "Set `sensor` to its name if so, and to none if not."
            )


def _group(columns: list[Column], count: int) -> dict[str, np.ndarray]:
    """Each sensor's rows."""
    if not columns:
        return {"": np.arange(count)}
    for column in columns:
        if "" in column.cells:
            raise column.fault("", "names no sensor. Fill it in on every row.")
    keys = list(zip(*(column.cells for column in columns), strict=True))
    names = {key: " ".join(normalize("NFKC", " ".join(key)).split()) for key in set(keys)}
    groups = defaultdict(list)
    for row, key in enumerate(keys):
        groups[names[key]].append(row)
    return {sensor: np.array(rows) for sensor, rows in groups.items()}


def _in_order(
    groups: dict[str, np.ndarray], columns: list[Column], mark: str
) -> dict[str, np.ndarray]:
    if not columns:
        return groups
    column = _one_time(columns)
    readings = cells.orders(column, mark)
    ways = [
        {sensor: rows[times[rows].argsort(kind="stable")] for sensor, rows in groups.items()}
        for times in readings
    ]
    remedy = "or set `time` to none to keep the file's order."
    for sensor, rows in ways[0].items():
        if len(again := np.flatnonzero(np.diff(readings[0][rows]) == 0)):
            first, second = rows[again[0] : again[0] + 2]
            raise InputError(
                f"{column.path}:{column.lines[second]}: the time '{column.cells[second]:.40}' is "
                f"also in line {column.lines[first]}. If the rows are from different sensors, "
                f"name their column in `sensor`; {remedy}"
            )
        back = np.flatnonzero(np.diff(rows) < 0)
        if cells.CLOCK.fullmatch(column.cells[0]) and 0 < len(back) < len(rows) - 1:
            cause = f"is out of order, and has no date. Add dates, {remedy}"
            raise column.fault(column.cells[rows[back[0] + 1]], cause)
        if not all(np.array_equal(way[sensor], rows) for way in ways):
            cause = f"could start with the day or the month. Write dates as 2024-01-31, {remedy}"
            raise column.fault(column.cells[0], cause)
    return ways[0]


def _one_time(columns: list[Column]) -> Column:
    """A date beside a time of day is joined to it. Otherwise the finest column is the time."""
    clocks = [column for column in columns if cells.CLOCK.fullmatch(column.cells[0])]
    dates = [column for column in columns if plain_name(column.name).startswith("date")]
    if clocks and dates and ":" not in dates[0].cells[0]:
        joined = [*map(" ".join, zip(dates[0].cells, clocks[0].cells, strict=True))]
        return Column.of(dates[0].path, dates[0].name, joined, dates[0].lines)
    return max(columns, key=lambda column: len(column.distinct))
