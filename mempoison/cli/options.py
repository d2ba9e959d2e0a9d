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
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
