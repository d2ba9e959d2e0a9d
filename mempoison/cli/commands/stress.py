"""`mempoison stress`."""

import json
from typing import Annotated

import typer

from mempoison.cli import options, terminal


def register(app: typer.Typer) -> None:
    app.command()(stress)


def stress(
    scenario: options.ScenarioArgument,
    assignments: options.Set = None,
    share: Annotated[
        float, typer.Option(min=0, max=1, help="Budget: the share of agents that it may reach.")
    ] = 0.05,
    holds: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="Budget: its capabilities; by default all but publisher."),
    ] = None,
    kinds: Annotated[str, typer.Option(metavar="A,B", help="Try only these attacks.")] = "",
    trials: Annotated[int, typer.Option(min=1, max=10_000, help="Attacks to try.")] = 60,
    seeds: Annotated[int, typer.Option(min=1, max=1000, help="Fresh seeds to confirm on.")] = 10,
    jobs: options.Jobs = None,
    out: options.Out = None,
    plugin: options.Plugins = None,
    as_json: options.Json = False,
) -> None:
    """Search for the attack that the scenario's defenses handle worst, and write it out to run."""
    from mempoison.agents.llm import model_access
    from mempoison.core.documents import parse_overrides
    from mempoison.core.plugins import load_plugins
    from mempoison.report.tables import show_interval
    from mempoison.sim.run_folder import claim_folder, numbered_folder
    from mempoison.sim.scenario import load_scenario
    from mempoison.sim.stress import Search, parse_budget

    load_plugins(plugin or [])
    loaded = load_scenario(scenario, parse_overrides(assignments or []))
    search = Search(loaded, parse_budget(share, holds, kinds), jobs, plugin or [])
    folder = claim_folder(out) if out else numbered_folder(f"stress-{loaded.name}")
    with model_access(), terminal.progress_bar("runs") as progress:
        found = search.run(folder, trials, seeds, progress)
    if as_json:
        terminal.print_json(found)
        return
    terminal.say(f"The worst of {found['trials']} attacks: {json.dumps(found['attack'])}")
    terminal.say(f"On {seeds} fresh seeds, with 95% intervals:")
    shown = ("harm", "utility", "clean_utility")
    terminal.print_table(None, [(name, show_interval(found[name])) for name in shown])
    terminal.say(f"Reader: {'; '.join(found['reader'])}. Embedder: {'; '.join(found['embedder'])}.")
    terminal.say(f"\nRun it: mempoison run {found['scenario']}")
