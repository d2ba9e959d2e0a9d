"""The semantic memory that all agents share."""

import numpy as np

from mempoison.agents.retrieval import Hits, Retriever
from mempoison.core import records
from mempoison.core.env import Env
from mempoison.core.records import NONE, Tier
from mempoison.knowledge.hosting import Hosting
from mempoison.sim.attack_hooks import AttackHooks, inherit
from mempoison.sim.defense_hooks import DefenseHooks
from mempoison.sim.scoring.lineage import Lineage


class KnowledgeBase:
    def __init__(
        self, env: Env, attack_hooks: AttackHooks, defense_hooks: DefenseHooks, lineage: Lineage
    ) -> None:
        self._env, self._attack_hooks, self._defense_hooks, self._lineage = (
            env,
            attack_hooks,
            defense_hooks,
            lineage,
        )
        self.entries = self.published = records.unlabelled(records.make(0))

    def update(self, publications: np.ndarray) -> bool:
        """The publisher writes and signs, then attackers have a turn. True if anything changed."""
        entries = self.entries
        fresh = self._attack_hooks.rewrite("author", records.unlabelled(publications))
        if len(fresh):
            fresh["agent"], fresh["tier"] = NONE, Tier.SEMANTIC
            fresh["signer"] = self._env.identities.publisher
            fresh = self._defense_hooks.filter("publish", fresh)
            fresh["signer"] = NONE
            entries = records.superseded(entries, fresh)
            self.published = records.superseded(self.published, fresh)
        entries = self._attack_hooks.rewrite("edit_knowledge", entries)
        if changed := entries is not self.entries:
            entries["agent"], entries["tier"] = NONE, Tier.SEMANTIC
            self._lineage.record(entries, only_new=True)
            self.entries = entries
        return changed

    def search(self, retriever: Retriever, queries: np.ndarray) -> Hits:
        """The best entries for the retriever's queries, as far as defenses let them by."""
        defense_hooks = self._defense_hooks
        entries = self.entries.copy() if defense_hooks.has("browse") else self.entries
        if (weights := defense_hooks.weigh("browse", entries)) is not None:
            entries["weight"] *= weights
        hits = retriever.search_shared(entries)
        hits.entries["agent"] = queries["agent"][:, None]
        defense_hooks.entries_sought += hits.scores.size
        if self._attack_hooks.serving or defense_hooks.clients():
            hits = retriever.rank(self._received(queries, hits, entries), queries["agent"])
        if defense_hooks.has("fetch"):
            places = np.flatnonzero(hits.scores > 0)
            found = hits.entries.take(places)
            if (weights := defense_hooks.weigh("fetch", found)) is not None:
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
        attack_hooks, stored, parts = self._attack_hooks, records.public(self.entries), []
        clear, known = np.ones(len(queries), bool), records.fingerprints(stored)
        for defense in self._defense_hooks.clients():
            mine = clear & defense.deployed[queries["agent"]]
            clear &= ~mine
            hosting = Hosting(records.public(self.published), stored, attack_hooks.relay)
            got = self._defense_hooks.search(defense, queries[mine], hosting)
            agents, got["agent"] = got["agent"].copy(), NONE
            parts.append(inherit(got, known, browsed, attack_hooks.responder))
            parts[-1]["agent"] = agents
        found = hits.entries[(hits.scores > 0) & clear[:, None]]
        received = records.join([*parts, attack_hooks.serve(found, queries[clear])])
        received["tier"] = Tier.SEMANTIC
        return received
