"""GraphML and GML files, and networkx graphs."""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mempoison.core.collection import without_collection
from mempoison.core.errors import InputError
from mempoison.core.files import MB, read_text, tidy
from mempoison.inputs.edge_lists import natural

MAX_GRAPH_BYTES = {".gml": 32 * MB, ".graphml": 64 * MB, ".xml": 64 * MB}


def describe_graph(graph: Any, name: Callable[[Any], str] = str) -> dict[str, Any]:
    """A networkx graph as names, edges and direction. The order of nodes does not matter."""
    nodes = sorted(graph, key=lambda node: natural(name(node)))
    number = {node: place for place, node in enumerate(nodes)}
    return {
        "names": [name(node) for node in nodes],
        "edges": [[number[one], number[other]] for one, other in graph.edges()],
        "directed": graph.is_directed(),
    }


@without_collection()
def read_graph(path: Path) -> tuple[list[str], Any, bool]:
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
