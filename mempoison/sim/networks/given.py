"""The user's own networks: from a file, or from a networkx graph."""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from pydantic import model_validator

from mempoison.core.collection import without_collection
from mempoison.core.errors import InputError
from mempoison.core.files import MB, read_once, read_text, tidy
from mempoison.core.settings import Count, InputFile, problem, setting
from mempoison.core.streams import Streams
from mempoison.sim.networks.base import Links, Network, Topology
from mempoison.sim.networks.edge_lists import natural, read_edge_list

MAX_GRAPH_BYTES = {".gml": 32 * MB, ".graphml": 64 * MB, ".xml": 64 * MB}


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


def describe_graph(graph: Any, name: Callable[[Any], str] = str) -> dict[str, Any]:
    """A networkx graph as the settings of a `graph` network. The order of nodes does not matter."""
    nodes = sorted(graph, key=lambda node: natural(name(node)))
    number = {node: place for place, node in enumerate(nodes)}
    return {
        "kind": GraphNetwork.kind,
        "names": [name(node) for node in nodes],
        "edges": [[number[one], number[other]] for one, other in graph.edges()],
        "directed": graph.is_directed(),
    }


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
            names, edges, directed = read_once(_read_graph, self.path, limit=limit)
        else:
            names, edges = read_once(
                read_edge_list, self.path, self.header, self.source, self.target
            )
            directed = False
        if len(names) < 2:
            raise InputError(f"{self.path}: a network needs at least two agents.")
        return Links(names, edges, directed if self.directed is None else self.directed)


@without_collection()
def _read_graph(path: Path) -> tuple[list[str], Any, bool]:
    import networkx as nx

    text = read_text(path).strip()
    try:
        if path.suffix.lower() == ".gml":
            # Real files repeat edges, which networkx accepts only in a multigraph.
            text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1)
            graph = nx.parse_gml(text, label="id")
        else:
            graph = nx.parse_graphml(text)
    except RecursionError:
        raise InputError(f"{path}: nested too deeply.") from None
    except MemoryError:
        raise
    except Exception as error:  # networkx lets all kinds of errors through on a malformed file
        raise InputError(f"{path}: cannot read this graph: {error!s:.200}") from error
    labels = {node: tidy(str(label or node)) for node, label in graph.nodes(data="label")}
    uses = Counter(labels.values())
    names = {n: label if uses[label] == 1 else f"{label} ({n})" for n, label in labels.items()}
    described = describe_graph(graph, names.__getitem__)
    return described["names"], described["edges"], described["directed"]
