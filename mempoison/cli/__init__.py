"""The `mempoison` command. Each module in `commands` registers its own part."""

import importlib
import io
import pkgutil
import sys

import typer

from mempoison.cli import commands
from mempoison.cli.terminal import printable
from mempoison.core.errors import InputError
from mempoison.core.plugins import blaming_plugins

INTERRUPTED = 130  # typer's exit status after Ctrl-C


def build_app() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    @app.callback()
    def describe() -> None:
        """How far do poisoned memories spread among agents, and which defenses stop them?"""

    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # names that the terminal's encoding lacks
    try:
        with blaming_plugins():
            build_app()(arguments, prog_name="mempoison")
    except SystemExit as stop:
        if stop.code == INTERRUPTED:
            print("Interrupted. Finished results are kept.", file=sys.stderr)
        raise
    except InputError as error:
        print(printable(f"error: {error}"), file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"error: {place}{error.strerror or error}", file=sys.stderr)
        sys.exit(1)
