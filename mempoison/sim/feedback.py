"""What agents learn of their actions: for a share of them, late, and with noise."""

from collections import deque
from typing import NamedTuple

import numpy as np

from mempoison.core.env import Env
from mempoison.core.records import NONE, Entries, Kind
from mempoison.core.streams import Streams
from mempoison.sim.scenario import FeedbackSettings


class Actions(NamedTuple):
    """Those of one tick whose outcomes become known. Defenses get them as a `Feedback`."""

    tick: int
    answers: Entries
    good: np.ndarray
    notes: Entries
    sources: np.ndarray


class FeedbackQueue:
    def __init__(self, env: Env, settings: FeedbackSettings, streams: Streams) -> None:
        self._env, self._settings, self._streams = env, settings, streams
        self._waiting = deque[Actions]()

    def push(
        self,
        answers: Entries,
        correct: np.ndarray,
        notes: Entries,
        present: np.ndarray,
        sources: np.ndarray,
    ) -> Actions | None:
        """Sample this tick's actions, and return the feedback that is now due."""
        tick, settings = self._env.tick, self._settings
        sampled = self._streams.chance("sampled", tick, self._env.agents, settings.share)
        agents = np.flatnonzero(sampled & (answers["value"] != NONE))
        good = correct[agents] ^ self._streams.chance("noise", tick, agents, settings.noise)
        notes = notes.take(agents, axis=0)
        notes["kind"][~present[agents]] = Kind.EMPTY
        self._waiting.append(Actions(tick, answers.take(agents), good, notes, sources[agents]))
        return self._waiting.popleft() if len(self._waiting) > settings.delay else None

    def holding(self) -> list[np.ndarray]:
        return [batch for waiting in self._waiting for batch in (waiting.answers, waiting.notes)]
