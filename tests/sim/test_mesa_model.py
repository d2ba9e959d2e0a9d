"""The model works with Mesa's own tools."""

import mesa
import pytest

import mempoison
from tests.conftest import SMALL

ATTACKED = SMALL | {"attacks": [{"kind": "insider", "share": 0.1, "start": 3}], "ticks": 20}


def finished(model):
    model.run_model()
    return model


def test_removing_the_liars_ends_their_attack():
    model = mempoison.model(ATTACKED)
    for node in model.components.attacks[0].nodes.tolist():
        model.agents.select(lambda agent, node=node: agent.index == node).do("remove")
    metrics = finished(model).metrics()
    assert metrics["harm"] == metrics["reach"] == 0
    assert metrics["utility"] == metrics["clean_utility"]  # the twin has lost them too
    assert finished(mempoison.model(ATTACKED)).metrics()["harm"] > 0.1


def test_a_removed_agent_hears_nothing_says_nothing_and_is_not_counted():
    model = mempoison.model(SMALL, world={"changes": 0})
    model.step()
    gone = model.agents[3]
    before = gone.short_term
    gone.remove()
    for _ in range(12):
        model.step()
    assert gone.short_term == before and gone.answer is None
    assert not any(note.speaker == "3" for agent in model.agents for note in agent.short_term)
    assert model.metrics()["utility"] > 0.99 and "3" not in model.graph


@pytest.mark.parametrize("world", ["facts", "rules", "plant"])
def test_without_agents_nothing_is_measured(world):
    model = mempoison.model(SMALL, world=world, defenses=["recommended"])
    model.remove_all_agents()
    metrics = finished(model).metrics()
    assert metrics["utility"] is metrics["carrying"] is None
    assert model.scorer.digest != finished(mempoison.model(SMALL, world=world)).scorer.digest


def test_no_agent_can_be_added():
    with pytest.raises(ValueError, match="none can be added"):
        mempoison.MemoryAgent(mempoison.model(SMALL))


@pytest.mark.parametrize(("kind", "edges"), [("star", 8), ("complete", 20), ("ring", 10)])
def test_the_graph(kind, edges):
    graph = mempoison.model(SMALL, network={"kind": kind, "agents": 5}).graph
    assert (sorted(graph), graph.number_of_edges()) == (list("01234"), edges)


def test_the_datacollector_holds_the_measures_so_far():
    model = finished(mempoison.model(ATTACKED))
    table = model.datacollector.get_model_vars_dataframe()
    assert len(table) == 20 and table["harm"].iloc[-1] == model.metrics()["harm"]
    assert table["carrying"].tolist() == model.scorer.series()["carrying"][1:]


@pytest.mark.parametrize("processes", [1, 2])
def test_batch_run(processes):
    parameters = {"scenario": [ATTACKED], "attacks.0.share": [0.05, 0.2], "seed": [0, 1]}
    rows = mesa.batch_run(mempoison.model, parameters, processes, display_progress=False)
    assert len(rows) == 4
    for row in rows:
        settings = {name: row[name] for name in ("attacks.0.share", "seed")}
        assert row["harm"] == finished(mempoison.model(ATTACKED, settings)).metrics()["harm"]
