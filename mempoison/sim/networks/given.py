"""The user's own networks: from a file, or from a networkx graph."""

from collections import Counter
from typing import Self

from pydantic import model_validator

from mempoison.core.errors import InputError
from mempoison.core.files import read_once
from mempoison.core.settings import Count, InputFile, problem, setting
from mempoison.core.streams import Streams
from mempoison.inputs.edge_lists import read_edge_list
from mempoison.inputs.graphs import MAX_GRAPH_BYTES, read_graph
from mempoison.sim.networks.base import Links, Network, Topology


class GraphNetwork(Network):
    """Agents and links written out. In Python, a networkx graph turns into this."""

    kind = "graph"
    names: list[str] = setting(..., "The agents' names.", min_length=2)
    edges: list[list[Count]] = setting(..., "Pairs of positions in `names`.")
    directed: bool = setting(False, "Messages go only from the first of a pair to the second.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        name, uses = Counter(self.names).most_common(1)[0]
        if uses > 1:
            raise problem(f"two agents are called '{name}'.", "names")
        for place, edge in enumerate(self.edges):
            if len(edge) != 2 or max(edge) >= len(self.names):
                raise problem(f"expected two numbers below {len(self.names)}.", "edges", place)
        return self

    def build(self, streams: Streams) -> Topology:
        return Links(self.names, self.edges, self.directed)


class FileNetwork(Network):
    """A GraphML or GML file, or an edge list with any common separator."""

    kind = "file"
    path: InputFile = setting(..., "The file.")
    directed: bool | None = setting(
        None, "Messages follow the edges' direction. By default only if GraphML or GML says so."
    )
    header: bool | None = setting(None, "Whether an edge list's first row names its columns.")
    source: str | None = setting(None, "An edge list's column of senders, if not a usual name.")
    target: str | None = setting(None, "Its column of recipients, likewise.")

    @model_validator(mode="after")
    def _two_columns(self) -> Self:
        if bool(self.source) != bool(self.target) or (self.source and self.source == self.target):
            raise problem("`source` and `target` must name two columns.", "target")
        return self

    def build(self, streams: Streams) -> Topology:
        if limit := MAX_GRAPH_BYTES.get(self.path.suffix.lower()):
            names, edges, directed = read_once(read_graph, self.path, limit=limit)
        else:
            names, edges = read_once(
                read_edge_list, self.path, self.header, self.source, self.target
            )
            directed = False
        if len(names) < 2:
            raise InputError(f"{self.path}: a network needs at least two agents.")
        return Links(names, edges, directed if self.directed is None else self.directed)
