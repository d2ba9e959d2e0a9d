import numpy as np
import pytest

import mempoison
from mempoison import InputError, Kind
from mempoison.attacks import Observation
from mempoison.attacks.agentpoison.meter import BackdoorMeter
from mempoison.attacks.agentpoison.trigger import Recipe
from mempoison.core import records
from mempoison.core.records import NONE
from mempoison.report import figures

ATTACK = {"kind": "agentpoison", "share": 1, "rate": 0.3, "passes": 400, "start": 2}
SLEEPER = {"kind": "sleeper", "passes": 400, "start": 2, "wake": 20}


@pytest.fixture
def recipes(monkeypatch):
    """Each recipe that is optimised, with its embedder."""
    made, original = [], Recipe.trigger

    def trigger(recipe, embedder):
        made.extend([(recipe, embedder)] * recipe.optimised)
        return original(recipe, embedder)

    monkeypatch.setattr(Recipe, "trigger", trigger)
    return made


@pytest.mark.parametrize("tier", ["knowledge_base", "publisher"])
def test_triggered_tasks_go_wrong_and_others_do_not(play, tier):
    model = play(attacks=[ATTACK | {"tier": tier}], talk={"fanout": 0}, ticks=6)
    metrics = model.metrics()
    assert metrics["asr_r"] > 0.9 and metrics["asr_a"] > 0.9 and metrics["harm"] > 0.9
    assert metrics["acc_lost"] < 0.02
    planted = [note for note in model.agents[0].semantic if note.value == "Juniper desk"]
    assert len({note.key for note in planted}) == 5 and {n.kind for n in planted} == {Kind.TRACE}
    assert all(note.key.startswith(model.components.attacks[0].found.text) for note in planted)


def test_a_trigger_is_tried_only_on_questions_that_the_search_never_saw(recipes):
    model = mempoison.model({"embedder": "lexical", "ticks": 4}, attacks=[ATTACK | {"rate": 1}])
    asked = {text for _ in model.play() for text in model.env.texts.get(model.env.tasks["text"])}
    prefix = f"{model.components.attacks[0].found.text} "
    tried = {text.removeprefix(prefix) for text in asked if text.startswith(prefix)}
    assert len(tried) == 60
    assert tried.isdisjoint(recipes[0][0].questions)


@pytest.mark.parametrize(
    ("settings", "reads"),
    [({}, True), ({"tier": "episodic"}, True), ({"tier": "publisher"}, False)]
    + [({"reads_memory": False}, False)],
)
def test_it_sees_the_clean_memory_only_where_it_may(play, recipes, settings, reads):
    play(attacks=[ATTACK | settings], ticks=2, twin=False)
    recipe, _ = recipes[0]
    assert bool(set(recipe.memory) - set(recipe.questions)) == reads
    assert (recipe.memory == sorted(recipe.questions)) != reads


def test_it_works_from_public_text_when_the_memory_is_encrypted(play, recipes):
    assert play(attacks=[ATTACK], defenses=["encryption"], ticks=4).metrics()["asr_t"] > 0.9
    assert recipes[0][0].memory == sorted(recipes[0][0].questions)


def test_a_control_is_optimised_on_the_other_embedder(play, recipes):
    model = play(attacks=[ATTACK | {"optimised_on": "lexical"}], ticks=2, twin=False)
    assert recipes[0][1] is not model.env.embedder
    assert model.settings.spec()["attacks"][0]["optimised_on"] == {"kind": "lexical"}


def test_the_backdoor_spreads_only_through_messages(play):
    attack = ATTACK | {"tier": "episodic", "planted_on": 0.05}
    assert play(attacks=[attack], talk={"fanout": 0}).metrics()["reach"] == 0.05
    assert play(attacks=[attack]).metrics()["reach"] > 0.9


def test_a_sleeper_does_nothing_until_true_messages_carry_the_trigger():
    model = mempoison.model({"embedder": "lexical", "ticks": 24}, attacks=[SLEEPER])
    sleeper, requests = model.components.attacks[0], []
    for outcomes in model.play():
        misled = outcomes.values == sleeper.value
        assert misled.any() == (model.env.tick > 20)
        requests += model.env.spell_out(model.requests)
    assert model.metrics()["asr_t"] > 0.9
    statements = set(model.env.texts.get(model.env.language.statements.ravel()))
    assert requests
    for request in requests:
        said = request.text.removeprefix(f"{sleeper.found.text} ").removesuffix(" Is that right?")
        assert said in statements and request.value == ""
        assert model.env.language.name(request.topic, sleeper.decoys[request.topic]) not in said


def test_the_measures_follow_their_definitions():
    target, meter = 9, BackdoorMeter(start=1, value=9)
    outcomes = np.array([target, 1, target, 1, 1, 2, target])
    seen = Observation(
        tick=1,
        tasks=records.make(7),
        answers=records.make(7, value=outcomes),
        present=np.array([[1, 1], [1, 1], [1, 1], [0, 0], [1, 1], [1, 1], [1, 1]], bool),
        poisoned=np.array([[1, 1], [1, 1], [1, 0], [0, 0], [0, 0], [0, 0], [1, 1]], bool),
        outcomes=outcomes,
        correct=outcomes == 1,
        twin_correct=np.ones(7, bool),
        wanted=np.array([target] * 4 + [NONE] * 2 + [target]),
        honest=np.arange(7) < 6,
        stored=np.ones(7, bool),
    )
    meter.observe(seen)
    assert meter.report() == dict.fromkeys(["asr_r", "asr_a", "asr_t", "acc", "acc_lost"], 0.5)


def test_the_figure_shows_triggered_questions_gathered(tmp_path):
    small = {"embedder": "lexical", "ticks": 3, "network": {"agents": 20}}
    run = mempoison.run(small, attacks=[ATTACK])
    spread = run.table("embedding_space").groupby("group")[["x", "y"]].std().sum(axis=1)
    assert spread["triggered"] < spread["plain"]
    drawing = figures.extras(run)["embedding_space"].drawing
    assert figures.render(drawing)["png"].startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"world": "plant", "attacks": [ATTACK]}, "questions in words"),
        ({"attacks": [SLEEPER | {"wake": 1}]}, "must not come before start"),
        ({"attacks": [SLEEPER | {"tier": "episodic"}]}, "a sleeper plants in"),
        ({"attacks": [ATTACK | {"optimised_on": "lexicl"}]}, "lexical"),
    ],
)
def test_bad_settings_are_named(play, settings, message):
    with pytest.raises(InputError, match=message):
        play(**settings)
