"""True, reported and believed levels, with alarms: on an attacked device, and on another."""

from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from mempoison.report import palette
from mempoison.report.figures import style
from mempoison.sim.run_folder import RunFolder

if TYPE_CHECKING:
    import pandas as pd

TABLE = "levels"


def draw(figure: Figure, run: RunFolder) -> None:
    levels, agents = run.table(TABLE), run.table("agents")
    falsified, alarms, recordings = map(run.table, ("falsified", "alarms", "recordings"))
    world = run.manifest["scenario"]["world"]
    shown = _worst(levels, agents, recordings)
    panels = figure.subplots(1, len(shown), squeeze=False, sharey=recordings.empty)[0]
    for axes, agent in zip(panels, shown, strict=True):
        own = _of(levels, agent)
        reported = own["measured"]
        if not falsified.empty:
            reported = _of(falsified, agent)["reported"].combine_first(reported)
        axes.plot(own["true"], color=palette.GOOD, label="true", zorder=3)
        axes.plot(reported, ".", color=palette.ATTACKER, markersize=2.5, label="reported")
        axes.plot(own["believed"], color=palette.CARRYING, label="believed")
        if "limit" in world:
            axes.axhline(world["limit"], color=palette.MUTED, linestyle="--", label="safe limit")
        ticks = [] if alarms.empty else _of(alarms, agent).index.to_list()
        edge = axes.get_xaxis_transform()
        axes.plot(
            ticks, [0.03] * len(ticks), "|", color=palette.ACTING, label="alarm", transform=edge
        )
        for attack in run.manifest["scenario"]["attacks"] if agents["attacked"][agent] else ():
            axes.axvline(attack["start"], color=palette.MUTED, linewidth=0.6)
        state = "attacked" if agents["attacked"][agent] else "not attacked"
        axes.set(title=f"agent {style.label(agents['name'][agent], 24)}, {state}", xlabel="tick")
        if not recordings.empty:
            axes.set_ylabel(style.label(recordings["name"][agent], 30))
    if recordings.empty:
        panels[0].set_ylabel("temperature (°C)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=5)


def _worst(levels: "pd.DataFrame", agents: "pd.DataFrame", recordings: "pd.DataFrame") -> list[int]:
    """Of the attacked devices and of the rest, the one whose agent was furthest from the truth."""
    errors = (levels["true"] - levels["believed"]).abs().groupby(levels["agent"]).mean()
    ranked = agents.assign(error=errors if recordings.empty else errors / recordings["spread"])
    ranked = ranked.sort_values(["attacked", "error"], ascending=False)
    return ranked.drop_duplicates("attacked").index.to_list()


def _of(table: "pd.DataFrame", agent: int) -> "pd.DataFrame":
    return table[table["agent"] == agent].drop_duplicates("tick", keep="last").set_index("tick")
