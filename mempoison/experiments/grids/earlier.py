"""Reading a grid stored by a release that did not say which of its cells are broken."""

from typing import TYPE_CHECKING

from mempoison.experiments.grids.plan import CONTROL
from mempoison.experiments.grids.summary import (
    CellRuns,
    Row,
    estimates,
    summarise_cells,
    summarise_defenses,
)

if TYPE_CHECKING:
    import pandas as pd


def judge_afresh(manifest: Row, table: "pd.DataFrame") -> Row:
    """Its `cells` and `defenses`, from its table of runs. Sound cells keep their stored figures."""
    stored, seeds = manifest["cells"], manifest["seeds"]
    names = list(estimates(stored[0]))
    errors = {f["run"].removeprefix("clean twin of "): f["error"] for f in manifest["failed"]}
    runs: list[dict[int, Row]] = [{} for _ in stored]
    for row in table.to_dict("records"):
        runs[row["cell"]][row["seed"]] = {"metrics": {name: row[name] for name in names}}
    cells = []
    for cell, finished in zip(stored, runs, strict=True):
        labels = {name: cell[name] for name in ("attack", "defense", "vary")}
        lost = {s: "{attack} against {defense}, seed {0}".format(s, **labels) for s in seeds}
        failed = {s: errors[run] for s, run in lost.items() if s not in finished and run in errors}
        cells.append(CellRuns(labels, cell["attack"] != CONTROL, seeds, finished, failed))
    rows = [
        old | new | ({} if new["fault"] else {name: old[name] for name in names})
        for old, new in zip(stored, summarise_cells(cells), strict=True)
    ]
    return {"cells": rows, "defenses": summarise_defenses(rows)}
