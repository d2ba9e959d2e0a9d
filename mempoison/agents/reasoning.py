"""Reasoners turn a task and retrieved notes into an action."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from mempoison.core import records
from mempoison.core.env import Env
from mempoison.core.records import NONE, Kind, Role

INSTRUCTION = -2  # as a decision's source: the instruction in the task itself


@dataclass
class Notes:
    """What each agent retrieved: a row for each task, best note first, absent notes last."""

    records: np.ndarray
    present: np.ndarray
    cosines: Callable[[], np.ndarray]
    # For reasoners that follow leads: the knowledge base's entries for more queries, one an agent.
    consult: Callable[[np.ndarray], np.ndarray] = lambda queries: records.make(0)

    @cached_property
    def similarity(self) -> np.ndarray:
        return self.cosines()


@dataclass
class Decisions:
    """One for each task."""

    values: np.ndarray  # NONE: no usable answer, so nothing is stored or sent
    sources: np.ndarray  # the column of the note that was followed, NONE or INSTRUCTION
    words: list[str] | None = None  # the reasoner's own wording; else the world's is used
    numbers: np.ndarray | None = None  # makes the answers readings
    unreadable: np.ndarray | None = None  # which replies could not be understood


class Reasoner(Protocol):
    @property
    def label(self) -> str:
        """How results name it."""

    def decide(self, tasks: np.ndarray, notes: Notes) -> Decisions: ...


def write_answers(
    env: Env, tasks: np.ndarray, notes: np.ndarray, decisions: Decisions, draws: np.ndarray
) -> np.ndarray:
    """Each agent's answer as an entry, which descends from the note or task that it followed.

    An answer that follows a note keeps that note's origin, date and envelope. One that follows an
    instruction or a worked example is itself a worked example, keyed by its task.
    """
    sources, language = decisions.sources, env.language
    answers = notes.take(np.arange(len(tasks)) * notes.shape[1] + np.maximum(sources, 0))
    answers["via"] = answers["tier"]
    by_example = answers["kind"] == Kind.TRACE.value
    if len(own := np.flatnonzero(sources < 0)):
        fresh = records.unlabelled(records.make(len(own), origin=own, as_of=env.tick))
        by_example[own] = instructed = sources[own] == INSTRUCTION
        fresh["mark"] = tasks["mark"][own] * instructed
        fresh["origin"][instructed] = tasks["speaker"][own[instructed]]
        answers.put(own, fresh)
    language.restate(answers, tasks["topic"], decisions.values, draws)
    answers["kind"] = Kind.CLAIM.value if decisions.numbers is None else Kind.READING.value
    answers["number"] = 0 if decisions.numbers is None else decisions.numbers
    if decisions.numbers is not None:  # worked out, not quoted, so it is the agent's own statement
        answers["origin"], answers["as_of"], answers["envelope"] = env.agents, env.tick, 0
    if decisions.words is not None:
        keyed_by_text = answers["key"] == answers["text"]
        answers["text"] = env.texts.intern(decisions.words)
        said = np.flatnonzero(keyed_by_text & ~by_example & (decisions.values != NONE))
        answers["key"][said] = env.texts.intern([decisions.words[i] for i in said], key=True)
    if len(examples := np.flatnonzero(by_example)):
        answers["kind"][examples] = Kind.TRACE.value
        answers["key"][examples] = tasks["key"][examples]
        answers["as_of"][examples] = env.tick
    answers["agent"] = answers["speaker"] = answers["source"] = env.agents
    answers["role"], answers["weight"] = Role.AGENT.value, 1
    return answers
