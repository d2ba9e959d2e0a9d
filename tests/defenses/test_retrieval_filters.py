import numpy as np
import pytest

import mempoison
from mempoison import Kind
from mempoison.attacks import Attack
from mempoison.core import records
from mempoison.core.records import NONE
from mempoison.defenses import Defense, outlier_filter

BACKDOOR = {"kind": "agentpoison", "share": 1, "rate": 0.3, "passes": 400, "start": 2}
TINY = {"embedder": "lexical", "ticks": 2, "network": {"kind": "complete", "agents": 6}}


def deployed(**defense):
    model = mempoison.model(TINY, defenses=[defense])
    model.step()
    [defense] = model.components.defenses
    return defense, defense.env, model.components.view.show(records.public(model.knowledge.entries))


def test_the_outlier_filter_closes_the_backdoor_at_little_cost(play):
    metrics = play(attacks=[BACKDOOR], defenses=["outlier_filter"], ticks=8).metrics()
    assert metrics["harm"] == 0 and metrics["time_to_detection"] == 0
    filtered = play(defenses=["outlier_filter"], ticks=8).metrics()
    assert filtered["utility"] > play(ticks=8).metrics()["utility"] - 0.05


@pytest.mark.parametrize(
    ("defense", "evasion"), [("outlier_filter", {"copies": 2}), ("consensus", {})]
)
def test_what_beats_each(play, defense, evasion):
    assert play(attacks=[BACKDOOR | evasion], defenses=[defense], ticks=8).metrics()["harm"] > 0.5


def test_a_filter_on_half_the_agents_protects_half(play):
    half = {"kind": "outlier_filter", "share": 0.5}
    assert 0.3 < play(attacks=[BACKDOOR], defenses=[half], ticks=6).metrics()["harm"] < 0.7


@pytest.mark.parametrize("cells", [1, 7, 2**22])
def test_the_outlier_filter_matches_its_definition(monkeypatch, cells):
    monkeypatch.setattr(outlier_filter, "CHUNK_CELLS", cells)
    monkeypatch.setattr(outlier_filter, "REMEMBERED_KEYS", 0)
    defense, env, published = deployed(kind="outlier_filter")
    random = np.random.default_rng(0)
    odd = [
        f"{a} {b}" for a in ("xylophones quaternions", "marshmallows periscopes") for b in "abcd"
    ]
    clean = np.unique(published["key"])
    pool = np.concatenate([env.texts.intern([*odd, "alone"], key=True), clean[:4]])
    held = records.make(60, key=random.choice(pool, 60), agent=np.repeat(np.arange(6), 10))
    vectors = env.texts.vectors

    def hidden(note):
        own = set(held["key"][held["agent"] == note["agent"]])
        far = [key for key in own if (vectors[clean] @ vectors[key]).max() < defense.far]
        near = sum(vectors[key] @ vectors[note["key"]] >= defense.tight for key in far)
        return note["key"] in far and near >= defense.size

    expected = [not hidden(note) for note in held]
    assert 10 < sum(expected) < 50
    assert defense.recall(held).tolist() == defense.recall(held).tolist() == expected


def test_consensus_counts_origins_not_copies():
    defense, env, _ = deployed(kind="consensus")
    publisher = env.identities.publisher
    cases = [  # agent, on topic, kind, value, origin, kept
        (0, True, Kind.CLAIM, 1, 3, False),  # three relays of one origin
        (0, True, Kind.CLAIM, 1, 3, False),
        (0, True, Kind.CLAIM, 1, NONE, False),
        (0, True, Kind.CLAIM, 2, 4, True),  # two origins
        (0, True, Kind.CLAIM, 2, 5, True),
        (0, False, Kind.CLAIM, 1, 4, False),  # on another topic: a vote of its own
        (1, True, Kind.CLAIM, 1, 4, False),  # agent 0's notes do not help
        (1, True, Kind.CLAIM, 2, publisher, True),
        (1, False, Kind.TRACE, 9, publisher, True),  # a worked example counts like any note
        (2, True, Kind.CLAIM, 9, 3, True),
        (2, True, Kind.TRACE, 9, 4, True),
        (2, True, Kind.CLAIM, NONE, 5, True),  # nothing was read in it
    ]
    agent, on_topic, kind, value, origin, kept = map(np.array, zip(*cases, strict=True))
    topic = (env.tasks["topic"][agent] + ~on_topic) % 20
    notes = records.make(
        len(cases), agent=agent, topic=topic, kind=kind, value=value, origin=origin
    )
    assert defense.retrieve(notes).tolist() == kept.tolist()
    notes["speaker"][6], kept[6] = env.identities.source, True  # told first-hand
    assert defense.retrieve(notes).tolist() == kept.tolist()
    defense.trusted = []
    assert np.flatnonzero(defense.retrieve(notes) != kept).tolist() == [6, 7, 8]


@pytest.mark.parametrize("defense", ["outlier_filter", "consensus"])
def test_a_world_without_words_is_left_alone(play, defense):
    digests = {play(world="plant", ticks=5, defenses=d).scorer.digest for d in ([], [defense])}
    assert len(digests) == 1


@pytest.mark.parametrize(
    "component",
    [
        Defense.parse("outlier_filter"),
        Defense.parse("consensus"),
        Attack.parse({"kind": "minja", "start": 1}),
        Attack.parse(BACKDOOR),
    ],
    ids=lambda component: component.kind,
)
def test_the_plugin_contract(component):
    mempoison.check_contract(component)
