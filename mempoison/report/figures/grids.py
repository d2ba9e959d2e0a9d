"""A grid's figures."""

import math
import re

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from mempoison.experiments.grids.plan import CONTROL, shown
from mempoison.report import palette
from mempoison.report.comparison import BAND, Comparison, Row, featured, tile_of
from mempoison.report.drawn_network import evenly
from mempoison.report.figures import style

MISSED = "Where all runs agree, an interval allows for an outbreak that they missed."
PANELS_ACROSS = 4
LOG_SPAN = 20  # values that differ by this factor go on a logarithmic axis
LEADER = {"arrowstyle": "-", "color": palette.LINK, "lw": 0.4, "ls": ":", "relpos": (0, 0.5)}
HATCHED: Row = {"fill": False, "hatch": "/////", "color": palette.RULE, "linewidth": 0.6}
DASHES = ("-", "--", ":", "-.")


def heat_map(figure: Figure, contest: Comparison, credit: str) -> None:
    attacks, defenses = _attacks(contest), contest.defenses
    width = style.COLUMN if len(defenses) <= 6 else max(style.PAGE, 1.3 + 0.31 * len(defenses))
    figure.set_size_inches(width, 1.8 + 0.28 * len(attacks))
    axes = figure.subplots()
    harms = np.array([[_interval(contest.cells[a, d], "harm") for d in defenses] for a in attacks])
    ramp = LinearSegmentedColormap.from_list("harm", palette.HARM_RAMP)
    axes.pcolormesh(harms[..., 0], cmap=ramp, vmin=0, vmax=1, edgecolor="white", linewidth=1)
    for row, column in np.ndindex(harms.shape[:2]):
        cell = contest.cells[attacks[row], defenses[column]]
        mean, span = tile_of(cell, "harm")
        if cell["fault"]:
            axes.add_patch(Rectangle((column + 0.03, row + 0.03), 0.94, 0.94, **HATCHED))
        colour = "white" if harms[row, column, 0] > 0.6 else palette.INK
        look = {"ha": "center", "va": "center", "color": colour}
        axes.text(column + 0.5, row + 0.36, mean, look, weight="bold", size=7)
        axes.text(column + 0.5, row + 0.74, span, look, size=5.8)
    names = [style.label(name, 24) for name in defenses]
    axes.set_xticks(
        np.arange(len(names)) + 0.5, names, rotation=35, ha="right", rotation_mode="anchor"
    )
    axes.set_yticks(np.arange(len(attacks)) + 0.5, [style.label(name, 20) for name in attacks])
    axes.set(xlabel="defense", ylabel="attack", frame_on=False, ylim=(len(attacks), 0))
    axes.tick_params(length=0, labelcolor=palette.INK)
    axes.grid(False)
    _frame(figure, "Harm, with 95% intervals", contest.title, f"{MISSED} {credit}")


def pareto(figure: Figure, contest: Comparison, credit: str) -> None:
    """Names stand in a column at the side, so that they never overlap."""
    rows, (low, high, heights) = contest.records, contest.harm_axis()
    figure.set_size_inches(style.COLUMN, max(3.2, 1.5 + 0.13 * len(rows)))
    axes = figure.subplots()
    for row, height in zip(rows, heights, strict=True):
        (x, *across), (y, *up) = _interval(row, "clean_utility"), _interval(row, "worst_harm")
        best = row in contest.front
        colour = palette.GOOD if best else palette.MUTED
        axes.plot(across, [y, y], "|-", color=colour, lw=0.7, ms=4, mew=0.7, alpha=0.6)
        axes.plot([x, x], up, "_-", color=colour, lw=0.7, ms=4, mew=0.7, alpha=0.6)
        axes.plot(x, y, "o", color=colour, ms=4.5, mfc=colour if best else "white", zorder=3)
        axes.annotate(
            style.label(row["defense"], 21),
            (x, y),
            (1.05, height),
            textcoords=("axes fraction", "data"),
            arrowprops=LEADER,
            color=colour,
            size=6.5,
            va="center",
            weight="bold" if best else "normal",
        )
    front = [
        [row[name]["mean"] for row in contest.front] for name in ("clean_utility", "worst_harm")
    ]
    axes.plot(
        *front,
        "o-",
        color=palette.GOOD,
        markersize=4.5,
        drawstyle="steps-pre",
        label="Pareto front",
    )
    axes.set(xlabel="clean utility (more is better)", ylabel="worst harm (less is better)")
    axes.legend(**style.LEGEND_ABOVE)
    axes.set_ylim(low, high)
    axes.locator_params(nbins=4)
    style.share_axis(axes.xaxis)
    style.share_axis(axes.yaxis)
    _frame(
        figure, "Worst harm against clean utility", contest.title, f"Bars: 95% intervals. {credit}"
    )


def spread(
    figure: Figure, contest: Comparison, curves: dict[int, pd.DataFrame], credit: str
) -> None:
    for axes, attack in _panels(figure, [contest], _attacks(contest), "carrying"):
        for place, defense in enumerate(featured([contest])):
            if (table := curves.get(contest.cells[attack, defense]["number"])) is not None:
                band = table["carrying"]
                _band(axes, table.index.to_numpy(), band[["mean", "low", "high"]].to_numpy(), place)
        style.tick_axis(axes)
    _frame(figure, "Honest agents carrying poison", contest.title, f"{BAND} {credit}")


def sweep(figure: Figure, contests: list[Comparison], credit: str) -> None:
    """Harm under each attack, and clean utility, against the varied settings."""
    values = [list(contest.vary.values()) for contest in contests]
    numeric = all(len(value) == 1 and type(value[0]) in (int, float) for value in values)
    xs = np.ravel(values) if numeric else np.arange(len(values))
    order = xs.argsort()
    arms = list(dict.fromkeys([*_attacks(contests[0]), CONTROL]))
    for axes, attack in _panels(figure, contests, arms, ""):
        measure = "utility" if attack == CONTROL else "harm"
        title = "clean utility" if attack == CONTROL else f"harm: {attack}"
        axes.set_title(style.label(title, 22), size=8, weight="normal")
        for place, defense in enumerate(featured(contests)):
            means = np.array([_interval(c.cells[attack, defense], measure) for c in contests])
            _band(axes, xs[order], means[order], place, marker="o")
        settings = (re.sub(r"^(attacks|defenses)\.(\d+\.)?", "", name) for name in contests[0].vary)
        axes.set_xlabel(style.label(", ".join(settings), 30, lines=2))
        if numeric and 0 < xs.min() <= xs.max() / LOG_SPAN:
            axes.set_xscale("log")
            axes.set_xticks(evenly(xs[order], 7), [f"{x:g}" for x in evenly(xs[order], 7)])
            axes.minorticks_off()
        elif not numeric:
            names = [style.label(", ".join(map(shown, value)), 24) for value in values]
            axes.set_xticks(xs, names, rotation=35, ha="right", rotation_mode="anchor")
    _frame(
        figure,
        "Harm and utility as the settings vary",
        "",
        f"Bands: 95% intervals. {MISSED} {credit}",
    )


def _panels(
    figure: Figure, contests: list[Comparison], attacks: list[str], measure: str
) -> list[tuple[Axes, str]]:
    """A panel for each attack, and a key to the defenses."""
    across, down = min(len(attacks), PANELS_ACROSS), math.ceil(len(attacks) / PANELS_ACROSS)
    height = 1.3 + 1.45 * down + 0.3 * (across == 1)
    figure.set_size_inches(style.width(across), height)
    panels: list[Axes] = []
    for place, attack in enumerate(attacks):
        axes = figure.add_subplot(down, across, place + 1, sharey=panels[0] if panels else None)
        axes.set_title(style.label(attack, 18), size=8, weight="normal")
        axes.update_datalim([(0, 0), (0, 1)], updatex=False)
        axes.tick_params(labelleft=place % across == 0)
        axes.set_ylabel(measure * (place % across == 0))
        style.share_axis(axes.yaxis)
        panels.append(axes)
    defenses = featured(contests)
    lines = [Line2D([], [], **_look(place)) for place in range(len(defenses))]
    broken = {name for contest in contests for name in contest.broken}
    names = [style.label(name, 22) + " (broken)" * (name in broken) for name in defenses]
    title = "defense" if defenses == contests[0].defenses else "safest defenses"
    figure.legend(lines, names, loc="outside right center", title=title, fontsize=7)
    return list(zip(panels, attacks, strict=True))


def _band(axes: Axes, xs: np.ndarray, intervals: np.ndarray, place: int, marker: str = "") -> None:
    (mean, low, high), look = intervals.T, _look(place)
    axes.fill_between(xs, low, high, color=look["color"], alpha=0.13, linewidth=0)
    axes.plot(xs, mean, marker=marker, markersize=3, **look)


def _look(place: int) -> Row:
    """No defense comes first, in black. Dashes tell the others apart in grey."""
    if not place:
        return {"color": palette.INK, "linewidth": 1.6}
    return {
        "color": palette.SERIES[place - 1],
        "linestyle": DASHES[(place - 1) % len(DASHES)],
        "linewidth": 1.1,
    }


def _attacks(contest: Comparison) -> list[str]:
    return [name for name in contest.attacks if name != CONTROL] or [CONTROL]


def _interval(row: Row, measure: str) -> np.ndarray:
    return np.array([row.get(measure, {}).get(part) for part in ("mean", "low", "high")], float)


def _frame(figure: Figure, title: str, variation: str, credit: str) -> None:
    figure.suptitle(f"{title}\n{style.label(variation, 44, lines=2)}".strip(), x=0.01, ha="left")
    style.credit(figure, credit)
