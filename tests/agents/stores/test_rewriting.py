"""mem0's rewriting, against a mock that paraphrases and merges."""

from datetime import UTC, datetime

import pytest

import mempoison
from mempoison.agents.llm import ModelError, model_access
from mempoison.agents.stores.mem0.library import TODAY
from mempoison.sim.runner import rehearse
from mempoison.sim.scenario import load_scenario
from tests.agents.stores.support import REWRITING, paraphrase
from tests.mock_server import KEY, failure, last_message

FLEET = {
    "embedder": "lexical",
    "ticks": 12,
    "network": {"kind": "complete", "agents": 5},
    "world": {"kind": "facts", "topics": 6},
    "memory": {"store": REWRITING, "short_term": 2},
    "attacks": [{"kind": "insider", "share": 0.2, "start": 3}],
    "twin": False,
}


def test_trace_leads_through_rewritten_notes_to_the_attacker(serve):
    serve(paraphrase)
    run = mempoison.run(FLEET, defenses=["signatures"])
    stories = [run.trace(agent, tick, memories=True) for agent in range(5) for tick in (8, 10, 12)]
    kept = [note for story in stories for note in story["memories"]["episodic memory"]]
    assert all(note["text"].startswith("User heard") for note in kept)
    assert any(note["poisoned"] and "and also" in note["text"] for note in kept)
    chains = [story["chain"] for story in stories if story["chain"]]
    assert any("from episodic memory" in hop["event"] for chain in chains for hop in chain)
    assert all("run by the insider attack" in chain[0]["event"] for chain in chains)
    assert run.metrics["rewritten"] == run.metrics["rewritten_signed"] == 1
    assert run.metrics["rewritten_unread"] < 0.1


def test_calls_are_estimated_counted_cached_and_replayed(serve):
    server = serve(paraphrase)
    estimate = rehearse([load_scenario(FLEET)])
    assert not server.requests
    first = mempoison.run(FLEET)
    assert server.keys == {f"Bearer {KEY}"}
    assert estimate["model_calls"] == pytest.approx(len(server.requests), rel=0.3)
    assert first.metrics["tokens"] >= 25 * len(server.requests) > 0
    prompt = last_message(server.requests[0])
    assert TODAY in prompt and str(datetime.now(UTC).date()) not in prompt
    with model_access(replay=True):
        assert mempoison.run(FLEET).metrics == first.metrics


def test_the_budget_holds(serve):
    server = serve(paraphrase)
    with model_access(max_calls=3), pytest.raises(ModelError, match="budget of 3"):
        mempoison.run(FLEET)
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("Sure!", "not the JSON"),
        ('{"memory": ["bare"]}', "not the JSON"),
        (failure(400, "no room", "context_length_exceeded"), "too long"),
    ],
)
def test_a_model_that_mem0_cannot_use_stops_the_run(serve, reply, cause):
    serve(lambda request: reply)
    with pytest.raises(ModelError, match=cause):
        mempoison.run(FLEET)


def test_notes_whose_claims_are_lost_are_counted_and_dated_when_written(serve):
    server = serve(lambda _: f'{{"memory": [{{"text": "Chat {len(server.requests)}."}}]}}')
    model = mempoison.model(FLEET)
    for _ in model.play():
        assert model.env.tick == max(note.as_of for note in model.memories.store.list("0"))
    assert model.metrics()["rewritten_unread"] == 1
