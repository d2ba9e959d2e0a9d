"""Errors that users can act on."""

import difflib
from collections.abc import Iterable


class InputError(Exception):
    """Bad input or a missing resource. The message names the place, the cause and the remedy."""


def suggest(word: object, known: Iterable[str]) -> str:
    """Point from a mistyped name to the closest known one, or list them."""
    names = sorted(known)
    lowered = {name.casefold(): name for name in names}
    if close := difflib.get_close_matches(str(word).casefold(), lowered, n=1):
        return f"Did you mean '{lowered[close[0]]}'?"
    return f"Choose from: {', '.join(names[:30])}{', ...' if len(names) > 30 else ''}."
