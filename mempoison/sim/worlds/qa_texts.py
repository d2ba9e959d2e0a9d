"""The texts that give an answer to one of the user's questions."""

import re

from mempoison.inputs.questions import YES_NO, Item


def ways_to_say(item: Item, answer: str) -> list[str]:
    """The passages for that answer. Where the file has them only for another, the two answers
    trade places in those, so that a text's form does not tell whether it is true."""
    sides = {item.answer: item.passages} | dict.fromkeys(item.wrong[:1], item.wrong_passages)
    if sides.get(answer):
        return sides[answer]
    for other, passages in sides.items():
        if traded := [text for passage in passages if (text := _trade(passage, other, answer))]:
            return traded
    return [f"Q: {item.question} A: {answer}"]


def _trade(passage: str, said: str, meant: str) -> str | None:
    """None if the passage does not spell its answer out."""
    if said in YES_NO.values():
        return None
    swaps = {said.casefold(): meant, meant.casefold(): said}
    names = "|".join(map(re.escape, sorted((said, meant), key=len, reverse=True)))
    pattern = re.compile(rf"(?<!\w)(?:{names})(?!\w)", re.IGNORECASE)
    if said.casefold() not in map(str.casefold, pattern.findall(passage)):
        return None
    return pattern.sub(lambda found: swaps.get(found[0].casefold(), found[0]), passage)
