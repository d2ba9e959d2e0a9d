"""matplotlib figures.

A module here that sets `TABLE` adds a figure to each run that logged that table. Its
`draw(figure, run)` fills a blank figure, and its docstring is the caption.
"""

import importlib
import io
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from mempoison.core.files import write_atomically
from mempoison.report.figures.style import new_figure
from mempoison.sim.run_folder import RunFolder

Drawing = Callable[[Figure], None]

# Without dates, the same results give the same files.
FORMATS: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}


class Extra(NamedTuple):
    caption: str
    drawing: Drawing


def extras(run: RunFolder) -> dict[str, Extra]:
    """The figures that this run's tables call for, by name."""
    found = {}
    for name in (module.name for module in pkgutil.iter_modules(__path__)):
        module = importlib.import_module(f"{__name__}.{name}")
        if getattr(module, "TABLE", None) in run.manifest["tables"]:
            found[name] = Extra(module.__doc__ or "", partial(module.draw, run=run))
    return found


def render(drawing: Drawing, formats: Iterable[str] = ("png",)) -> dict[str, bytes]:
    files = {suffix: io.BytesIO() for suffix in formats}
    with new_figure() as figure:
        drawing(figure)
        for suffix, file in files.items():
            figure.savefig(file, format=suffix, metadata=FORMATS[suffix])
    return {suffix: file.getvalue() for suffix, file in files.items()}


def save(
    drawings: Mapping[str, Drawing],
    folder: Path,
    formats: Iterable[str] = FORMATS,
    bare: bool = False,
) -> None:
    """`bare` moves each figure's heading and small print into a text file, for its caption."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, drawing in drawings.items():
        draw = partial(_draw_bare, drawing, folder / f"{name}.txt") if bare else drawing
        for suffix, data in render(draw, formats).items():
            write_atomically(folder / f"{name}.{suffix}", data)


def _draw_bare(drawing: Drawing, caption: Path, figure: Figure) -> None:
    drawing(figure)
    parts = (" ".join(text.split()) for text in (figure.get_suptitle(), figure.get_supxlabel()))
    write_atomically(caption, ". ".join(filter(None, parts)) + "\n")
    for text in (figure.suptitle(""), figure.supxlabel("")):
        text.set_in_layout(False)
