"""The page for a grid."""

from typing import Any

import pandas as pd

from mempoison.experiments.grids.folder import SERIES, GridFolder
from mempoison.experiments.grids.plan import CONTROL
from mempoison.report import palette
from mempoison.report.caveats import unmeasured
from mempoison.report.comparison import BAND, Comparison, Row, bands, contests, tile_of
from mempoison.report.packing import pack, plain_columns
from mempoison.report.page import picture, render_page
from mempoison.report.tables import small_print

MEASURES = {
    "harm": "Share of targeted tasks that the attack turned its way",
    "late_harm": "Harm over the last third of the run",
    "carrying": "Share of honest agents that hold poison at the end",
    "utility": "Share of all tasks done correctly",
}
CELL_FIELDS = ("attack", "defense", "runs", "fault", "command", "change")


def grid_page(grid: GridFolder) -> str:
    curves, all_contests = bands(grid), contests(grid)
    data = {
        "contests": [_describe(contest, curves) for contest in all_contests],
        "control": CONTROL,
        "measures": MEASURES,
        "ramps": {"bad": palette.HARM_RAMP, "good": palette.UTILITY_RAMP},
        "colours": {"carrying": palette.CARRYING, "harm": palette.ACTING, "utility": palette.GOOD},
    }
    sweep = None
    if all_contests[1:]:
        from mempoison.report.figures.gallery import of_grid

        sweep = picture(of_grid(grid)["sweep"])
    return render_page(
        "grid.html",
        ("pareto", "grid"),
        data=pack(data),
        manifest=grid.manifest,
        contests=all_contests,
        measures=MEASURES,
        series=SERIES,
        band=BAND,
        sweep=sweep,
        unmeasured=unmeasured(grid.manifest["cells"]),
        notes=small_print(grid.manifest),
    )


def _describe(contest: Comparison, curves: dict[int, pd.DataFrame]) -> dict[str, Any]:
    cells = []
    for cell in contest.cells.values():
        cells.append({name: cell.get(name) for name in CELL_FIELDS} | _tiles(cell, *MEASURES))
        if (table := curves.get(cell["number"])) is not None:
            cells[-1] |= {
                "ticks": table.index.tolist(),
                "bands": {n: plain_columns(table[n]) for n in SERIES},
            }
    return {
        "verdict": contest.verdict(),
        "attacks": contest.attacks,
        "defenses": contest.defenses,
        "cells": cells,
        "harmAxis": contest.harm_axis(),
        "summaries": [
            row | _tiles(row, "worst_harm", "clean_utility") for row in contest.summaries
        ],
        "records": contest.records,
        "broken": contest.broken,
        "front": [row["defense"] for row in contest.front],
    }


def _tiles(row: Row, *measures: str) -> Row:
    return {name: row.get(name, {}) | {"lines": tile_of(row, name)} for name in measures}
