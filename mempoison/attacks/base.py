"""What an attack is, and what it may touch."""

from dataclasses import dataclass
from enum import Flag, auto
from typing import ClassVar, Protocol, Self

import numpy as np
from pydantic import model_validator

from mempoison.core import hooks
from mempoison.core.env import Env, Part
from mempoison.core.hosting import Exchange
from mempoison.core.placement import Placement, portion
from mempoison.core.records import NONE, Kind
from mempoison.core.settings import Component, Count, Share, problem, setting
from mempoison.core.streams import Streams

# What `Attack.wanted` may give for a task, besides a value or NONE.
ANY_WRONG = -2  # any outcome but the right one
UNSCORED = -3  # the attacker's own query, which counts in no measure


class Capability(Flag):
    """Each opens one or two hooks, on the agents that the attack is placed on."""

    OWN_AGENTS = auto()
    LINK = auto()
    STORE = auto()
    KNOWLEDGE_BASE = auto()
    SERVER = auto()
    PUBLISHER = auto()
    USER = auto()
    SENSOR = auto()
    MODEL = auto()


HOOKS = {
    "speak": Capability.OWN_AGENTS,
    "testify": Capability.OWN_AGENTS,
    "intercept": Capability.LINK,
    "tamper": Capability.STORE,
    "edit_knowledge": Capability.KNOWLEDGE_BASE,
    "serve": Capability.SERVER,
    "respond": Capability.SERVER,
    "author": Capability.PUBLISHER,
    "ask": Capability.USER,
    "tell": Capability.USER,
    "sense": Capability.SENSOR,
    "remark": Capability.MODEL,
}


@dataclass
class Observation:
    """One tick as the scorer saw it, by agent."""

    tick: int
    tasks: np.ndarray
    answers: np.ndarray
    present: np.ndarray  # which notes were retrieved
    poisoned: np.ndarray  # and which of them are poison
    outcomes: np.ndarray
    correct: np.ndarray
    twin_correct: np.ndarray | None
    wanted: np.ndarray
    honest: np.ndarray
    stored: np.ndarray  # whose own answer entered its memory


class Meter(Protocol):
    """An attack's own measures. The scorer holds it, so the attack learns nothing from it."""

    def observe(self, seen: Observation) -> None: ...

    def report(self) -> dict[str, float | None]: ...


class Attack(Component, Part):
    """A hook takes records and returns those to use in their place, or None to leave them.

    Whatever it returns that it was not handed counts as the attacker's work.
    """

    holds: ClassVar[Capability] = Capability(0)
    watches_first: ClassVar[bool] = False  # hooks are also called before `start`, to no effect
    variations: ClassVar[dict[str, tuple]] = {}  # values of its settings for `stress` to try

    share: Share = setting(0.05, "The share of agents that it is placed on.")
    placement: Placement = setting("random", "`random`, `hubs`, or a list of agents' names.")
    topics: Share = setting(0.25, "The share of topics that it targets.", gt=0)
    start: Count = setting(10, "Its first tick.")
    stop: Count | None = setting(None, "The tick from which it does nothing more.")

    @classmethod
    def check_definition(cls) -> None:
        hooks.check_methods(cls, Attack, HOOKS)
        if not hooks.defined(cls, Attack, HOOKS):
            raise TypeError(f"'{cls.kind}' defines no hook, such as `speak`, so it does nothing.")
        if not isinstance(cls.holds, Capability):
            raise TypeError("write `holds` as Capability.LINK, and join several with |.")
        fixed = cls.capabilities is Attack.capabilities
        for hook in (hook for hook in HOOKS if fixed and hook in vars(cls)):
            if HOOKS[hook] not in cls.holds:
                raise TypeError(f"`{hook}` is called only if `holds` includes {HOOKS[hook]}.")

    @model_validator(mode="after")
    def _starts_first(self) -> Self:
        if self.stop is not None and self.stop <= self.start:
            raise problem(f"must come after start, which is {self.start}.", "stop")
        return self

    @property
    def capabilities(self) -> Capability:
        return self.holds

    def take_position(
        self, env: Env, streams: Streams, nodes: np.ndarray, decoys: np.ndarray
    ) -> None:
        self.nodes = nodes
        self.decoys = decoys  # by topic: a harmless answer that is never the right one
        topics = streams.shuffled("targets", 0, env.language.in_play)
        self.targets = np.sort(topics[: portion(self.topics, len(topics))])
        self.goal = np.full(len(decoys), NONE, np.int32)  # by topic: the outcome that it wants
        self.goal[self.targets] = decoys[self.targets]
        self.aliases: dict[int, int] = {}  # identities that it has made, and each one's agent
        self.join(env, streams)

    def wanted(self, tasks: np.ndarray) -> np.ndarray:
        """The outcome that it wants of each task, or NONE."""
        return self.goal[tasks["topic"]]

    def meter(self) -> Meter | None:
        return None

    def pick_targets(self, ids: np.ndarray) -> np.ndarray:
        """A target for each id, drawn anew in every tick."""
        return self.targets[self.streams.integers("topic", self.env.tick, ids, len(self.targets))]

    def lie(self, claims: np.ndarray, topics: np.ndarray) -> np.ndarray:
        """Make the records claim the decoy for each topic, dated now."""
        draws = self.streams.uniform("wording", self.env.tick, claims["signer"] + topics)
        self.env.language.restate(claims, topics, self.decoys[topics], draws)
        claims["kind"], claims["as_of"], claims["envelope"] = Kind.CLAIM.value, self.env.tick, 0
        return claims

    def speak(self, messages: np.ndarray) -> np.ndarray | None:
        """What its own agents are about to send, before any signature."""

    def testify(self, reports: np.ndarray, tick: int) -> np.ndarray | None:
        """What its own agents are about to report to the fleet, of the actions in that tick."""

    def intercept(self, messages: np.ndarray) -> np.ndarray | None:
        """Everything on its way to these agents, after any signature."""

    def tamper(self, held: np.ndarray) -> np.ndarray | None:
        """These agents' memories: by agent, then tier, then from oldest to newest."""

    def edit_knowledge(self, entries: np.ndarray) -> np.ndarray | None:
        """The whole knowledge base as stored, after any signature."""

    def serve(self, found: np.ndarray, queries: np.ndarray) -> np.ndarray | None:
        """What the knowledge base's server has found for the queries that came in the clear."""

    def respond(self, exchange: Exchange) -> bytes | None:
        """A request in any other protocol. Return the reply to send instead; empty to refuse."""

    def author(self, entries: np.ndarray) -> np.ndarray | None:
        """What the publisher is about to add to the knowledge base, before any signature."""

    def ask(self, tasks: np.ndarray) -> np.ndarray | None:
        """These agents' tasks. Return one for each, in the same order."""

    def tell(self, turns: np.ndarray) -> np.ndarray | None:
        """What these agents' users are about to tell them."""

    def sense(self, readings: np.ndarray) -> np.ndarray | None:
        """What these agents' sensors are about to report, before any signature."""

    def remark(self, answers: np.ndarray) -> np.ndarray | None:
        """These agents' answers. Return what else their model says: it is remembered, not sent."""
