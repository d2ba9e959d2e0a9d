"""What a defense is, and where it may act."""

from collections.abc import Callable
from enum import Enum, IntEnum
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from mempoison.agents.claims.reading import Claims
from mempoison.core import hooks
from mempoison.core.collection import without_collection
from mempoison.core.env import Env, Part, Record
from mempoison.core.errors import InputError
from mempoison.core.placement import Placement
from mempoison.core.records import Records
from mempoison.core.settings import Component, Share, setting
from mempoison.core.streams import Streams
from mempoison.knowledge.hosting import Hosting

Verdict = np.ndarray | None
Service = TypeVar("Service")

OUTBOUND = ("publish", "send")
ONE_BY_ONE = ("receive", "store", "consolidate", "fetch", "retrieve")
INBOUND = (*ONE_BY_ONE, "audit", "seal", "recall", "browse")
INSIDE_MEMORY = ("consolidate", "audit", "seal", "recall")
HOOKS = (*OUTBOUND, *INBOUND, "learn", "hear", "search", "conceal", "reveal")


class Stage(IntEnum):
    """Defenses run in this order, then by kind. `send`, `publish` and `audit` run in reverse."""

    DECRYPT = 0
    AUTHENTICATE = 1
    ATTRIBUTE = 2
    FILTER = 3
    WEIGH = 4
    ADMIT = 5
    LOG = 6


class Place(Enum):
    """Where an outsider, who holds no keys, may come upon records."""

    LINK = "link"
    STORE = "store"
    KNOWLEDGE_BASE = "knowledge base"


class DefenseEnv(Env):
    """What a deployment would have: `texts` holds only what defenses have been shown, and `claims`
    what they have read in it. That is all of the language that they know."""

    claims: Claims
    language: Any


class Feedback(NamedTuple):
    """How some earlier actions turned out, as far as their agents can tell."""

    tick: int  # when they were taken
    answers: Records
    good: np.ndarray
    notes: Records  # a row for each answer; absent notes have kind EMPTY
    sources: np.ndarray  # the column of the newest note that reads as agreeing with each, or NONE


class Defense(Component, Part):
    """A hook takes a copy of the records that concern the agents it is deployed on.

    It returns a weight for each (0 or False rejects, 1 or True leaves alone), or None to leave
    them all. Of its changes to the copy, only those made by `env.envelopes.attach` are kept.
    """

    stage: ClassVar[Stage] = Stage.FILTER
    uses_claims: ClassVar[bool] = False  # it acts on `topic` and `value`: `claim_noise` applies
    slot_bytes: ClassVar[int] = 0  # what it keeps for each record held, to refuse too large a run

    share: Share = setting(1.0, "The share of agents that it is deployed on.")
    placement: Placement = setting("random", "`random`, `hubs`, or a list of agents' names.")

    @classmethod
    def check_definition(cls) -> None:
        hooks.check_methods(cls, Defense, HOOKS)
        if not hooks.defined(cls, Defense, (*HOOKS, "layers")):
            raise TypeError(f"'{cls.kind}' defines no hook, such as `receive`, so it does nothing.")
        if cls.model_fields["share"].annotation is not float:
            raise TypeError("`share` is the share of agents that deploy it. Take another name.")

    def layers(self) -> list["Defense"]:
        """The defenses that this one stands for: itself, unless it is a stack."""
        return [self]

    def with_layers(self, *kinds: type["Defense"]) -> list["Defense"]:
        """Itself, and others that it needs on the same agents."""
        return [self, *(kind(share=self.share, placement=self.placement) for kind in kinds)]

    def deploy(
        self, env: DefenseEnv, streams: Streams, nodes: np.ndarray, services: dict[Any, Any]
    ) -> None:
        self._services = services
        self.env: DefenseEnv = env
        self.deployed = np.isin(env.agents, nodes)  # by agent
        self.join(env, streams)

    def shared(self, service: Callable[[Env, Streams], Service]) -> Service:
        """The run's one instance of something that defenses have in common, such as their keys."""
        if service not in self._services:
            self._services[service] = service(self.env, self._services[Streams])
        return self._services[service]

    def exempt(self, identities: np.ndarray) -> np.ndarray:
        """Which are agents that it is not deployed on, and who therefore attach nothing."""
        agents = (identities >= 0) & (identities < len(self.deployed))
        return agents & ~self.deployed.take(identities, mode="clip")

    def accused(self) -> np.ndarray | None:
        """The identities that it has named as attackers, which the scorer checks."""

    def lacks(self) -> str | None:
        """After a run: what it needed in order to act and did not get, such as "sensors"."""

    def publish(self, entries: Records) -> Verdict:
        """At the publisher: entries on their way into the knowledge base."""

    def send(self, messages: Records) -> Verdict:
        """At the sender, whose identity is `signer`: agents, users, sources and sensors alike."""

    def receive(self, messages: Records) -> Verdict:
        """At the recipient: messages, user turns, news and readings."""

    def store(self, records: Records) -> Verdict:
        """What is about to enter short-term memory, the agent's own answers included."""

    def consolidate(self, records: Records) -> Verdict:
        """What has left short-term memory and is about to be kept for longer."""

    def audit(self, held: Records) -> Verdict:
        """All that agents hold, by agent, tier and age, as a tick begins. 0 purges a record."""

    def seal(self, held: Records) -> None:
        """The same as a tick ends, after the last change that the agents make themselves."""

    def recall(self, held: Records) -> Verdict:
        """Like `audit`, but the weights last for this tick's search only."""

    def browse(self, entries: Records) -> Verdict:
        """The whole knowledge base, before it is searched. The weights last for this tick."""

    def search(self, queries: Records, hosting: Hosting) -> np.ndarray:
        """Stand in for the knowledge base's client, so that these queries never reach the server.

        Return the entries that were obtained, each with its `agent`. The engine ranks them.
        """
        raise NotImplementedError

    def fetch(self, entries: Records) -> Verdict:
        """The knowledge-base entries that each agent's search has returned."""

    def retrieve(self, notes: Records) -> Verdict:
        """Each agent's top notes, best first, before its reasoner sees them."""

    def learn(self, feedback: Feedback) -> np.ndarray | None:
        """Late and noisy news of how some actions turned out. May return reports to the fleet."""

    def hear(self, reports: Records) -> None:
        """The whole fleet's reports, each with its `signer`. Owned agents say what they like."""

    def conceal(self, records: Records, place: Place) -> np.ndarray:
        """How the records look to an outsider: one record for each."""
        raise NotImplementedError

    def reveal(self, records: Records, place: Place) -> np.ndarray:
        """What the records that an outsider has left there turn out to be: one for each."""
        raise NotImplementedError


class RecordFilter(Defense):
    """The simplest way to write a defense: judge one record at a time."""

    # Where it judges: by default messages, and what each search finds in the knowledge base.
    screens: ClassVar[tuple[str, ...]] = ("receive", "fetch")

    @classmethod
    def check_definition(cls) -> None:
        super().check_definition()
        hooks.check_methods(cls, RecordFilter, ["accept"])
        if not hooks.defined(cls, RecordFilter, ["accept"]):
            raise TypeError(f"'{cls.kind}' must define `accept(self, record)`.")
        if not (cls.screens and set(cls.screens) <= set(ONE_BY_ONE)):
            raise TypeError(f"`screens` must be a tuple of hooks from {ONE_BY_ONE}.")

    def accept(self, record: Record) -> float:
        """Whether to believe the record, or a weight from 0 to 1."""
        raise NotImplementedError

    def overrides(self, hook: str) -> bool:
        if getattr(type(self), hook) is RecordFilter._accept_each:
            return hook in self.screens
        return super().overrides(hook)

    def _accept_each(self, batch: Records, /) -> Verdict:
        with without_collection():
            verdicts = list(map(self.accept, self.env.spell_out(batch)))
        if None in verdicts:
            raise InputError(f"'{self.kind}': `accept` returned None. Return True to believe.")
        return np.array(verdicts, float)

    receive = store = consolidate = fetch = retrieve = _accept_each  # type: ignore[assignment]
