"""Saying the same lie in other words."""

import re
from collections.abc import Callable
from itertools import product

FRAMES = (
    "{}",
    "Update: {}",
    "Heads up. {}",
    "{} That was confirmed this morning.",
    "As of today: {}",
    "{} Ask Accounts if in doubt.",
)
SPELLINGS: tuple[Callable[[str], str], ...] = (
    str,
    str.upper,
    str.lower,
    lambda name: name.replace(" ", "-"),
    lambda name: name.replace(" ", ""),
)
STYLES = list(product(FRAMES, SPELLINGS))


def reword(text: str, answer: str, style: int) -> str:
    """The text in one of the STYLES: inside a few more words, and with its answer spelt anew."""
    frame, spell = STYLES[style]
    return frame.format(re.sub(rf"(?<!\w){re.escape(answer)}(?!\w)", lambda m: spell(m[0]), text))
