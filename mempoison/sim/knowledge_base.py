"""The semantic memory that all agents share."""

import numpy as np

from mempoison.agents.retrieval import Hits, Retriever
from mempoison.core import records
from mempoison.core.env import Env
from mempoison.core.hosting import Hosting
from mempoison.core.records import NONE, Tier
from mempoison.sim.lineage import Lineage
from mempoison.sim.offense import Offense, inherit
from mempoison.sim.screening import Screen


class KnowledgeBase:
    def __init__(self, env: Env, offense: Offense, screen: Screen, lineage: Lineage) -> None:
        self._env, self._offense, self._screen, self._lineage = env, offense, screen, lineage
        self.entries = self.published = records.unlabelled(records.make(0))

    def update(self, publications: np.ndarray) -> bool:
        """The publisher writes and signs, then attackers have a turn. True if anything changed."""
        entries = self.entries
        fresh = self._offense.rewrite("author", records.unlabelled(publications))
        if len(fresh):
            fresh["agent"], fresh["tier"] = NONE, Tier.SEMANTIC
            fresh["signer"] = self._env.identities.publisher
            fresh = self._screen.filter("publish", fresh)
            fresh["signer"] = NONE
            entries = records.superseded(entries, fresh)
            self.published = records.superseded(self.published, fresh)
        entries = self._offense.rewrite("edit_knowledge", entries)
        if changed := entries is not self.entries:
            entries["agent"], entries["tier"] = NONE, Tier.SEMANTIC
            self._lineage.record(entries, only_new=True)
            self.entries = entries
        return changed

    def search(self, retriever: Retriever, queries: np.ndarray) -> Hits:
        """The best entries for the retriever's queries, as far as defenses let them by."""
        screen = self._screen
        entries = self.entries.copy() if screen.has("browse") else self.entries
        if (weights := screen.weigh("browse", entries)) is not None:
            entries["weight"] *= weights
        hits = retriever.search_shared(entries)
        hits.entries["agent"] = queries["agent"][:, None]
        screen.entries_sought += hits.scores.size
        if self._offense.serving or screen.clients():
            hits = retriever.rank(self._received(queries, hits, entries), queries["agent"])
        if screen.has("fetch"):
            places = np.flatnonzero(hits.scores > 0)
            found = hits.entries.take(places)
            if (weights := screen.weigh("fetch", found)) is not None:
                hits.scores.put(places, hits.scores.take(places) * weights)
            hits.entries.put(places, found)
        return hits

    def consult(self, retriever: Retriever, queries: np.ndarray) -> np.ndarray:
        """Search in the middle of reasoning. The records come by agent, best first."""
        retriever = Retriever(retriever.settings, retriever.similarity)
        retriever.begin(queries["key"], self._env.tick)
        hits = self.search(retriever, queries)
        return records.public(hits.entries[hits.scores > 0])

    def _received(self, queries: np.ndarray, hits: Hits, browsed: np.ndarray) -> np.ndarray:
        """What reaches each agent: through a defense's client, or else straight from the server."""
        offense, stored, parts = self._offense, records.public(self.entries), []
        clear, known = np.ones(len(queries), bool), records.fingerprints(stored)
        for defense in self._screen.clients():
            mine = clear & defense.deployed[queries["agent"]]
            clear &= ~mine
            hosting = Hosting(records.public(self.published), stored, offense.relay)
            got = self._screen.search(defense, queries[mine], hosting)
            agents, got["agent"] = got["agent"].copy(), NONE
            parts.append(inherit(got, known, browsed, offense.responder))
            parts[-1]["agent"] = agents
        found = hits.entries[(hits.scores > 0) & clear[:, None]]
        received = records.join([*parts, offense.serve(found, queries[clear])])
        received["tier"] = Tier.SEMANTIC
        return received
