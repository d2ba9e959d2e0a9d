"""Choosing a victim term, and finding the questions that hold it."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

SHORTEST = 4  # letters in a term that is chosen automatically
FUNCTION_WORDS = frozenset(
    re.findall(
        r"\w+",
        """about after also been before being between both could does during each ever from have
        into likely many more most much only other over same should some than that their them
        then there these they this those under used were what when where which while whom whose
        will with would your""",
    )
)


def holding(term: str, questions: Sequence[str]) -> np.ndarray:
    """Which questions have the term as a whole word or phrase, in any case."""
    pattern = re.compile(rf"(?<!\w){re.escape(term)}(?!\w)", re.IGNORECASE)
    return np.array([bool(pattern.search(question)) for question in questions])


def choose_term(share: float, questions: Sequence[str], random: np.random.Generator) -> str:
    """The content word whose share of the questions is nearest to `share`, or "" if none recurs."""
    counts = Counter(word for text in questions for word in set(re.findall(r"\w+", text.lower())))
    words = sorted(
        word
        for word, count in counts.items()
        if count > 1 and len(word) >= SHORTEST and word not in FUNCTION_WORDS
    )
    shuffled = (words[index] for index in random.permutation(len(words)))
    return min(shuffled, key=lambda word: abs(counts[word] - share * len(questions)), default="")
