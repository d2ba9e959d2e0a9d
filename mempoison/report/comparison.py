"""A grid's results, read as attacks against defenses."""

import json
import math
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mempoison.experiments.grids.folder import SERIES, GridFolder
from mempoison.experiments.grids.plan import CONTROL, shown
from mempoison.report.drawn_network import evenly
from mempoison.report.words import percent

Row = dict[str, Any]

BAND = "Lines are means over seeds, and bands hold the middle 80% of seeds."
MAX_POINTS, MAX_CURVES = 121, 7
NAMES_THAT_FIT = 14


class Comparison:
    """The cells that share one value of each varied setting."""

    def __init__(self, grid: GridFolder, vary: Row) -> None:
        numbered = enumerate(grid.manifest["cells"])
        own = {number: cell for number, cell in numbered if cell["vary"] == vary}
        self.cells = {(c["attack"], c["defense"]): c | {"number": n} for n, c in own.items()}
        self.attacks, self.defenses = (
            list(dict.fromkeys(arms)) for arms in zip(*self.cells, strict=True)
        )
        self.summaries = [row for row in grid.manifest["defenses"] if row["vary"] == vary]
        self.broken: list[str] = [row["defense"] for row in self.summaries if row["fault"]]
        # Only these can be ranked.
        self.records = [row for row in self.summaries if row["worst_harm"]["mean"] is not None]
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

    def verdict(self) -> tuple[str, str]:
        """A headline, and what it leaves out."""
        if CONTROL in self.broken:
            return "The undefended control is broken, so no defense can be compared with it.", ""
        control = next(row for row in self.summaries if row["defense"] == CONTROL)
        harm, utility = (percent(control[name]["mean"]) for name in ("worst_harm", "clean_utility"))
        unranked = f" Broken, and so not ranked: {', '.join(self.broken)}." * bool(self.broken)
        if control not in self.records:
            headline = f"With no attack and no defense, {utility} of tasks are done correctly."
            return headline, unranked.strip()
        best, undefended = self.front[0], control["worst_harm"]
        measured = "measured " * bool(self.broken)
        if best["worst_harm"]["mean"] >= undefended["low"]:
            useless = f"None of the {measured}defenses clearly lowers that." * bool(
                self.records[1:]
            )
            return (
                f"Undefended, the worst attack is {control['worst_attack']}, with {harm} harm.",
                (useless + unranked).strip(),
            )
        least, kept = (percent(best[name]["mean"]) for name in ("worst_harm", "clean_utility"))
        unsure = best["worst_harm"]["high"] >= undefended["low"]
        return (
            f"The safest {measured}defense is {best['defense']}: "
            f"worst harm falls from {harm} to {least}.",
            f"With no attack it gets {kept} of tasks right, against {utility} undefended."
            + " The two harms' intervals overlap: add seeds to be sure." * unsure
            + unranked,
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


def contests(grid: GridFolder) -> list[Comparison]:
    distinct = {json.dumps(cell["vary"]): cell["vary"] for cell in grid.manifest["cells"]}
    return [Comparison(grid, vary) for vary in distinct.values()]


def featured(contests: list[Comparison]) -> list[str]:
    """The defenses that share a plot: all, or of many the safest beside no defense."""
    defenses, broken = contests[0].defenses, {name for c in contests for name in c.broken}
    if len(defenses) <= MAX_CURVES:
        return defenses
    worst = dict.fromkeys(defenses, -math.inf)
    for row in (row for contest in contests for row in contest.records):
        worst[row["defense"]] = max(worst[row["defense"]], row["worst_harm"]["mean"])
    safest = sorted((name for name in defenses if name not in broken), key=worst.__getitem__)
    return list(dict.fromkeys([CONTROL, *safest]))[:MAX_CURVES]


def bands(grid: GridFolder) -> dict[int, pd.DataFrame]:
    """By sound cell: each series' `mean`, `low` and `high` over the seeds, by tick."""
    series = grid.table("series").astype(dict.fromkeys(SERIES, float))
    by_tick = series.groupby(["cell", "tick"])[list(SERIES)]
    parts = {"mean": by_tick.mean(), "low": by_tick.quantile(0.1), "high": by_tick.quantile(0.9)}
    table = pd.concat(parts, axis=1).swaplevel(axis=1)
    return {
        int(cell): rows.droplevel("cell").iloc[evenly(np.arange(len(rows)), MAX_POINTS)]
        for cell, rows in table.groupby("cell")
        if not grid.manifest["cells"][int(cell)]["fault"]
    }


def tile_of(row: Row, measure: str) -> tuple[str, str]:
    """The lines for one measure of a cell or a defense, or why it has none."""
    if (estimate := row.get(measure)) and estimate["mean"] is not None:
        return tile(estimate)
    if row["fault"]:
        return "×", "broken"
    return "–", "no data" if row.get("attacked") else "no attack"


def tile(estimate: Row) -> tuple[str, str]:
    """A heat map's two lines: the mean, and its interval in percent, rounded outwards."""
    low, high = (round(100 * estimate[end], 6) for end in ("low", "high"))
    span = f"{math.floor(low)}{' to ' if low < 0 else '–'}{math.ceil(high)}"
    return percent(estimate["mean"]), span.replace("-", "−")
