"""A grid's results, read as attacks against defenses."""

import json
import math
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mempoison.report.stage import evenly
from mempoison.report.words import percent
from mempoison.sim.grids.folder import SERIES, GridFolder
from mempoison.sim.grids.plan import CONTROL, shown

Row = dict[str, Any]

BAND = "Lines are means over seeds, and bands hold the middle 80% of seeds."
MAX_POINTS, MAX_CURVES = 121, 7
NAMES_THAT_FIT = 14


class Contest:
    """The cells that share one value of each varied setting."""

    def __init__(self, grid: GridFolder, vary: Row) -> None:
        numbered = enumerate(grid.manifest["cells"])
        own = {number: cell for number, cell in numbered if cell["vary"] == vary}
        self.cells = {(c["attack"], c["defense"]): c | {"number": n} for n, c in own.items()}
        self.attacks, self.defenses = (
            list(dict.fromkeys(arms)) for arms in zip(*self.cells, strict=True)
        )
        self.records: list[Row] = [row for row in grid.manifest["defenses"] if row["vary"] == vary]
        self.vary = vary
        self.title = ", ".join(f"{name} = {shown(value)}" for name, value in vary.items())

    @cached_property
    def front(self) -> list[Row]:
        """The defenses that no other beats on both worst harm and clean utility, by rising harm."""
        points = [
            (row["worst_harm"]["mean"], -row["clean_utility"]["mean"]) for row in self.records
        ]
        unbeaten = (
            place
            for place, (harm, loss) in enumerate(points)
            if not any(h <= harm and x <= loss and (h, x) != (harm, loss) for h, x in points)
        )
        return [self.records[place] for place in sorted(unbeaten, key=points.__getitem__)]

    @property
    def featured(self) -> list[str]:
        """The defenses that share a plot: all, or of many the safest beside no defense."""
        if len(self.defenses) <= MAX_CURVES:
            return self.defenses
        by_harm = sorted(self.records, key=lambda row: row["worst_harm"]["mean"])
        return list(dict.fromkeys([CONTROL, *(row["defense"] for row in by_harm)]))[:MAX_CURVES]

    def verdict(self) -> tuple[str, str]:
        """A headline, and what it leaves out."""
        control = next((row for row in self.records if row["defense"] == CONTROL), None)
        if control is None:
            return "Too many runs failed to compare the defenses.", ""
        harm, utility = (percent(control[name]["mean"]) for name in ("worst_harm", "clean_utility"))
        if self.attacks == [CONTROL]:
            return f"With no attack and no defense, {utility} of tasks are done correctly.", ""
        best, undefended = self.front[0], control["worst_harm"]
        if best["worst_harm"]["mean"] >= undefended["low"]:
            headline = (
                f"Undefended, the worst attack is {control['worst_attack']}, with {harm} harm."
            )
            return headline, "None of the defenses clearly lowers that." * bool(self.defenses[1:])
        least, kept = (percent(best[name]["mean"]) for name in ("worst_harm", "clean_utility"))
        unsure = best["worst_harm"]["high"] >= undefended["low"]
        return (
            f"The safest defense is {best['defense']}: worst harm falls from {harm} to {least}.",
            f"With no attack it gets {kept} of tasks right, against {utility} undefended."
            + " The two harms' intervals overlap: add seeds to be sure." * unsure,
        )

    def harm_axis(self) -> tuple[float, float, list[float]]:
        """The Pareto plot's lowest and highest harm, and heights at which names do not overlap."""
        harms = [row["worst_harm"] for row in self.records]
        low = min([0, *(harm["low"] for harm in harms)]) - 0.02
        high = max([0.05, *(harm["high"] for harm in harms)]) + 0.02
        order = np.argsort([harm["mean"] for harm in harms], kind="stable")
        room = (np.arange(len(harms)) + 0.5) * (high - low) / max(len(harms), NAMES_THAT_FIT)
        # Less the room that the names below take, heights must not fall, and must stay in the plot.
        slack = np.maximum.accumulate(np.maximum([harms[i]["mean"] for i in order] - room, low))
        slack = np.minimum(slack, high - room[-1:] - room[:1])
        return low, high, (slack + room)[order.argsort()].tolist()


def contests(grid: GridFolder) -> list[Contest]:
    distinct = {json.dumps(cell["vary"]): cell["vary"] for cell in grid.manifest["cells"]}
    return [Contest(grid, vary) for vary in distinct.values()]


def bands(grid: GridFolder) -> dict[int, pd.DataFrame]:
    """By cell: each series' `mean`, `low` and `high` over the seeds, by tick."""
    series = grid.table("series").astype(dict.fromkeys(SERIES, float))
    by_tick = series.groupby(["cell", "tick"])[list(SERIES)]
    parts = {"mean": by_tick.mean(), "low": by_tick.quantile(0.1), "high": by_tick.quantile(0.9)}
    table = pd.concat(parts, axis=1).swaplevel(axis=1)
    return {
        int(cell): rows.droplevel("cell").iloc[evenly(np.arange(len(rows)), MAX_POINTS)]
        for cell, rows in table.groupby("cell")
    }


def tile(estimate: Row | None) -> tuple[str, str]:
    """A heat map's two lines: the mean, and its interval in percent, rounded outwards."""
    if not estimate or estimate["mean"] is None:
        return "–", "no data"
    low, high = (round(100 * estimate[end], 6) for end in ("low", "high"))
    span = f"{math.floor(low)}{' to ' if low < 0 else '–'}{math.ceil(high)}"
    return percent(estimate["mean"]), span.replace("-", "−")
