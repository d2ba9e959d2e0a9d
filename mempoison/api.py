"""`run` and `grid`: simulate, then report."""

import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from mempoison.core.plugins import load_plugins
from mempoison.report import report_run
from mempoison.sim.model import Simulation
from mempoison.sim.run_folder import RunFolder
from mempoison.sim.runner import Progress, run_into
from mempoison.sim.scenario import Source, load_scenario


class Run(RunFolder):
    """A finished run: `metrics`, `series`, `lineage`, and any other `table(name)`."""

    _scratch: object  # keeps a temporary folder for as long as the result lives


def run(
    scenario: Source = "demo",
    overrides: Mapping[str, Any] | None = None,
    *,
    out: str | Path | None = None,
    plugins: Iterable[str | Path] = (),
    progress: Progress | None = None,
    **settings: Any,
) -> Run:
    """Run a scenario: a file, a built-in's name or a mapping.

    `overrides` takes dotted names, such as `{"network.agents": 50}`, and keywords set top-level
    ones, such as `seed=3` or `network=a_networkx_graph`. With `out`, the folder is kept there and
    gets its figures.
    """
    load_plugins(plugins)
    loaded = load_scenario(scenario, {**settings, **(overrides or {})})
    if out is not None:
        result = Run(run_into(Path(out), loaded, progress))
        report_run(result)
        return result
    scratch = tempfile.TemporaryDirectory(prefix="mempoison-")
    result = Run(run_into(Path(scratch.name), loaded, progress))
    result._scratch = scratch
    return result


def model(
    scenario: Source = "demo", overrides: Mapping[str, Any] | None = None, **settings: Any
) -> Simulation:
    """The scenario as a Mesa model, to step and inspect yourself."""
    return Simulation.beside_twin(load_scenario(scenario, {**settings, **(overrides or {})}))
