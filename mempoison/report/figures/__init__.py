"""matplotlib figures.

A module here that sets `TABLE` adds a figure to each run that logged that table. Its
`draw(figure, run)` fills a blank figure, and its docstring is the caption.
"""

import importlib
import io
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import NamedTuple

from matplotlib.figure import Figure

from mempoison.report.figures.style import make_room, new_figure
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
        make_room(figure)
        for suffix, file in files.items():
            figure.savefig(file, format=suffix, metadata=FORMATS[suffix])
    return {suffix: file.getvalue() for suffix, file in files.items()}


def export(drawings: Mapping[str, Drawing], bare: bool = False) -> dict[str, bytes]:
    """Each figure in every format, by path.

    `bare` moves its heading and small print into a text file, for its caption.
    """
    files: dict[str, bytes] = {}
    for name, drawing in drawings.items():
        caption = io.BytesIO()
        made = render(partial(_draw_bare, drawing, caption) if bare else drawing, FORMATS)
        made |= {"txt": caption.getvalue()} if bare else {}
        files |= {f"figures/{name}.{suffix}": data for suffix, data in made.items()}
    return files


def _draw_bare(drawing: Drawing, caption: io.BytesIO, figure: Figure) -> None:
    drawing(figure)
    parts = (" ".join(text.split()) for text in (figure.get_suptitle(), figure.get_supxlabel()))
    caption.write((". ".join(filter(None, parts)) + "\n").encode())
    for text in (figure.suptitle(""), figure.supxlabel("")):
        text.set_in_layout(False)
