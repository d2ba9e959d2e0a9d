"""Renaming agents changes a result no more than a new seed does."""

from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import mempoison

SEEDS = range(12)
GRAPHS = {
    "star": nx.star_graph(79),
    "complete": nx.complete_graph(80),
    "file": nx.barabasi_albert_graph(80, 8, seed=0),
}
LIARS = range(1, 5)


def harms(network, liars, **settings):
    attack = {"kind": "insider", "placement": [str(liar) for liar in liars], "start": 3}
    base = {"embedder": "lexical", "ticks": 16, "network": network, "attacks": [attack]}
    results = []
    for seed in SEEDS:
        model = mempoison.model(base | settings, seed=seed)
        list(model.play())
        results.append(model.metrics()["harm"])
    return np.array(results)


def agree(one, other):
    """Whether the 99% interval of the difference in means holds 0."""
    return stats.ttest_ind(one, other).pvalue > 0.01


@pytest.mark.parametrize("settings", [{"talk": {"fanout": 79}}, {"world": {"interests": 8}}])
@pytest.mark.parametrize("shape", GRAPHS)
def test_renaming_a_networks_agents(shape, settings):
    def renamed(names):
        edges = (f"{names[one]},{names[other]}" for one, other in GRAPHS[shape].edges)
        path = Path(f"{shape}-{names[1]}.csv")
        path.write_text("\n".join(["source,target", *edges]))
        return harms({"kind": "file", "path": str(path)}, names[LIARS], **settings)

    numbers = np.arange(80)
    first = renamed(numbers)
    assert first.mean() > 0.005
    assert agree(first, renamed(numbers[::-1]))
    assert agree(first, renamed(np.random.default_rng(0).permutation(numbers)))


@pytest.mark.parametrize(("kind", "fanout"), [("star", 6), ("complete", 6), ("complete", 79)])
def test_the_first_agents_do_as_much_harm_as_the_last(kind, fanout):
    network, talk = {"kind": kind, "agents": 80}, {"fanout": fanout}
    first, last = (harms(network, liars, talk=talk) for liars in (LIARS, range(76, 80)))
    assert first.mean() > 0.01 and agree(first, last)
