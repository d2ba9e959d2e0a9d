"""Plugin files, which only the user can name: a scenario never does."""

import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from mempoison.core.errors import InputError
from mempoison.core.files import read_text

PREFIX = "mempoison_plugin_"  # of their modules' names


def load_plugins(paths: Iterable[str | Path]) -> None:
    """Run each file, which registers the components that it defines."""
    for path in map(Path, paths):
        source, name = read_text(path), PREFIX + path.stem
        module = ModuleType(name)
        module.__file__ = str(path)
        sys.modules[name] = module
        try:
            code = compile(source, path, "exec")
        except SyntaxError as error:
            raise InputError(f"{path}:{error.lineno}: SyntaxError: {error.msg}") from error
        with blaming_plugins():
            exec(code, vars(module))


@contextmanager
def blaming_plugins() -> Iterator[None]:
    """Report an exception that came through a plugin file as bad input, at its last line there."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        if not _places(error):
            raise
        raise InputError(describe_failure(error)) from error


def describe_failure(error: BaseException) -> str:
    """The cause, after the last line of a plugin file that it came through, if any."""
    return ": ".join([*_places(error)[-1:], _cause(error)])


def _places(error: BaseException) -> list[str]:
    return [
        f"{frame.f_code.co_filename}:{line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").startswith(PREFIX)
    ]


def _cause(error: BaseException) -> str:
    if getattr(error, "code", None) == "model-field-missing-annotation":  # pydantic's
        return (
            "an attribute of this class has no type. Write a setting as `limit: int = 5`, and "
            "create state in `setup`."
        )
    return f"{type(error).__name__}: {error}"
