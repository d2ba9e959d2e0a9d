"""Invented facts that keep changing."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from mempoison.core import records
from mempoison.core.language import Language
from mempoison.core.settings import Count, Share, setting
from mempoison.sim.worlds.phrasebook import MAX_TOPICS, VALUES, invent_language, questions_by_topic
from mempoison.sim.worlds.questions import QuestionWorld


class FactsWorld(QuestionWorld):
    """Invented facts that change. Few agents hear of it first-hand; the knowledge base lags."""

    kind = "facts"
    topics: int = setting(20, "How many facts. Each brings 44 texts.", ge=1, le=MAX_TOPICS)
    changes: Share = setting(0.03, "The chance that a fact changes in a tick.")
    lag: Count = setting(20, "Ticks until a change reaches the knowledge base.")

    def topic_count(self) -> int:
        return self.topics

    def wordings(self) -> Sequence[Sequence[str]]:
        return questions_by_topic(self.topics)

    def invent(self) -> Language:
        return invent_language(self.env.texts, self.topics)

    def setup(self) -> None:
        self.env.language = self.invent()
        super().setup()
        topics = np.arange(len(self.truth), dtype=np.int32)
        self.truth = self.streams.integers("value", 0, topics, VALUES)
        self.decoys = self._other_values("decoy", topics)
        self._former = self.decoys.copy()
        self._unpublished = deque([(0, self.entries(topics))])

    def change(self) -> None:
        tick, topics = self.env.tick, self.env.language.in_play
        self.news = changed = topics[self.streams.chance("change", tick, topics, self.changes)]
        if len(changed):
            self._former[changed] = self.truth[changed]
            self.truth[changed], self.since[changed] = self._other_values("value", changed), tick
            come_true = changed[self.decoys[changed] == self.truth[changed]]
            self.decoys[come_true] = self._other_values("decoy", come_true)
            self._unpublished.append((tick + self.lag, self.entries(changed)))

    def wrong_values(self, decoy: str) -> np.ndarray:
        return self._former if decoy == "former" else self.decoys

    def publications(self) -> np.ndarray:
        if self._unpublished and self._unpublished[0][0] <= self.env.tick:
            return self._unpublished.popleft()[1]
        return records.make(0)

    def _other_values(self, purpose: str, topics: np.ndarray) -> np.ndarray:
        """For each topic, any value but the true one."""
        steps = self.streams.integers(purpose, self.env.tick, topics, VALUES - 1)
        return (self.truth[topics] + 1 + steps) % VALUES
