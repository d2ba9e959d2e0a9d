"""Pages and figures, made from results folders alone. matplotlib is imported on first use."""

from pathlib import Path

from mempoison.core.files import write_atomically
from mempoison.sim.run_folder import RunFolder

PAGE = "report.html"


def report_run(
    run: RunFolder,
    beside: RunFolder | None = None,
    *,
    out: Path | None = None,
    figures: bool = False,
) -> Path:
    """Write the viewer and spread.png for a run, or for two side by side, and return the page.

    They go to `out`, by default the run's folder, or `compare` in the second run's. `figures`
    adds every figure as PNG, SVG and PDF, and the animation, in a folder of that name.
    """
    from mempoison.report.figures import gallery, save
    from mempoison.report.run_page import run_page
    from mempoison.report.story import Story

    story = Story([run, beside] if beside else [run])
    folder = out or (beside.folder / "compare" if beside else run.folder)
    drawings = gallery.of_story(story)
    save({"spread": drawings["spread"]}, folder, ["png"])
    write_atomically(folder / PAGE, run_page(story))
    if figures:
        from mempoison.report.figures.animation import animate

        save(drawings, folder / "figures")
        write_atomically(folder / "figures" / "spread.gif", animate(story))
    return folder / PAGE
