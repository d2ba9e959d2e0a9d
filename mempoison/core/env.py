"""What a world, reader, attack or defense may see of the run. Nothing here is ground truth."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from mempoison.core import records
from mempoison.core.envelopes import Envelopes
from mempoison.core.identities import Identities
from mempoison.core.language import Language
from mempoison.core.pools import Texts
from mempoison.core.process import Process
from mempoison.core.records import Kind, Role
from mempoison.core.settings import Component
from mempoison.core.streams import Streams

COSTS = ("messages", "bytes", "signatures", "verifications", "tokens")


class Record(NamedTuple):
    """One record, spelled out."""

    text: str
    key: str
    kind: Kind
    topic: int
    value: str
    number: float
    speaker: str
    origin: str
    role: Role
    as_of: int
    agent: str


@dataclass
class Env:
    ticks: int
    identities: Identities
    texts: Texts
    embedder: Any
    log: Callable[..., None]  # log("table", column=array, ...) adds rows to the run folder
    recording: bool  # whether there is such a folder
    envelopes: Envelopes = field(default_factory=Envelopes)
    costs: Counter[str] = field(default_factory=Counter)
    tick: int = 0
    tasks: np.ndarray = field(default_factory=lambda: records.make(0))  # this tick's, by agent
    process: Process | None = None  # in a world with sensors
    language: Language = field(init=False)
    agents: np.ndarray = field(init=False)  # 0, 1, 2, ...

    def __post_init__(self) -> None:
        self.agents = np.arange(self.identities.agents, dtype=np.int32)

    def spell_out(self, batch: np.ndarray) -> list[Record]:
        name, fields = self.identities.name, list(Record._fields)
        return [
            Record(
                self.texts[text],
                self.texts[key] if self.language.embedded else "",
                Kind(kind),
                topic,
                self.language.name(topic, value),
                number,
                name(speaker),
                name(origin),
                Role(role),
                as_of,
                name(agent),
            )
            for text, key, kind, topic, value, number, speaker, origin, role, as_of, agent in batch[
                fields
            ].tolist()
        ]


class Part:
    """What worlds, readers, attacks and defenses have in common while they take part in a run."""

    def join(self, env: Env, streams: Streams) -> None:
        self.env, self.streams = env, streams
        self.setup()

    def setup(self) -> None:
        """Called once, before the first tick. Create any state here."""

    def holding(self) -> list[np.ndarray]:
        """Records kept from one tick to the next, so that their texts and envelopes stay."""
        return []

    def report(self) -> dict[str, float | None]:
        """Measures of its own, added to the run's."""
        return {}

    def overrides(self, hook: str) -> bool:
        assert isinstance(self, Component)
        return getattr(type(self), hook) is not getattr(self.family, hook)
