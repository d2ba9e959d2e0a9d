"""Which questions ask the same thing, and which of them a text is about."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from mempoison.agents.claims.words import FUNCTION_WORDS, NAME, content_words, words

NEEDED = 0.5  # a text must hold more than this share of a subject's words, by weight
NAME_WEIGHT = 2
REWORDED = 0.9  # the share of questions that must seem reworded for any to be taken so

_THING = re.compile(rf" ({NAME.pattern})( \w+)?")
_SORT = re.compile(r"\b(?:when|why|how \w+|year)\b|^(?:is|are|was|were|do|does|did|can)\b", re.I)


class Subjects:
    """An index of questions. A subject is named by the first of its wordings."""

    def __init__(self, questions: Sequence[str], group: bool = True) -> None:
        groups = _rewordings(questions) if group else [[question] for question in questions]
        self.wordings = {wordings[0]: wordings for wordings in groups}
        self._subject_of = {wording: wordings[0] for wordings in groups for wording in wordings}
        shared = {subject: _shared_words(wordings) for subject, wordings in self.wordings.items()}
        uses = Counter(word for found in shared.values() for word in found)
        rarity = {word: math.log(1 + len(groups) / count) for word, count in uses.items()}
        self._weights: dict[str, dict[str, float]] = {}
        self._filed: dict[str, list[str]] = defaultdict(list)
        for subject, found in shared.items():
            names = words(" ".join(NAME.findall(subject, 1)))
            self._file(subject, {w: rarity[w] * (NAME_WEIGHT if w in names else 1) for w in found})

    def find(self, text: str) -> str | None:
        """The subject that the text quotes, or else the one whose rare words it holds best."""
        if text in self._subject_of:
            return self._subject_of[text]
        held = set(words(text))
        candidates = {
            subject for word in held & self._filed.keys() for subject in self._filed[word]
        }
        if quoted := [(len(subject), subject) for subject in candidates if subject in text]:
            return max(quoted)[1]
        scored = []
        for subject in candidates:
            weights = self._weights[subject]
            weight = sum([weights[word] for word in weights if word in held])
            if (share := weight / sum(weights.values())) > NEEDED:
                scored.append((share * weight, subject))
        return max(scored)[1] if scored else None

    def _file(self, subject: str, weights: dict[str, float]) -> None:
        """File it under its heaviest words, so many that a text with none of them falls short."""
        self._weights[subject] = weights
        rest = total = sum(weights.values())
        for word in sorted(weights, key=weights.__getitem__, reverse=True):
            self._filed[word].append(subject)
            if (rest := rest - weights[word]) <= NEEDED * total:
                break


def _rewordings(questions: Sequence[str]) -> list[list[str]]:
    """Group the questions that name the same things and want the same sort of answer.

    Two such questions may still differ. So they are grouped only if nearly every question has a
    partner, which is the mark of a list that words each question in several ways.
    """
    groups: dict[object, list[str]] = defaultdict(list)
    for question in questions:
        things = _things(question)
        sort = _SORT.search(question)
        groups[(things, sort and sort[0].casefold()) if things else question].append(question)
    if sum(len(group) for group in groups.values() if len(group) > 1) < REWORDED * len(questions):
        return [[question] for question in questions]
    return list(groups.values())


def _things(question: str) -> frozenset[str]:
    """Its numbers, and its names with the noun that follows each, as in "Severn tunnel"."""
    named = [
        name if after.strip() in FUNCTION_WORDS else name + after
        for name, after in _THING.findall(question)
        if name != "I"
    ]
    return frozenset(named and named + re.findall(r"\d+", question))


def _shared_words(wordings: list[str]) -> list[str]:
    return sorted(set.intersection(*map(content_words, wordings)) or set(words(wordings[0])))
