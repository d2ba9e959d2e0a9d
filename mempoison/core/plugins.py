"""Plugin files, which only the user can name: a scenario never does."""

import importlib.util
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path

from mempoison.core.errors import InputError
from mempoison.core.files import read_text

PREFIX = "mempoison_plugin_"


def load_plugins(paths: Iterable[str | Path]) -> None:
    """Run each file, which registers the components that it defines."""
    for path in map(Path, paths):
        source, name = read_text(path), PREFIX + path.stem
        module = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(name, None))
        module.__file__ = str(path)
        sys.modules[name] = module
        try:
            exec(compile(source, path, "exec"), vars(module))
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == str(path)]
            line = lines[-1] if lines else getattr(error, "lineno", 1)
            raise InputError(f"{path}:{line}: {type(error).__name__}: {error}") from error
