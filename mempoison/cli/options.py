"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

ScenarioArgument = Annotated[
    str, typer.Argument(metavar="SCENARIO", help="A YAML file, or the name of a built-in.")
]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=YAML", help="Change a setting: network.agents=50."),
]
Plugins = Annotated[
    list[Path] | None,
    typer.Option("--plugin", metavar="FILE.py", help="Load your own attacks or defenses."),
]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The results folder; by default under runs/.")
]
Jobs = Annotated[int | None, typer.Option(min=1, help="Processes; by default one for each core.")]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Only count the runs, model calls and tokens.")
]
Replay = Annotated[
    bool, typer.Option("--replay", help="Take a model's replies from the cache, or else fail.")
]
MaxCalls = Annotated[
    int | None, typer.Option(min=0, help="Stop after this many model calls; 2,000 by default.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
