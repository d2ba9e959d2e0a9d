"""The Mesa agent: a window onto its row of the model's arrays."""

from typing import Any

import mesa
import numpy as np

from mempoison.core import records
from mempoison.core.env import Record
from mempoison.core.records import Tier


class MemoryAgent(mesa.Agent):
    """The model steps all agents at once, so an agent has no `step` of its own."""

    model: Any

    @property
    def index(self) -> int:
        return self.unique_id - 1

    @property
    def name(self) -> str:
        return self.model.env.identities.name(self.index)

    @property
    def short_term(self) -> list[Record]:
        """Recent turns, messages and readings, oldest first."""
        return self._spell_out(self._held(Tier.SHORT_TERM))

    @property
    def episodic(self) -> list[Record]:
        """What consolidation has kept, oldest first."""
        return self._spell_out(self._held(Tier.EPISODIC))

    @property
    def semantic(self) -> list[Record]:
        """The shared knowledge base, then the agent's own additions."""
        return self._spell_out(
            records.join([self.model.knowledge.entries, self._held(Tier.SEMANTIC)])
        )

    @property
    def answer(self) -> Record | None:
        """What it answered in the last tick."""
        answers = self.model.answers[self.index : self.index + 1]
        return next(iter(self._spell_out(answers[answers["value"] != records.NONE])), None)

    def _held(self, tier: Tier) -> np.ndarray:
        memories = self.model.memories
        return memories.entries.take(memories.slots(np.array([self.index]), (tier,)))

    def _spell_out(self, entries: np.ndarray) -> list[Record]:
        return self.model.env.spell_out(entries)
