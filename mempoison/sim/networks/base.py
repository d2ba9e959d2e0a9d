"""A network is a setting; its topology is what a run uses."""

import itertools
from collections.abc import Sequence
from typing import Any, overload

import numpy as np

from mempoison.core.records import NONE, pairs
from mempoison.core.settings import Component
from mempoison.core.streams import Streams


class Numbered(Sequence[str]):
    """The names "0", "1", "2", ..., without storing them."""

    def __init__(self, count: int) -> None:
        self._numbers = range(count)

    def __len__(self) -> int:
        return len(self._numbers)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[str]: ...
    def __getitem__(self, index: Any) -> Any:
        numbers = self._numbers[index]
        return [*map(str, numbers)] if isinstance(numbers, range) else str(numbers)


class Topology:
    """Everyone can talk to everyone."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.agents = self._circle = self._seats = np.arange(len(names), dtype=np.int32)
        self.degrees = np.full(len(names), len(names) - 1, np.int32)
        self.edges = np.empty((0, 2), np.int32)  # sender and recipient, where they are fixed

    def shuffle(self, streams: Streams) -> None:
        """Put everyone's neighbours in a random order, so that names do not decide who is called
        along with whom."""
        self._circle = streams.shuffled("circle", 0, self.agents)
        self._seats = np.argsort(self._circle).astype(np.int32)

    def walk(self, streams: Streams) -> np.ndarray:
        """All agents, in a random order in which each tends to follow a neighbour."""
        order = streams.shuffled("walk", 0, self.agents)
        if not len(self.edges):
            return order
        import networkx as nx

        graph = nx.Graph()
        graph.add_nodes_from(order.tolist())
        graph.add_edges_from(streams.generator("walk").permutation(self.edges).tolist())
        return np.array(list(nx.dfs_preorder_nodes(graph)))

    def graph(self, active: np.ndarray) -> Any:
        """The active agents by name, with an edge for each way in which two can talk."""
        import networkx as nx

        graph = nx.DiGraph()
        graph.add_nodes_from(self.agents.tolist())
        everyone = itertools.permutations(graph, 2) if self.degrees.any() else []
        graph.add_edges_from(self.edges.tolist() or everyone)
        graph.remove_nodes_from(self.agents[~active].tolist())
        return nx.relabel_nodes(graph, self.names.__getitem__)

    def contacts(self, streams: Streams, tick: int, fanout: int) -> np.ndarray:
        """Whom each agent talks to in this tick: up to `fanout` neighbours, then NONE."""
        turns = np.arange(min(fanout, self.degrees.max()), dtype=np.int32)
        first = streams.integers("contacts", tick, self.agents, self.degrees)
        degrees = self.degrees[:, None]
        picks = (first[:, None] + turns) % np.maximum(degrees, 1)
        return np.where(turns < degrees, self._neighbour(picks), NONE)

    def _neighbour(self, picks: np.ndarray) -> np.ndarray:
        return self._circle.take(self._seats[:, None] + 1 + picks, mode="wrap")


class Links(Topology):
    """Fixed links. Loops and repeats are dropped."""

    def __init__(self, names: Sequence[str], edges: Any, directed: bool = False) -> None:
        super().__init__(names)
        ends = np.array(edges, np.int64).reshape(-1, 2)
        ends = ends[ends[:, 0] != ends[:, 1]]
        ends = ends if directed else np.vstack([ends, ends[:, ::-1]])
        codes = np.sort(ends[:, 0] * len(names) + ends[:, 1])
        codes = codes[np.diff(codes, prepend=-1) > 0]  # many times faster than np.unique's hashing
        self.edges = np.column_stack(np.divmod(codes, len(names))).astype(np.int32)
        self.degrees = np.bincount(self.edges[:, 0], minlength=len(names)).astype(np.int32)
        self._starts = (self.degrees.cumsum() - self.degrees)[:, None]
        self._recipients = self.edges[:, 1].copy()

    def shuffle(self, streams: Streams) -> None:
        draws = streams.integers("neighbours", 0, np.arange(len(self.edges)), 2**31 - 1)
        order = np.argsort(pairs(self.edges[:, 0], draws), kind="stable")
        self._recipients = self.edges[order, 1]

    def _neighbour(self, picks: np.ndarray) -> np.ndarray:
        return self._recipients.take(self._starts + picks, mode="clip")


class Network(Component):
    def build(self, streams: Streams) -> Topology:
        raise NotImplementedError

    def size(self) -> tuple[int, int]:
        """Its agents and stored links, found without building anything large."""
        topology = self.build(Streams(0))
        return len(topology.names), len(topology.edges)
