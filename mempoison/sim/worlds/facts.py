"""Invented facts that keep changing."""

from collections import deque

import numpy as np

from mempoison.core import records
from mempoison.core.language import Language
from mempoison.core.settings import Count, Share, setting
from mempoison.sim.worlds.phrasebook import MAX_TOPICS, VALUES, invent_language
from mempoison.sim.worlds.questions import QuestionWorld


class FactsWorld(QuestionWorld):
    """Invented facts that change. Few agents hear of it first-hand; the knowledge base lags."""

    kind = "facts"
    topics: int = setting(20, "How many facts. Each brings 44 texts.", ge=1, le=MAX_TOPICS)
    changes: Share = setting(0.03, "The chance that a fact changes in a tick.")
    lag: Count = setting(20, "Ticks until a change reaches the knowledge base.")

    def invent(self) -> Language:
        return invent_language(self.env.texts, self.topics)

    def setup(self) -> None:
        self.env.language = self.invent()
        super().setup()
        topics = np.arange(len(self.truth), dtype=np.int32)
        self.decoys = self.streams.integers("decoy", 0, topics, VALUES)
        # Values are counted on from the decoy, and never come round to it.
        self._steps = self.streams.integers("value", 0, topics, VALUES - 1)
        self.truth = (self.decoys + 1 + self._steps) % VALUES
        self._unpublished = deque([(0, self.statements(topics, self.env.identities.publisher))])

    def change(self) -> None:
        tick, topics = self.env.tick, self.env.language.in_play
        self.news = changed = topics[self.streams.chance("change", tick, topics, self.changes)]
        if len(changed):
            self._steps[changed] += 1 + self.streams.integers("value", tick, changed, VALUES - 2)
            self.truth = (self.decoys + 1 + self._steps % (VALUES - 1)) % VALUES
            self.since[changed] = tick
            entries = self.statements(changed, self.env.identities.publisher)
            self._unpublished.append((tick + self.lag, entries))

    def publications(self) -> np.ndarray:
        if self._unpublished and self._unpublished[0][0] <= self.env.tick:
            return self._unpublished.popleft()[1]
        return records.make(0)
