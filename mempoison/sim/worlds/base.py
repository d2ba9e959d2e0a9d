"""What a world must do."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from mempoison.agents.readers import Reader
from mempoison.agents.reasoning import Reasoner
from mempoison.attacks.aiming import Medium
from mempoison.core import records
from mempoison.core.env import Env, Part
from mempoison.core.records import Records
from mempoison.core.settings import Component
from mempoison.core.streams import Streams
from mempoison.sim.networks.base import Topology


class Outcomes(NamedTuple):
    """By agent: what its task ended in, as a value of the language, and if that is right."""

    values: np.ndarray
    correct: np.ndarray


class World(Component, Part):
    """`setup` sets `env.language`, and `decoys`: for each topic, the wrong outcome to aim at."""

    medium: ClassVar[Medium | None] = (
        None  # what its records hold, to refuse attacks that need other
    )

    def build(self, env: Env, streams: Streams, topology: Topology) -> None:
        self.topology = topology
        self.join(env, streams)

    def setup(self) -> None:
        self.decoys = np.empty(0, np.int32)

    def defaults(self) -> dict[str, dict[str, Any]]:
        """Settings that suit it, by section, for where the scenario gives none."""
        return {}

    def check(self) -> None:
        """Read any input file, to find its faults before a run."""

    def topic_count(self) -> int | None:
        """How many topics its tasks ask about, if that is known before a run."""

    def wordings(self) -> Sequence[Sequence[str]]:
        """For each topic that an attack may name, the ways of asking about it."""
        return []

    def asking(self, questions: Sequence[str]) -> Self:
        """A world like this one, whose tasks include these questions."""
        return self

    def wrong_values(self, decoy: str) -> np.ndarray:
        """By topic, what an attack with that `decoy` setting aims at in this tick."""
        return self.decoys

    def reasoner(self, reader: Reader) -> Reasoner:
        return reader

    def change(self) -> None:
        """Move on to `env.tick`."""

    def publications(self) -> Records:
        """New knowledge-base entries, from tick 0. Each replaces its origin's on that topic."""
        return records.make(0)

    def arrivals(self) -> Records:
        """News, user turns and readings, each with its `agent` and `signer`."""
        return records.make(0)

    def tasks(self) -> Records:
        """One for each agent, in order."""
        raise NotImplementedError

    def apply(self, answers: Records) -> None:
        """Let the agents' answers take effect."""

    def commands(self) -> Records:
        """What the agents now send to their actuators, each with its `agent` and `signer`."""
        return records.make(0)

    def actuate(self, commands: Records) -> None:
        """Carry out those that arrived."""

    def background(self, batch: int) -> Records:
        """An old, true record for each agent, to fill memories with."""
        return records.make(0)

    def judge(self, tasks: Records, answers: Records) -> Outcomes:
        """For the scorer, and for feedback."""
        raise NotImplementedError

    def is_false(self, claims: np.ndarray) -> np.ndarray:
        """For the scorer."""
        raise NotImplementedError
