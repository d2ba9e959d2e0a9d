"""Refusing, as it is defined, a component that would run without doing what its author meant."""

import difflib
import inspect
from collections.abc import Collection


def defined(component: type, family: type, hooks: Collection[str]) -> list[str]:
    """The hooks that the component, or a class that it builds on, fills in."""
    return [hook for hook in hooks if getattr(component, hook) is not getattr(family, hook)]


def check_methods(component: type, family: type, hooks: Collection[str]) -> None:
    """Raise TypeError for a method that looks like a hook, and that nothing would ever call."""
    if "__init__" in vars(component):
        raise TypeError(f"{component.__name__} defines `__init__`. Create its state in `setup`.")
    methods = dict(inspect.getmembers_static(component, inspect.isfunction))
    used = {name for method in methods.values() for name in _names(method.__code__)}
    for name in sorted(methods.keys() & vars(component).keys() - used - set(dir(family))):
        for meant in difflib.get_close_matches(name, [*hooks, "setup"], n=1, cutoff=0.8):
            if meant not in vars(component) and not name.startswith("_"):
                raise TypeError(f"`{name}` is not a hook. Did you mean `{meant}`?")


def _names(code: object) -> list[str]:
    """The attributes and globals that the code refers to."""
    if not inspect.iscode(code):
        return []
    return [*code.co_names, *(name for inner in code.co_consts for name in _names(inner))]
