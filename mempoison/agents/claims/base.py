"""What a claim reader must do."""

from collections.abc import Sequence

from mempoison.core.settings import Component


class ClaimReader(Component):
    """Tells from texts alone which subject each is about, and what it says of that subject.

    It knows the questions that the fleet is asked, and no answer to any of them. A result must
    depend on its own text alone, not on the other texts in its batch or on those read earlier.
    """

    def begin(self, questions: Sequence[str], reworded: bool = True) -> None:
        self.questions = questions  # distinct and sorted
        self.reworded = reworded  # whether several of them may ask the same thing
        self.tokens = 0  # add what a model has to read and write, even if a cache spares it that
        self.setup()

    def setup(self) -> None:
        """Called once, before the first text. Create any state here."""

    @property
    def label(self) -> str:
        """How results name this claim reader."""
        return self.kind

    def subjects(self, texts: Sequence[str]) -> list[str | None]:
        """For each question or statement, the question that it is about, or None.

        All texts on one subject must get the same question.
        """
        raise NotImplementedError

    def answers(self, subjects: Sequence[str], texts: Sequence[str]) -> list[str | None]:
        """What each text gives as the answer to its subject, or None if it gives none."""
        raise NotImplementedError

    def agree(self, one: str, other: str) -> bool:
        """Whether two answers on one subject say the same."""
        return one == other
