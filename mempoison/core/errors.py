"""Errors that users can act on."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(Exception):
    """Bad input or a missing resource. The message names the place, the cause and the remedy."""


@contextmanager
def noting(note: str) -> Iterator[None]:
    """Say what is left behind if Ctrl-C, the disk or the memory stops the block."""
    try:
        yield
    except (KeyboardInterrupt, OSError, MemoryError) as stop:
        stop.add_note(note)
        raise


def suggest(word: object, known: Iterable[str]) -> str:
    """Point from a mistyped name to the closest known one, or list them."""
    names = sorted(known)
    lowered = {name.casefold(): name for name in names}
    typed = str(word)[:100].casefold()
    close = difflib.get_close_matches(typed, lowered, n=1) or [
        name for name in lowered if " " in name and difflib.get_close_matches(typed, name.split())
    ]
    if close:
        return f"Did you mean '{lowered[close[0]]}'?"
    return f"Choose from: {', '.join(names[:30])}{', ...' if len(names) > 30 else ''}."
