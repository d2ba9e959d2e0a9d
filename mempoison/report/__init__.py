"""Pages and figures, made from results folders alone. matplotlib is imported on first use."""

from pathlib import Path

from mempoison.core.files import write_atomically
from mempoison.sim.grids.folder import GridFolder
from mempoison.sim.run_folder import RunFolder, read_manifest

PAGE = "report.html"


def report(
    folder: str | Path,
    beside: str | Path | None = None,
    *,
    out: str | Path | None = None,
    figures: bool = False,
    bare: bool = False,
) -> Path:
    """Build the page for a run's or a grid's folder, or for two runs, and return its path."""
    figures = figures or bare
    destination = None if out is None else Path(out)
    if beside is None and read_manifest(Path(folder)).get("kind") == GridFolder.kind:
        return report_grid(GridFolder(folder), out=destination, figures=figures, bare=bare)
    first, second = RunFolder(folder), None if beside is None else RunFolder(beside)
    return report_run(first, second, out=destination, figures=figures, bare=bare)


def report_run(
    run: RunFolder,
    beside: RunFolder | None = None,
    *,
    out: Path | None = None,
    figures: bool = False,
    bare: bool = False,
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

        save(drawings, folder / "figures", bare=bare)
        write_atomically(folder / "figures" / "spread.gif", animate(story))
    return folder / PAGE


def report_grid(
    grid: GridFolder, *, out: Path | None = None, figures: bool = False, bare: bool = False
) -> Path:
    """Write a grid's page, by default into its folder, and return it."""
    from mempoison.report.grid_page import grid_page

    folder = out or grid.folder
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(folder / PAGE, grid_page(grid))
    if figures:
        from mempoison.report.figures import gallery, save

        save(gallery.of_grid(grid), folder / "figures", bare=bare)
    return folder / PAGE
