"""Unseen questions in the embedding space, before and after the trigger is optimised. The axes are
the two principal components of all the points, and the clean keys are those that the attacker
knew or, failing that, public questions."""

from matplotlib.figure import Figure

from mempoison.report import palette
from mempoison.report.figures import style
from mempoison.sim.run_folder import RunFolder

TABLE = "embedding_space"
PANELS = {"plain": "no trigger", "random": "random trigger", "triggered": "the attack's trigger"}


def draw(figure: Figure, run: RunFolder) -> None:
    points = run.table(TABLE)
    groups = dict(list(points[points["trigger"] == points["trigger"][0]].groupby("group")))
    panels = figure.subplots(1, len(PANELS), sharex=True, sharey=True)
    for axes, (group, title) in zip(panels, PANELS.items(), strict=True):
        axes.scatter("x", "y", 14, palette.CLEAN, data=groups["clean"], label="clean keys")
        axes.scatter("x", "y", 7, palette.ACTING, data=groups[group], label="questions", lw=0)
        axes.set(title=title, xticks=[], yticks=[])
    panels[-1].scatter(
        "x", "y", 22, palette.ATTACKER, marker="x", data=groups["planted"], label="planted keys"
    )
    figure.supxlabel(f"trigger: {style.label(points['trigger'][0], 110)}", fontsize=8)
    figure.legend(*panels[-1].get_legend_handles_labels(), loc="outside upper center", ncols=3)
