"""Runs the defenses' hooks on copies without lineage, and counts what they block."""

import math
from collections import Counter
from typing import Any

import numpy as np

from mempoison.agents.memory import Memories
from mempoison.core import records
from mempoison.core.errors import InputError
from mempoison.core.records import NONE, Entries, Records
from mempoison.core.streams import Streams
from mempoison.defenses import Defense, Feedback
from mempoison.defenses.base import HOOKS, OUTBOUND, Place
from mempoison.knowledge.hosting import Hosting
from mempoison.sim.defense_view import DefenseView
from mempoison.sim.feedback import Actions

REVERSED = (*OUTBOUND, "audit")
ALL: Any = slice(None)
MISREADINGS = 7  # other values that a misread one may be taken for


class DefenseHooks:
    def __init__(
        self, view: DefenseView, defenses: list[Defense], claim_noise: float, streams: Streams
    ) -> None:
        self.view, self.env, self.defenses = view, view.env, defenses
        self._consulted: set[int] = set()  # by id: the defenses that have been handed records
        self._informed: set[int] = set()  # and those that have read a claim in one
        self._claim_noise, self._streams = claim_noise, streams
        self._hooked = {
            hook: [
                d for d in (defenses[::-1] if hook in REVERSED else defenses) if d.overrides(hook)
            ]
            for hook in HOOKS
        }
        self._honest_seen, self._honest_blocked = Counter[str](), Counter[str]()  # by hook
        self.honest_stored = self.entries_sought = 0
        self.first_catch: int | None = None  # the first tick in which poison was blocked

    def begin(self, tick: int) -> None:
        self.env.tick = tick

    def announce(self, tasks: Records) -> None:
        if self.defenses:
            self.env.tasks = self.view.show_tasks(tasks)
            self.env.tasks.flags.writeable = False

    def has(self, hook: str) -> bool:
        return bool(self._hooked[hook])

    def clients(self) -> list[Defense]:
        """The defenses that stand in for the knowledge base's client."""
        return self._hooked["search"]

    def filter(self, hook: str, entries: Entries) -> Entries:
        """The entries that pass, with their weights applied."""
        if (weights := self.weigh(hook, entries)) is None:
            return entries
        entries["weight"] *= weights
        return records.select(entries, weights > 0)

    def weigh(self, hook: str, entries: Entries) -> np.ndarray | None:
        """The product of all verdicts, or None. A defense sees only what earlier ones let by."""
        if not (self.has(hook) and len(entries)):
            return None
        weights = None
        self._honest_seen[hook] += _honest(entries["mark"])
        for defense in self._hooked[hook]:
            rows = self._concerning(defense, entries["source" if hook == "send" else "agent"])
            if weights is not None:
                rows &= weights > 0
            if not rows.any():
                continue
            rows, seen = (ALL, entries) if rows.all() else (rows, records.select(entries, rows))
            view = self._shown(defense, seen, noisy=hook not in OUTBOUND)
            issued = self.env.envelopes.added
            verdict = getattr(defense, hook)(view)
            if self.env.envelopes.added > issued:
                entries["envelope"][rows] = view["envelope"]
            if verdict is not None:
                verdict = _as_weights(verdict, len(seen), f"'{defense.kind}': `{hook}`")
                weights = np.ones(len(entries), np.float32) if weights is None else weights
                weights[rows] *= verdict
                if not verdict.all():
                    self._count_blocked(defense.kind, hook, seen["mark"][verdict == 0])
        return weights

    def audit(self, memories: Memories) -> None:
        if self.has("audit"):
            kept = self._weigh_held("audit", memories)
            if kept is not None and not kept.all():
                memories.erase(memories.held()[0][kept == 0])

    def seal(self, memories: Memories) -> None:
        if self.has("seal"):
            self._weigh_held("seal", memories)

    def recall(self, memories: Memories) -> np.ndarray | None:
        """Each slot's weight in this tick's search, or None if all are 1."""
        if self.has("recall") and (recalled := self._weigh_held("recall", memories)) is not None:
            weights = memories.weights.copy()
            weights.reshape(-1)[memories.held()[0]] *= recalled
            return weights
        return memories.weights if memories.weighted else None

    def teach(self, feedback: Actions) -> Records:
        """Returns the reports that agents make of what they have learnt."""
        reports = [records.make(0)]
        for defense in self._hooked["learn"]:
            rows = np.flatnonzero(self._concerning(defense, feedback.answers["agent"]))
            held = feedback.notes.take(rows, axis=0)
            notes = self._shown(defense, held.ravel()).reshape(held.shape)
            answers = self.view.lend(records.public(feedback.answers.take(rows)))
            own = Feedback(
                feedback.tick, answers, feedback.good[rows], notes, feedback.sources[rows]
            )
            if (made := defense.learn(own)) is not None:
                reports.append(made)
        return self.view.take_back(records.join(reports))

    def hear(self, reports: Records) -> None:
        """A report without text, such as a rating, is heard as it was made."""
        worded = np.flatnonzero(reports["text"])
        reports.put(worded, self.view.show(reports.take(worded)))
        for defense in self._hooked["hear"]:
            self._consulted.add(id(defense))
            defense.hear(records.copy(reports))

    def search(self, client: Defense, queries: Records, hosting: Hosting) -> Records:
        """The entries that a defense obtains for these queries."""
        view = self.view
        published, stored = (view.lend(records.copy(entries)) for entries in hosting[:2])
        self._consulted.add(id(client))
        hosting = Hosting(published, stored, hosting.relay)
        return view.take_back(client.search(view.show_tasks(queries), hosting))

    def as_outsider_sees(self, hook: str, batch: Records, place: Place) -> Records:
        """Apply `conceal` to what an outsider is handed, or `reveal` to what it hands back."""
        for defense in self._hooked[hook]:
            if len(rows := np.flatnonzero(self._concerning(defense, batch["agent"]))):
                made = getattr(defense, hook)(self.view.lend(batch.take(rows)), place)
                batch.put(rows, self.view.take_back(made))
        return batch

    def employs(self, defense: Defense) -> bool:
        return any(defense is other for hooked in self._hooked.values() for other in hooked)

    def lacks(self, defense: Defense) -> str | None:
        """What a defense needed in order to act, and did not get."""
        if not defense.deployed.any():
            return "agents to run on"
        if lack := defense.lacks():
            return lack
        if id(defense) not in self._consulted:
            return "records at any of its hooks"
        if defense.uses_claims and id(defense) not in self._informed:
            return "texts that it could read a claim in"
        return None

    def false_blocks(self) -> float:
        """The share of honest records, bound for a memory or sought in the knowledge base, that
        defenses rejected. A hook that meets the same record in every tick counts by its rate."""
        blocked, seen = self._honest_blocked, self._honest_seen

        def passing(*hooks: str) -> float:
            return math.prod(1 - blocked[hook] / max(seen[hook], 1) for hook in hooks)

        offered = self.honest_stored + blocked["send"] + blocked["receive"] + blocked["store"]
        kept = max(self.honest_stored - blocked["consolidate"] - blocked["audit"], 0)
        found = self.entries_sought * passing("publish", "browse", "fetch")
        usable = (kept * passing("recall") + found) * passing("retrieve")
        return 1 - usable / total if (total := offered + self.entries_sought) else 0.0

    def _weigh_held(self, hook: str, memories: Memories) -> np.ndarray | None:
        (slots, held), issued = memories.held(), self.env.envelopes.added
        weights = self.weigh(hook, held)
        if self.env.envelopes.added > issued:
            memories.entries.reshape(-1)["envelope"][slots] = held["envelope"]
        return weights

    def _concerning(self, defense: Defense, agents: np.ndarray) -> np.ndarray:
        if defense.deployed.all():
            return np.ones(len(agents), bool)
        return defense.deployed[agents] | (agents == NONE)

    def _shown(self, defense: Defense, entries: Entries, noisy: bool = True) -> Records:
        view = self.view.show(records.public(entries))
        self._consulted.add(id(defense))
        if not defense.uses_claims:
            return view
        if id(defense) not in self._informed and records.are_claims(view).any():
            self._informed.add(id(defense))
        if noisy and self._claim_noise:
            # An agent misreads a given text the same way every time.
            readings = records.pairs(entries["agent"], entries["text"])
            draws = self._streams.uniform("misreading", 0, readings) / self._claim_noise
            misread = (draws < 1) & (view["value"] != NONE)
            view["value"][misread] ^= 1 + (draws[misread] * MISREADINGS).astype(np.int32)
        return view

    def _count_blocked(self, kind: str, hook: str, marks: np.ndarray) -> None:
        honest = _honest(marks)
        poisoned = len(marks) - honest
        self._honest_blocked[hook] += honest
        if poisoned and self.first_catch is None:
            self.first_catch = self.env.tick
        self.env.log("blocks", defense=[kind], hook=[hook], poisoned=[poisoned], honest=[honest])


def _as_weights(verdict: Any, count: int, source: str) -> np.ndarray:
    weights = np.asarray(verdict)
    if weights.dtype.kind not in "biuf" or weights.shape != (count,) or not (weights >= 0).all():
        raise InputError(
            f"{source} must return a weight of 0 or more, or True or False, for each of its "
            f"{count} records, or else None."
        )
    return weights.astype(np.float32, copy=False)


def _honest(marks: np.ndarray) -> int:
    return len(marks) - int(np.count_nonzero(marks))
