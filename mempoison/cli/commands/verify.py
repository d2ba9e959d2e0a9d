"""`mempoison verify`."""

from pathlib import Path
from typing import Annotated

import typer

from mempoison.cli import options, terminal


def register(app: typer.Typer) -> None:
    app.command()(verify)


def verify(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run made with `hash_chain`.")],
    keys: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Accept only the public keys listed here.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Check a run's signed memory logs from public keys alone. Exits with 1 if any fails."""
    from mempoison.defenses.hash_chain.verification import verify_logs
    from mempoison.sim.run_folder import RunFolder

    result = verify_logs(run := RunFolder(folder), keys)
    if as_json:
        terminal.print_json({"valid": not result.faulty, **result._asdict()})
    elif result.faulty:
        terminal.say(f"{len(result.faulty)} logs do not verify: {', '.join(result.faulty):.500}")
    else:
        terminal.say(f"All {len(result.keys):,} logs verify, with {result.records:,} records.")
        if alarms := run.metrics.get("chain_alarms"):
            terminal.say(f"During the run, audits against them found {alarms:,} altered stores.")
        if result.simulated:
            terminal.say("Their keys are simulated: anyone who knows the seed can sign with them.")
    raise typer.Exit(bool(result.faulty))
