"""From runs to cells, paired comparisons and each defense's worst case."""

import json
from collections import defaultdict
from typing import Any

from mempoison.core.env import COSTS
from mempoison.sim.grids.plan import CONTROL, Cell
from mempoison.sim.grids.statistics import ALPHA, SHARE, SIGNED, estimate

Result = dict[str, Any]
Row = dict[str, Any]

DIFFERENCES = ("harm", "late_harm")
UNBOUNDED = (*COSTS, "secondary_infections", "time_to_detection", "time_to_recovery")
UNSURE = "not distinguishable"


def interval(metric: str, values: list[float]) -> dict[str, float | None]:
    bounds: tuple[float, float] | None = SHARE
    if metric in DIFFERENCES:
        # The attack can happen to do better than its twin, so a harm near zero may be negative.
        bounds = SIGNED if min(values, default=0) < 0 else SHARE
    elif metric in UNBOUNDED or not all(type(v) is float and 0 <= v <= 1 for v in values):
        bounds = None
    return estimate(values, bounds)._asdict()


def summarise_cells(cells: list[Cell], results: list[dict[int, Result]]) -> list[Row]:
    """`results` holds each cell's finished runs, by seed."""
    names = dict.fromkeys(name for runs in results for r in runs.values() for name in r["metrics"])
    rows, families = [], defaultdict[str, dict](dict)
    for cell, runs in zip(cells, results, strict=True):
        row: Row = {"attack": cell.attack, "defense": cell.defense, "vary": cell.vary}
        row["runs"] = len(runs)
        for name in names:
            values = [run["metrics"].get(name) for run in runs.values()]
            row[name] = interval(name, [value for value in values if value is not None])
        rows.append(row)
        families[json.dumps([cell.vary, cell.attack], default=str)][cell.defense] = row, runs
    for family in families.values():
        _, control = family.pop(CONTROL)
        for row, runs in family.values():
            metric = "utility" if row["attack"] == CONTROL else "harm"
            row["change"] = _compare(metric, runs, control, ALPHA / len(family))
    return rows


def summarise_defenses(cells: list[Row]) -> list[Row]:
    """For each defense: the attack that harms it most, and what it costs with no attack."""
    groups = defaultdict[str, list[Row]](list)
    for cell in cells:
        groups[json.dumps([cell["vary"], cell["defense"]], default=str)].append(cell)
    rows = []
    for clean, *attacked in groups.values():
        measured = [
            cell for cell in attacked or [clean] if cell.get("harm", {}).get("mean") is not None
        ]
        if not (measured and clean["runs"]):
            continue
        worst = max(measured, key=lambda cell: cell["harm"]["mean"])
        rows.append(
            {name: clean[name] for name in ("defense", "vary", "runs")}
            | {"worst_attack": worst["attack"], "worst_harm": worst["harm"]}
            | {name: clean[name] for name in ("clean_utility", "false_blocks", *COSTS)}
        )
    return rows


def _compare(metric: str, runs: dict[int, Result], control: dict[int, Result], alpha: float) -> Row:
    """The difference from no defense, seed by seed, with Bonferroni's correction in `alpha`."""
    pairs = [
        [r[seed]["metrics"][metric] for r in (runs, control)] for seed in runs if seed in control
    ]
    changes = [one - other for one, other in pairs if None not in (one, other)]
    change, verdict = estimate(changes, SIGNED, alpha), UNSURE
    if change.low is not None and change.high is not None and (change.low > 0 or change.high < 0):
        verdict = "better" if (change.high < 0) == (metric == "harm") else "worse"
    return {"metric": metric, **change._asdict(), "verdict": verdict, "unchanged": not any(changes)}
