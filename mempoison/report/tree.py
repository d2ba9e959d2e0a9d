"""Who first infected whom, laid out against time."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from mempoison.core.records import NONE

MAX_READ, MAX_NODES = 50_000, 500


class InfectionTree(NamedTuple):
    """Parents come first. A root is an attacker's agent, or with agent NONE the attack itself."""

    agent: np.ndarray
    parent: np.ndarray
    tick: np.ndarray
    row: np.ndarray  # its height, counted in leaves
    attacker: np.ndarray


def infection_tree(infections: pd.DataFrame, owned: np.ndarray) -> InfectionTree:
    """Of a large outbreak, the early part of the largest branches."""
    first = infections[:MAX_READ]
    # Within a tick, an agent that read poison comes before those that it told.
    first = first.iloc[np.lexsort([first["source"] != first["agent"], first["tick"]])]
    nodes: dict[int, tuple[int | None, int, int]] = {}  # by agent: parent, branch and tick
    for agent, source, tick in first[["agent", "source", "tick"]].to_numpy().tolist():
        if source not in nodes:
            source = source if source != NONE and owned[source] else NONE
            nodes.setdefault(source, (None, source, max(tick - 1, 0)))
        nodes[agent] = (source, agent if source == NONE else nodes[source][1], tick)
    sizes = Counter(branch for _, branch, _ in nodes.values())
    sizes[NONE] = len(nodes)  # the attack itself comes first
    agents = sorted(nodes, key=lambda agent: (-sizes[nodes[agent][1]], nodes[agent][1]))[:MAX_NODES]
    place: dict[int | None, int] = {agent: number for number, agent in enumerate(agents)}
    parents = np.array([place.get(nodes[agent][0], NONE) for agent in agents], int)
    ticks = np.array([nodes[agent][2] for agent in agents], int)
    return InfectionTree(
        np.array(agents, int), parents, ticks, _rows(parents.tolist()), parents == NONE
    )


def _rows(parents: list[int]) -> np.ndarray:
    """Each node sits in the middle of its leaves. The lists' last item serves the parent NONE."""
    leaves = [0] * (len(parents) + 1)
    for node in reversed(range(len(parents))):
        leaves[node] = leaves[node] or 1
        leaves[parents[node]] += leaves[node]
    free, rows = [0] * len(leaves), []
    for node, parent in enumerate(parents):
        free[node] = free[parent]
        free[parent] += leaves[node]
        rows.append(free[node] + leaves[node] / 2)
    return np.array(rows)
