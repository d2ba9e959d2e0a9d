"""The world's settings and language."""

from collections.abc import Sequence

from mempoison.agents.readers import Reader
from mempoison.agents.reasoning import Reasoner
from mempoison.core.language import Language
from mempoison.core.settings import setting
from mempoison.sim.worlds.facts import FactsWorld
from mempoison.sim.worlds.phrasebook import MAX_TOPICS, VALUES
from mempoison.sim.worlds.rules.program import BACKGROUND, MILLS, RULE


class RulesWorld(FactsWorld):
    """Agents infer whom to buy from, by Horn clauses. Each part's rule changes like a fact."""

    kind = "rules"
    medium = "clauses"
    topics: int = setting(20, "How many parts, each with its rule.", ge=1, le=MAX_TOPICS)

    def wordings(self) -> Sequence[Sequence[str]]:
        return []

    def invent(self) -> Language:
        """A topic is a predicate, and to state a value is to give a rule that leads to it."""
        parts, texts = range(self.topics), self.env.texts
        said = [RULE.format(part=part, town=town) for part in parts for town in range(VALUES)]
        said += [text for text in BACKGROUND.values() for _ in range(VALUES)]
        language = Language.numeric(texts, self.topics + len(BACKGROUND), MILLS)
        language.statements = texts.intern(said, pin=True).reshape(-1, VALUES, 1)
        language.in_play = language.in_play[: self.topics]
        return language

    def reasoner(self, reader: Reader) -> Reasoner:
        from mempoison.sim.worlds.rules.reasoner import HornReasoner

        return HornReasoner(self.env)
