"""A grid's results on disk, beside its finished runs."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mempoison.sim.grids.plan import Plan, shown
from mempoison.sim.grids.statistics import missed_share
from mempoison.sim.grids.summary import Result, Row, summarise_cells, summarise_defenses
from mempoison.sim.run_folder import (
    ResultsFolder,
    file_name,
    run_command,
    scenario_text,
    write_manifest,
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
    """The tables, each cell's scenario and the manifest. On a full disk the earlier ones stay."""
    (folder / "scenarios").mkdir(exist_ok=True)
    files: dict[Path, str | bytes] = {}
    cells = summarise_cells(plan.cells, results)
    for number, (row, cell) in enumerate(zip(cells, plan.cells, strict=True)):
        path = folder / "scenarios" / f"{number}-{file_name(cell.scenario.name)}.yaml"
        files[path] = scenario_text(cell.scenario.spec())
        row["command"] = run_command(path, plugins, "--seed", str(plan.seeds[0]))
    defenses = summarise_defenses(cells)
    runs = [
        ({"cell": number, **_labels(row), "seed": seed}, run)
        for number, (row, by_seed) in enumerate(zip(cells, results, strict=True))
        for seed, run in by_seed.items()
    ]
    tables = {
        "cells": _tidy(cells),
        "defenses": _tidy(defenses),
        "runs": [labels | {"digest": run["digest"]} | run["metrics"] for labels, run in runs],
        "series": _series(runs),
    }
    for name, table in tables.items():
        files[folder / f"{name}.parquet"] = _parquet(table, list(plan.cells[0].vary))
    used = {name: sorted({run[name] for _, run in runs}) for name in ("reader", "embedder")}
    used["uses_claims"] = sorted({kind for _, run in runs for kind in run["uses_claims"]})
    about = {"name": plan.name, "seeds": plan.seeds, "missed_share": missed_share(len(plan.seeds))}
    contents = about | used | notes | {"cells": cells, "defenses": defenses}
    write_manifest(folder, "grid", contents, files)


def _series(runs: list[tuple[Row, Result]]) -> dict[str, list]:
    columns: dict[str, list] = {name: [] for name in ("cell", "seed", "tick", *SERIES)}
    for labels, run in runs:
        ticks = range(run["ticks"] + 1)
        columns["cell"] += [labels["cell"]] * len(ticks)
        columns["seed"] += [labels["seed"]] * len(ticks)
        columns["tick"] += ticks
        for name in SERIES:
            columns[name] += run["series"][name]
    return columns


def _parquet(data: Any, varied: list[str]) -> bytes:
    import pandas as pd

    table = pd.DataFrame(data)
    for name in table.columns.intersection(varied):
        with suppress(ValueError):
            table[name] = pd.to_numeric(table[name])
    return table.to_parquet()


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
