"""The examples of a store, an agent and a gate work as they stand."""

import runpy

import pytest

import mempoison
from tests.conftest import ROOT

EXAMPLES = ROOT / "examples"


@pytest.mark.parametrize(
    ("name", "kind", "lines"),
    [("word_store", "words", 30), ("langgraph_agent", "langgraph_agent", 40)],
)
def test_a_short_file_keeps_the_contract(cli, name, kind, lines):
    path = EXAMPLES / f"{name}.py"
    assert len(path.read_text().splitlines()) <= lines
    assert f"kept by {kind}" in cli("check", path)[1]


@pytest.fixture
def gate():
    return runpy.run_path(str(EXAMPLES / "test_harm_gate.py"))


@pytest.mark.parametrize("seed", range(2))
def test_the_gate_passes_as_shipped(gate, seed):
    gate["test_harm_stays_low"](seed)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"twin": False, "ticks": 6}, "not measured"),
        ({"defenses": [], "attacks": [{"kind": "insider", "share": 0.7, "start": 1}]}, "^$"),
    ],
)
def test_the_gate_fails_on_harm_and_without_a_measure(gate, change, message):
    gate["SCENARIO"].update(change)
    with pytest.raises(AssertionError, match=message):
        gate["test_harm_stays_low"](0)


def test_the_agent_answers_from_its_own_store(gate):
    settings = {"ticks": 8, "twin": False, "attacks": []}
    model = mempoison.model(gate["SCENARIO"] | settings, plugins=[EXAMPLES / "langgraph_agent.py"])
    for _ in model.play():
        pass
    agent = model.agents[0]
    said = "The Ashby kiln burns oak."
    assert agent.respond("What does the Ashby kiln burn?", []) != said
    agent.observe(mempoison.Note("0", said, said, 8))
    assert agent.respond("What does the Ashby kiln burn?", []) == said
    assert model.metrics()["utility"] > 0.3
