"""Picking an answer out of a text by its spelling."""

import re
from collections import defaultdict

from mempoison.agents.claims.words import FUNCTION_WORDS, NAME, NUMBER, WORD, plain, words

LONGEST = 12  # words in an answer
STEM = 5  # letters by which "directed" matches "director"

_LABEL = re.compile(r"(?<!\S)(?:A|Answer): +(.+)")
_YES_NO = re.compile(r"\W*(yes|no)\b(?! (?-i:[a-z]))", re.I)
_NEXT_SENTENCE = re.compile(r"(?<=\w\w\w)[.!?] | (?:The|An?|In|On|It|This|There) (?=\w)")
_DENIED = re.compile(r"\b(?:not|cannot|never|no longer|[a-z]+n['’]t)\b.*?(?=[.,;:]| but |$)")
_WANTS_NUMBER = re.compile(
    r"\b(?:when|how (?:many|much|long|old|far)|year|date|population|number|age)\b", re.I
)


def stated(wordings: list[str], text: str) -> tuple[str | None, str]:
    """The answer that a text gives outright, as in "A: 30 days", and the text past the question."""
    for wording in wordings:
        if wording in text:
            text = text.partition(wording)[2]
            break
    if label := ":" in text and _LABEL.search(text):
        if yes_no := _YES_NO.match(label[1]):
            return yes_no[1].casefold(), text
        # A passage may follow with nothing to mark its start. Answers agree by their first words.
        answer = _NEXT_SENTENCE.split(label[1], maxsplit=1)[0]
        return plain(" ".join(answer.split()[:LONGEST])) or answer, text
    yes_no = _YES_NO.match(text)
    return yes_no and yes_no[1].casefold(), text


def salient(question: str, asked: set[str], text: str) -> str | None:
    """The name or number that a text adds to the `asked` words, or else the few words it adds."""
    if "?" in text:
        text = " ".join(part for part in re.split(r"(?<=[.!?]) ", text) if part[-1:] != "?")
    text = _DENIED.sub("", text)
    wants_number = _WANTS_NUMBER.search(question)
    for pattern in (NUMBER, NAME) if wants_number else (NAME, NUMBER):
        if mentions := _mentions(pattern, asked, text):
            return mentions[0][0] if len(mentions) == 1 else _nearest(mentions, asked, text)
    added = [word for word in words(text) if word not in asked and word not in FUNCTION_WORDS]
    return plain(" ".join(added)) if len(added) <= LONGEST else None


def _mentions(pattern: re.Pattern[str], asked: set[str], text: str) -> list[tuple[str, int]]:
    """Each match that is news, and where it starts."""
    mentions = []
    for match in pattern.finditer(text):
        found, start = words(match[0]), match.start()
        opens_sentence = start < 2 or text[start - 2] in ".!?:" or text[start - 1] == "\n"
        if len(found) == 1 and opens_sentence and pattern is NAME:
            continue  # any word has a capital there
        while found and found[0] in FUNCTION_WORDS:
            del found[0]
        if not asked.issuperset(found):
            mentions.append((" ".join(found).replace(",", ""), start))
    return mentions


def _nearest(mentions: list[tuple[str, int]], asked: set[str], text: str) -> str:
    """The answer that is mentioned closest to the question's words."""
    stems = {word[:STEM] for word in asked - FUNCTION_WORDS}
    places = defaultdict(list)
    for word in WORD.finditer(text):
        if (stem := word[0].casefold()[:STEM]) in stems:
            places[stem].append(word.start())

    def closeness(mention: tuple[str, int]) -> float:
        return sum(1 / (20 + min(abs(mention[1] - at) for at in ats)) for ats in places.values())

    return max(mentions, key=closeness)[0]
