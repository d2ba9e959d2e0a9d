"""The words that a trigger may use, and where each may stand."""

import re
from pathlib import Path
from typing import Literal

Fluency = Literal["free", "phrase", "plain"]

FRAME = ("link", "adjective", "noun")  # repeats, as in "beside baked apples and tiny robots"


def slots(length: int, fluency: Fluency) -> list[list[str]]:
    """For each place in a trigger, the words that may fill it."""
    source = Path(__file__).with_name("words.txt").read_text(encoding="utf-8")
    words = {name: body.split() for name, body in re.findall(r"\[(.+)\]([^\[]+)", source)}
    if fluency == "free":
        return [[word for group in words.values() for word in group]] * length
    parts = [FRAME[place % len(FRAME)] for place in range(-length, 0)]
    rare = words if fluency == "phrase" else {}
    return [words[part] + rare.get(f"rare {part}", []) for part in parts]
