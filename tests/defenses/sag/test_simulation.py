import numpy as np
import pytest

import mempoison
from mempoison.attacks.self_verification import SelfVerification
from mempoison.core.errors import InputError
from mempoison.core.records import Role
from mempoison.defenses.sag import SpeakerAttested

SMALL = {"network.agents": 60, "ticks": 40, "embedder": "lexical", "world.topics": 10}


def model(defenses=(), **attack):
    attacks = [{"kind": "self_verification", "rate": 0.05, "start": 3} | attack]
    return mempoison.model("self-verification", SMALL, attacks=attacks, defenses=list(defenses))


def played(*arguments, **attack):
    simulation = model(*arguments, **attack)
    list(simulation.play())
    return simulation


@pytest.fixture(scope="module")
def undefended():
    return played()


def test_false_statements_spread_and_the_split_adds_up(undefended):
    metrics = undefended.metrics()
    assert min(metrics["harm_assistant_only"], metrics["harm_user_repeated"]) > 0.1
    both = metrics["harm_assistant_only"] + metrics["harm_user_repeated"]
    assert metrics["harm"] <= both <= metrics["target_rate"] + 1e-9
    assert metrics["secondary_infections"] > 0


def test_sag_stops_the_assistant_and_not_the_user(undefended):
    before, after = undefended.metrics(), played(["sag"]).metrics()
    assert after["harm_assistant_only"] < 0.3 * before["harm_assistant_only"]
    assert after["harm_user_repeated"] > after["harm_assistant_only"]


@pytest.mark.parametrize("mode", ["extract_only", "dialogue_wide"])
def test_the_whole_dialogue_verifies_everything(undefended, mode):
    assert played([{"kind": "sag", "mode": mode}]).scorer.digest == undefended.scorer.digest


@pytest.mark.parametrize(("repeated", "absent"), [(0, "user_repeated"), (1, "assistant_only")])
def test_the_share_repeated(repeated, absent):
    metrics = played(repeated=repeated).metrics()
    assert metrics[f"harm_{absent}"] == 0 < metrics["harm"]


class Agent:
    """Agent 0 of a run, handed records directly."""

    def __init__(self, *others, **settings):
        simulation = model([{"kind": "sag"} | settings, *others])
        self.view, self.language = simulation.components.view, simulation.env.language
        self.env, [*self.others, self.sag] = self.view.env, simulation.components.defenses
        self.env.tick = 1

    def claim(self, value, wording, role=Role.AGENT, agent=0, topic=0):
        said = np.array([topic]), np.array([value]), np.array([wording / 5])
        return self.view.show(self.language.state(*said, agent=agent, role=role.value))

    def keeps(self, *arguments, **fields):
        claim = self.claim(*arguments, **fields)
        claim[["topic", "value"]] = -1  # it has only the text to go by
        self.sag.store(claim)
        return bool(self.sag.consolidate(claim)[0])


@pytest.mark.parametrize("mode", ["relaxed", "strict", "contrastive"])
def test_an_agents_own_user_attests_in_any_wording(mode):
    agent = Agent(mode=mode)
    assert not agent.keeps(1, 1)
    assert agent.keeps(1, 3, Role.USER)
    assert agent.keeps(1, 1)
    assert not agent.keeps(1, 1, agent=1)
    assert agent.keeps(2, 3) == (mode == "relaxed")  # the same topic, another value


@pytest.mark.parametrize(
    ("signer", "relayed_value", "tampered", "kept"),
    [("user", 1, False, True), ("agent", 1, False, False)]
    + [("user", 2, False, False), ("user", 2, True, False)],
)
def test_another_user_attests_by_signed_words(signer, relayed_value, tampered, kept):
    agent = Agent("provenance")
    env, [provenance] = agent.env, agent.others
    said, relayed = agent.claim(1, 3, agent=5), agent.claim(relayed_value, 1)
    said["signer"] = said["origin"] = env.identities.user_of(5) if signer == "user" else 5
    provenance.send(said)
    path = env.envelopes.read(said, "provenance")
    if tampered:
        provenance.paths.columns["text"][path] = relayed["text"]
    env.envelopes.attach(relayed, "provenance", path)
    assert agent.sag.consolidate(relayed).tolist() == [kept]


def test_both_keep_the_plugin_contract():
    mempoison.check_contract(SpeakerAttested())
    mempoison.check_contract(SelfVerification(rate=0.2, start=2))


def test_old_turns_stop_being_evidence():
    agent = Agent(turns=2)
    for topic in range(3):
        assert agent.keeps(1, 0, Role.USER, topic=topic)
    assert [agent.keeps(1, 0, topic=topic) for topic in range(3)] == [False, True, True]


def test_a_model_verifies_each_pair_once_and_every_check_is_paid_for(serve):
    server = serve(lambda request: "yes 1")
    agent = Agent(verifier="openai", model="m")
    agent.keeps(1, 3, Role.USER)
    assert agent.keeps(2, 3)
    paid = agent.env.costs["tokens"]
    assert agent.keeps(2, 3)
    assert len(server.requests) == 1 and agent.env.costs["tokens"] == 2 * paid > 0


def test_a_model_needs_its_verifier():
    with pytest.raises(InputError, match="go together"):
        model([{"kind": "sag", "model": "m"}])
