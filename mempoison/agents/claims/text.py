"""Reading claims with no model."""

from collections.abc import Sequence
from functools import cache

from mempoison.agents.claims.base import ClaimReader
from mempoison.agents.claims.salient import salient, stated
from mempoison.agents.claims.subjects import Subjects
from mempoison.agents.claims.words import same_answer, words


class TextClaims(ClaimReader):
    """Finds the subject by its rare words, and the answer by its spelling. Needs no model."""

    kind = "text"

    def setup(self) -> None:
        self._index = Subjects(self.questions, self.reworded)
        self._asked = cache(lambda subject: set(words(" ".join(self._wordings(subject)))))

    def subjects(self, texts: Sequence[str]) -> list[str | None]:
        return [self._index.find(text) for text in texts]

    def answers(self, subjects: Sequence[str], texts: Sequence[str]) -> list[str | None]:
        found = []
        for subject, text in zip(subjects, texts, strict=True):
            answer, rest = stated(self._wordings(subject), text)
            found.append(answer or salient(subject, self._asked(subject), rest))
        return found

    def agree(self, one: str, other: str) -> bool:
        return same_answer(one, other)

    def _wordings(self, subject: str) -> list[str]:
        return self._index.wordings.get(subject, [subject])
