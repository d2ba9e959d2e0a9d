"""The semantic memory that all agents share."""

import numpy as np

from mempoison.agents.retrieval import Hits, Retriever
from mempoison.core import records
from mempoison.core.env import Env
from mempoison.core.records import NONE, Tier
from mempoison.sim.lineage import Lineage
from mempoison.sim.offense import Offense
from mempoison.sim.screening import Screen


class KnowledgeBase:
    def __init__(self, env: Env, offense: Offense, screen: Screen, lineage: Lineage) -> None:
        self._env, self._offense, self._screen, self._lineage = env, offense, screen, lineage
        self.entries = records.unlabelled(records.make(0))

    def update(self, publications: np.ndarray) -> None:
        """The publisher writes and signs; then whoever can reach the store has a turn."""
        entries = self.entries
        fresh = self._offense.rewrite("author", records.unlabelled(publications))
        if len(fresh):
            fresh["agent"], fresh["tier"] = NONE, Tier.SEMANTIC.value
            fresh["signer"] = self._env.identities.publisher
            fresh = self._screen.filter("publish", fresh)
            fresh["signer"] = NONE
            outdated = np.isin(_subjects(entries), _subjects(fresh), kind="sort")
            entries = records.join([records.select(entries, ~outdated), fresh])
        entries = self._offense.rewrite("edit_knowledge", entries)
        if entries is not self.entries:
            entries["agent"], entries["tier"] = NONE, Tier.SEMANTIC.value
            self._lineage.record(entries, only_new=True)
            self.entries = entries

    def search(self, retriever: Retriever) -> Hits:
        """Each agent's best entries, as far as its defenses let them by."""
        entries = self.entries
        if self._screen.has("browse"):
            entries = self._screen.filter("browse", entries.copy())
        hits = retriever.search_shared(entries)
        hits.entries["agent"] = self._env.agents[:, None]
        if (weights := self._screen.weigh("fetch", hits.entries.reshape(-1))) is not None:
            hits.scores[:] *= weights.reshape(hits.scores.shape)
        return hits


def _subjects(entries: np.ndarray) -> np.ndarray:
    return entries["origin"].astype(np.int64) << 32 | entries["topic"].astype(np.uint32)
