"""Deciding by inference."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from mempoison.agents.reasoning import Decisions, Retrieved
from mempoison.core.env import Env
from mempoison.core.errors import InputError
from mempoison.core.records import NONE
from mempoison.knowledge.engine import Engine
from mempoison.knowledge.parser import Program
from mempoison.knowledge.terms import Clause
from mempoison.sim.worlds.rules.program import BACKGROUND, MILLS

MAX_STEPS = 100_000  # for one decision, whatever rule an attacker has planted


class HornReasoner:
    """Solves the task's goal by the rule in the best note.

    Other predicates are fetched from the knowledge base when inference first needs them, and kept.
    If a fetch fails, the agent gives no answer and tries again with its next task.
    """

    label = "Horn-clause inference"

    def __init__(self, env: Env) -> None:
        self._env = env
        self._cached = np.zeros((len(env.agents), len(BACKGROUND)), np.int32)  # text ids, or 0

    def decide(self, tasks: np.ndarray, notes: Retrieved) -> Decisions:
        values, texts = np.full(len(tasks), NONE, np.int32), self._env.texts
        pending = np.flatnonzero(notes.present[:, 0])
        while len(pending):
            rules = tasks["topic"][pending], notes.records["text"][pending, 0]
            states = np.column_stack([*rules, self._cached[pending]]).tolist()
            steps = np.array([_infer(part, *(texts[t] for t in held)) for part, *held in states])
            values[pending], missing = steps.T
            pending = self._fetch(pending[missing != NONE], missing[missing != NONE], notes.consult)
        return Decisions(values, np.where(values == NONE, NONE, 0))

    def _fetch(
        self, agents: np.ndarray, missing: np.ndarray, consult: Callable[[np.ndarray], np.ndarray]
    ) -> np.ndarray:
        """Cache one more predicate for each agent. Return the agents that got theirs."""
        if not len(agents):
            return agents
        language, texts = self._env.language, self._env.texts
        topics = len(language.in_play) + missing
        found = consult(language.ask(topics, np.zeros(len(agents)), agent=agents))
        served, best = np.unique(found["agent"], return_index=True)
        kept = texts.intern(texts.get(found["text"][best]), pin=True)
        self._cached[served, missing[np.searchsorted(agents, served)]] = kept
        return served[kept != 0]


class _NotCachedError(Exception):
    pass


@lru_cache(maxsize=2**14)
def _infer(part: int, rule: str, *cached: str) -> tuple[int, int]:
    """The one supplier that follows, or the predicate to fetch first. Either can be NONE."""
    known = {f"supplier_{part}/1": rule, **dict(zip(BACKGROUND, cached, strict=True))}

    def fetch(predicate: str) -> Sequence[Clause]:
        if predicate in BACKGROUND and not known[predicate]:
            raise _NotCachedError(predicate)
        return [c for c in _clauses(known.get(predicate, "")) if c.head.predicate == predicate]

    try:
        result = Engine(fetch).solve(f"supplier_{part}(F)", max_steps=MAX_STEPS)
    except _NotCachedError as needed:
        return NONE, list(BACKGROUND).index(needed.args[0])
    except InputError:  # the note is no Horn clause
        return NONE, NONE
    firms = [solution["F"] for solution in result.solutions]
    return MILLS.index(firms[0]) if len(firms) == 1 and firms[0] in MILLS else NONE, NONE


@lru_cache(maxsize=256)
def _clauses(text: str) -> list[Clause]:
    return Program(text).clauses
