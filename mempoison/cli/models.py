"""The flags and output of commands that may call a model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from mempoison.cli import terminal

if TYPE_CHECKING:
    from mempoison.agents.llm.ledger import Ledger

_PANEL = "Real models"

Replay = Annotated[
    bool,
    typer.Option("--replay", rich_help_panel=_PANEL, help="Use cached replies; fail on a miss."),
]
DryRun = Annotated[
    bool,
    typer.Option("--dry-run", rich_help_panel=_PANEL, help="Only estimate calls and tokens."),
]
MaxCalls = Annotated[
    int | None,
    typer.Option(min=0, rich_help_panel=_PANEL, help="Stop after this many calls; 2,000."),
]
Concurrency = Annotated[
    int | None,
    typer.Option(min=1, max=512, rich_help_panel=_PANEL, help="Calls at once in a process; 32."),
]


@contextmanager
def access(
    replay: bool, dry_run: bool, max_calls: int | None, concurrency: int | None
) -> Iterator["Ledger"]:
    """The flags, for all processes started inside. One left out leaves its variable in force."""
    from mempoison.agents.llm import model_access

    with model_access(
        replay=replay or None, dry_run=dry_run, max_calls=max_calls, concurrency=concurrency
    ) as ledger:
        yield ledger
        if (used := ledger.usage()).calls + used.reused and not dry_run:
            tokens = used.prompt_tokens + used.reply_tokens
            note = f"Model calls: {used.calls:,} ({tokens:,} tokens); {used.reused:,} more reused."
            typer.echo(note, err=True)


def print_estimate(ledger: "Ledger", as_json: bool) -> None:
    """The result of a dry run."""
    from mempoison.agents.llm import Access

    usage, budget = ledger.usage(), Access.current().max_calls
    if as_json:
        terminal.print_json({"dry_run": True, **asdict(usage), "max_calls": budget})
        return
    terminal.say(
        f"About {usage.calls:,} model calls, with {usage.prompt_tokens:,} prompt tokens and up to "
        f"{usage.reply_tokens:,} reply tokens. {usage.reused:,} more prompts are cached or repeats."
    )
    if usage.calls > budget:
        terminal.say(f"The budget is {budget:,} calls. Raise it with --max-calls.")
