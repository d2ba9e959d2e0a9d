"""Figures and pages, made from results folders alone."""

from pathlib import Path

from mempoison.sim.run_folder import RunFolder


def report_run(run: RunFolder) -> Path:
    """Draw the spread into the run's folder."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 3.5), layout="constrained")
    axes = figure.subplots()
    for name in ("carrying", "harm", "utility"):
        axes.plot(run.series[name], label=name)
    axes.set(xlabel="tick", ylabel="share")
    axes.legend()
    figure.savefig(path := run.folder / "spread.png", dpi=150)
    return path
