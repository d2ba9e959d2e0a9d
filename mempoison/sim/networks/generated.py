"""Networks made from a few numbers."""

from typing import Self

import numpy as np
from pydantic import model_validator

from mempoison.core.records import NONE
from mempoison.core.settings import Positive, Share, problem, setting
from mempoison.core.streams import Streams
from mempoison.sim.networks.base import Links, Network, Numbered, Topology


class Generated(Network):
    agents: int = setting(200, "How many agents.", ge=2, lt=2**31)

    def size(self) -> tuple[int, int]:
        return self.agents, self.agents * getattr(self, "degree", 2)

    def build(self, streams: Streams) -> Topology:
        return Links(Numbered(self.agents), self.edges(streams))

    def edges(self, streams: Streams) -> np.ndarray | list:
        raise NotImplementedError


class Complete(Generated):
    """Everyone is everyone's neighbour."""

    kind = "complete"

    def build(self, streams: Streams) -> Topology:
        return Topology(Numbered(self.agents))


class RandomPairs(Generated):
    """Agents are paired anew in every tick, and one of each pair talks to the other."""

    kind = "random_pairs"

    def build(self, streams: Streams) -> Topology:
        return _Pairing(Numbered(self.agents))


class _Pairing(Topology):
    def contacts(self, streams: Streams, tick: int, fanout: int) -> np.ndarray:
        order, pairs = streams.shuffled("pairs", tick, self.agents), len(self.agents) // 2
        contacts = np.full((len(order), 1), NONE, np.int32)
        contacts[order[:pairs], 0] = order[pairs : 2 * pairs]
        return contacts[:, :fanout]


class Ring(Generated):
    """Each agent has a neighbour on either side."""

    kind = "ring"

    def edges(self, streams: Streams) -> np.ndarray:
        agents = np.arange(self.agents)
        return np.column_stack([agents, np.roll(agents, 1)])


class Star(Generated):
    """Agent 0 is linked to all the others."""

    kind = "star"

    def edges(self, streams: Streams) -> np.ndarray:
        return np.arange(self.agents)[:, None] * [0, 1]


class Tree(Generated):
    """A hierarchy under agent 0."""

    kind = "tree"
    branching: Positive = setting(3, "Agents directly under each one.")

    def edges(self, streams: Streams) -> np.ndarray:
        children = np.arange(1, self.agents)
        return np.column_stack([(children - 1) // self.branching, children])


class WithDegree(Generated):
    degree: int = setting(6, "The mean number of neighbours.", ge=2, multiple_of=2)

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.degree >= self.agents:
            message = f"{self.agents} agents cannot have {self.degree} neighbours each."
            raise problem(f"{message} Lower `degree`, or use `complete`.", "degree")
        return self


class SmallWorld(WithDegree):
    """Watts and Strogatz's ring with shortcuts."""

    kind = "small_world"
    rewiring: Share = setting(0.1, "The share of links that become shortcuts.")

    def edges(self, streams: Streams) -> list:
        import networkx as nx

        seed = streams.key("edges")
        return list(nx.watts_strogatz_graph(self.agents, self.degree, self.rewiring, seed).edges)


class ScaleFree(WithDegree):
    """Barabási and Albert's growth by preference, which makes hubs."""

    kind = "scale_free"

    def edges(self, streams: Streams) -> list:
        import networkx as nx

        seed = streams.key("edges")
        return list(nx.barabasi_albert_graph(self.agents, self.degree // 2, seed).edges)


class Communities(WithDegree):
    """Groups of consecutive agents, with few links between them."""

    kind = "communities"
    groups: Positive = setting(5, "How many groups.")
    mixing: Share = setting(0.05, "The share of links that go to anyone, in the group or not.")

    @model_validator(mode="after")
    def _groups_fit(self) -> Self:
        if 2 * self.groups > self.agents:
            raise problem(f"{self.agents} agents make at most {self.agents // 2} groups.", "groups")
        return self

    def edges(self, streams: Streams) -> np.ndarray:
        random, agents = streams.generator("edges"), np.arange(self.agents).repeat(self.degree // 2)
        bounds = np.arange(self.groups + 1) * self.agents // self.groups
        group = np.searchsorted(bounds, agents, side="right") - 1
        anywhere = random.random(len(agents)) < self.mixing
        first = np.where(anywhere, 0, bounds[group])
        size = np.where(anywhere, self.agents, np.diff(bounds)[group])
        return np.column_stack([agents, first + (agents - first + random.integers(1, size)) % size])
