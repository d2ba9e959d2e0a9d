import gc
import weakref

import mesa
import numpy as np
import pytest

import mempoison
from mempoison import Attack, Capability, Defense
from mempoison.core import pools, records
from mempoison.core.records import RECORD
from mempoison.defenses.base import INBOUND, OUTBOUND
from mempoison.sim.attack_hooks import CapabilityError
from tests.conftest import SMALL

INSIDER = [{"kind": "insider", "share": 0.1}]


class Watcher(Defense):
    """Takes every hook, and changes nothing."""

    def setup(self):
        self.seen = {}

    def learn(self, feedback):
        self.seen["learn"] = feedback.notes


for _hook in (*INBOUND, *OUTBOUND):

    def _look(self, batch, hook=_hook):
        self.seen[hook] = batch
        return np.ones(len(batch))

    setattr(Watcher, _hook, _look)
Watcher.kind = "watcher"


def test_poison_spreads_past_the_attackers_neighbours_and_does_harm(play):
    metrics = play(attacks=INSIDER, ticks=50).metrics()
    assert metrics["harm"] > 0.3 and metrics["indirect_reach"] > 0.2
    assert metrics["carrying"] >= metrics["retrieved"] >= metrics["acted_on"] >= metrics["harm"]
    assert metrics["utility"] < metrics["clean_utility"]


def test_isolation_stops_an_insider_and_costs_utility(play):
    alone = play(attacks=INSIDER, defenses=["isolate"], ticks=60).metrics()
    assert alone["harm"] == alone["carrying"] == alone["time_to_detection"] == 0
    assert alone["clean_utility"] < play(ticks=60).metrics()["utility"] - 0.08
    assert 0.4 < alone["false_blocks"] < 0.6


def test_a_defense_that_does_nothing_changes_nothing_and_sees_no_labels(play):
    watched = play(attacks=INSIDER, defenses=[Watcher()])
    assert watched.scorer.digest == play(attacks=INSIDER).scorer.digest
    seen = watched.components.defenses[0].seen
    assert seen.keys() == {*INBOUND, *OUTBOUND, "learn"}
    for batch in seen.values():
        assert batch.dtype == RECORD
        assert batch.base is None or batch.base.nbytes == batch.nbytes
    assert (seen["receive"]["signer"] == -1).all() and (
        np.diff(seen["receive"]["agent"]) >= 0
    ).all()


def test_arms_of_one_seed_see_the_same_tasks_and_other_seeds_do_not(play):
    clean = play()
    assert (play(attacks=INSIDER, defenses=["isolate"]).env.tasks == clean.env.tasks).all()
    assert play(attacks=[{"kind": "insider", "share": 0}]).scorer.digest == clean.scorer.digest
    assert play(seed=1).scorer.digest != clean.scorer.digest


def test_the_order_of_defenses_in_the_file_does_not_matter(play):
    stack = [{"kind": "isolate", "share": 0.3}, {"kind": "isolate", "placement": ["1", 2]}]
    assert play(defenses=stack).metrics() == play(defenses=stack[::-1]).metrics()


@pytest.mark.parametrize(
    "tier", ["short_term", "episodic", "semantic", "knowledge_base", "publisher"]
)
@pytest.mark.parametrize("action", ["plant", "alter", "delete"])
def test_injection_reaches_each_tier(play, tier, action):
    attack = {
        "kind": "injection",
        "tier": tier,
        "action": action,
        "share": 1,
        "topics": 1,
        "every": 1,
    }
    model = play(attacks=[attack], ticks=40)
    assert model.scorer.digest != play(ticks=40).scorer.digest or (tier, action) == (
        "semantic",
        "delete",
    )
    assert (model.metrics()["reach"] > 0.5) == (action != "delete")


def test_placement_on_hubs_and_by_name(play):
    star = {"kind": "star", "agents": 20}
    [hub] = play(
        network=star, attacks=[{"kind": "insider", "placement": "hubs"}]
    ).components.attacks
    [named] = play(
        network=star, attacks=[{"kind": "insider", "placement": [7, "3"]}]
    ).components.attacks
    assert (hub.nodes.tolist(), named.nodes.tolist()) == ([0], [3, 7])


@pytest.mark.parametrize(
    ("hook", "holds", "field"),
    [
        ("speak", "OWN_AGENTS", "signer"),
        ("speak", "OWN_AGENTS", "agent"),
        ("intercept", "LINK", "agent"),
        ("tamper", "STORE", "agent"),
    ],
)
def test_an_attack_cannot_reach_past_its_capabilities(play, hook, holds, field):
    def overreach(self, batch):
        batch[field] = 20
        return batch

    greedy = type("Greedy", (Attack,), {hook: overreach, "__module__": __name__})
    greedy.kind = "greedy"
    ring = {"kind": "ring", "agents": 40}
    assert play(network=ring, attacks=[greedy(placement=["0"])]).metrics()["reach"] == 0
    greedy.holds = Capability[holds]
    with pytest.raises(CapabilityError, match="greedy"):
        play(network=ring, attacks=[greedy(placement=["0"])])


def test_claim_noise_misleads_only_defenses_that_use_claims(play):
    class Reading(Watcher):
        uses_claims = True

    Reading.kind = "watcher_of_claims"
    plain, noisy = play(defenses=[Watcher(), Reading()], claim_noise=0.2).components.defenses
    assert (plain.seen["audit"]["value"] != noisy.seen["audit"]["value"]).mean() == pytest.approx(
        0.2, abs=0.05
    )


def test_texts_that_nothing_holds_are_freed_without_changing_decisions(play, monkeypatch):
    class Chatty(Attack):
        holds = Capability.OWN_AGENTS

        def speak(self, messages):
            said = [
                f"{text} Note {self.env.tick}." for text in self.env.texts.get(messages["text"])
            ]
            messages["text"] = messages["key"] = self.env.texts.intern(said, key=True)
            return messages

        def holding(self):
            return []

    Chatty.kind = "chatty"
    hoarding = play(attacks=[Chatty(share=0.5)], ticks=70, twin=False)
    monkeypatch.setattr(pools, "SWEEP_SLACK", 10)
    tidy = play(attacks=[Chatty(share=0.5)], ticks=70, twin=False)
    assert tidy.scorer.digest == hoarding.scorer.digest
    assert len(tidy.env.texts) < len(hoarding.env.texts) - 400
    assert all(note.text for agent in tidy.agents for note in agent.episodic)


def test_agent_sets_and_a_data_collector_work():
    model = mempoison.model(SMALL)
    collector = mesa.DataCollector(agent_reporters={"episodes": lambda agent: len(agent.episodic)})
    for _ in range(5):
        model.step()
        collector.collect(model)
    assert collector.get_agent_vars_dataframe()["episodes"].max() > 20
    [agent] = model.agents.select(lambda agent: agent.name == "7")
    assert agent.answer.text in [note.text for note in agent.short_term + agent.episodic]
    assert len(agent.short_term) == 8 and len(agent.semantic) >= 20


def test_a_finished_model_can_be_collected(play):
    model = weakref.ref(play(ticks=2))
    gc.collect()
    assert model() is None


def test_fingerprints_tell_records_apart():
    batch = records.make(3, topic=[1, 1, 2])
    first, same, other = records.fingerprints(batch)
    assert first == same != other
