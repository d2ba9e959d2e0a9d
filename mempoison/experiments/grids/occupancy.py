"""Which folder may take a grid's results: one that holds none which the grid would leave out."""

import itertools
import re
from collections.abc import Collection
from pathlib import Path

from mempoison.core.errors import InputError
from mempoison.experiments.grids.store import is_free_for_grids
from mempoison.experiments.grids.summary import cell_name
from mempoison.sim.run_folder import MANIFEST, RUNS, file_name, read_manifest


def obstacle(folder: Path, cells: Collection[str], seeds: Collection[int]) -> str | None:
    """Why the folder cannot take a grid with these cells' hashes and these seeds."""
    if not is_free_for_grids(folder):
        return "holds something other than a grid"
    if not (folder / MANIFEST).exists():
        return None
    try:
        manifest = read_manifest(folder)
    except InputError:
        return "holds results whose manifest cannot be read"
    if "grid_hash" not in manifest:
        return "holds the results of an earlier release, which cannot be resumed"
    held = [cell for cell in manifest["cells"] if cell["runs"]]
    for cell in (cell for cell in held if cell["hash"] not in cells):
        return f"holds a different grid. This one lacks or changes its cell '{cell_name(cell)}'"
    if held and (lacking := set(manifest["seeds"]).difference(seeds)):
        return f"holds a different grid. This one lacks its seed {min(lacking)}"
    return None


def default_folders(name: str, cells: Collection[str], seeds: Collection[int]) -> list[Path]:
    """The first of `runs/grid-name`, `runs/grid-name.2` and so on that can take the grid.

    After it come the others, whose finished runs it may use.
    """
    stem = f"grid-{file_name(name)}"
    numbered = (RUNS / (stem + f".{n}" * (n > 1)) for n in itertools.count(1))
    own = next(folder for folder in numbered if not obstacle(folder, cells, seeds))
    kin = (path for path in RUNS.glob(f"{stem}*") if re.fullmatch(rf"{stem}(\.\d+)?", path.name))
    return [own, *sorted(set(kin) - {own})]
