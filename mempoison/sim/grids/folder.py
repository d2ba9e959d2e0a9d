"""A grid's results on disk, beside its finished runs."""

import shlex
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mempoison.core.files import write_atomically
from mempoison.sim.grids.plan import Cell, Plan, shown
from mempoison.sim.grids.statistics import missed_share
from mempoison.sim.grids.summary import Result, Row, summarise_cells, summarise_defenses
from mempoison.sim.run_folder import (
    MANIFEST,
    ResultsFolder,
    file_name,
    write_manifest,
    write_scenario,
)

if TYPE_CHECKING:
    import pandas as pd

SERIES = ("carrying", "harm", "utility")


class GridFolder(ResultsFolder):
    """A finished grid."""

    kind = "grid"

    @cached_property
    def cells(self) -> "pd.DataFrame":
        """A row for each cell and measure, with its mean and 95% interval."""
        return self.table("cells")

    @cached_property
    def defenses(self) -> "pd.DataFrame":
        """The same for each defense: its worst harm, and its costs with no attack."""
        return self.table("defenses")

    @cached_property
    def runs(self) -> "pd.DataFrame":
        """A row for each cell and seed."""
        return self.table("runs")

    @property
    def failed(self) -> list[dict[str, str]]:
        return self.manifest["failed"]

    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        return self.manifest | {"folder": str(self.folder)}


def write_grid(
    folder: Path,
    plan: Plan,
    results: list[dict[int, Result]],
    plugins: Sequence[Path],
    notes: dict[str, Any],
) -> None:
    import pandas as pd

    (folder / MANIFEST).unlink(missing_ok=True)
    cells = summarise_cells(plan.cells, results)
    for number, (row, cell) in enumerate(zip(cells, plan.cells, strict=True)):
        row["command"] = _reproducer(folder, number, cell, plan.seeds[0], plugins)
    defenses = summarise_defenses(cells)
    runs = [
        ({"cell": number, **_labels(row), "seed": seed}, run)
        for number, (row, by_seed) in enumerate(zip(cells, results, strict=True))
        for seed, run in by_seed.items()
    ]
    series: dict[str, list] = {name: [] for name in ("cell", "seed", "tick", *SERIES)}
    for labels, run in runs:
        ticks = range(run["ticks"] + 1)
        rows = {name: [labels[name]] * len(ticks) for name in ("cell", "seed")} | run["series"]
        for name, column in series.items():
            column += ticks if name == "tick" else rows[name]
    tables = {
        "cells": pd.DataFrame(_tidy(cells)),
        "defenses": pd.DataFrame(_tidy(defenses)),
        "runs": pd.DataFrame(labels | {"digest": r["digest"]} | r["metrics"] for labels, r in runs),
        "series": pd.DataFrame(series),
    }
    for name, table in tables.items():
        for varied in table.columns.intersection(list(plan.cells[0].vary)):
            with suppress(ValueError):
                table[varied] = pd.to_numeric(table[varied])
        write_atomically(folder / f"{name}.parquet", table.to_parquet())
    used = {name: sorted({run[name] for _, run in runs}) for name in ("reader", "embedder")}
    used["uses_claims"] = sorted({kind for _, run in runs for kind in run["uses_claims"]})
    about = {"name": plan.name, "seeds": plan.seeds, "missed_share": missed_share(len(plan.seeds))}
    write_manifest(folder, "grid", about | used | notes | {"cells": cells, "defenses": defenses})


def _labels(row: Row) -> Row:
    varied = {name: shown(value) for name, value in row["vary"].items()}
    arms = {name: row[name] for name in ("attack", "defense", "worst_attack") if name in row}
    return arms | varied


def _tidy(rows: list[Row]) -> list[Row]:
    return [
        _labels(row)
        | {"metric": name, "runs": row["runs"]}
        | value
        | {"metric": f"{value['metric']}_change" if name == "change" else name}
        for row in rows
        for name, value in row.items()
        if isinstance(value, dict) and name != "vary" and value["mean"] is not None
    ]


def _reproducer(folder: Path, number: int, cell: Cell, seed: int, plugins: Sequence[Path]) -> str:
    """Write the cell's scenario, and return the command that runs it."""
    path = folder / "scenarios" / f"{number}-{file_name(cell.scenario.name)}.yaml"
    path.parent.mkdir(exist_ok=True)
    write_scenario(path, cell.scenario.spec())
    loads = [word for plugin in plugins for word in ("--plugin", str(plugin))]
    return shlex.join(["mempoison", "run", str(path), "--seed", str(seed), *loads])
