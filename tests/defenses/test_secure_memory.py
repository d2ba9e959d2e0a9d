import json
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mempoison
from mempoison import Attack, Capability
from mempoison.core import pools
from mempoison.defenses.provenance import signed_words
from tests.conftest import SMALL

SECURE = ["signatures", "hash_chain"]


def attack(kind, **settings):
    return [{"kind": kind, "share": 0.15, "topics": 0.5, **settings}]


@pytest.mark.parametrize("kind", ["tamper", "forge", "replay"])
def test_outsiders_harm_the_undefended_and_not_the_signed(play, kind):
    open_, secure = (
        play(attacks=attack(kind), defenses=d, ticks=45).metrics() for d in ([], SECURE)
    )
    assert open_["harm"] > 0.15 and abs(secure["harm"]) <= 0.01
    # A replay in the very tick of the original is an honest record's twin, and counts as one.
    assert secure["carrying"] == 0 and secure["false_blocks"] <= 0.001 * (kind == "replay")
    assert secure["clean_utility"] == open_["clean_utility"]


def test_an_insider_beats_signatures_and_an_invented_attribution_beats_all_but_provenance(play):
    assert play(attacks=attack("insider"), defenses=SECURE).metrics()["harm"] > 0.2
    invented = attack("forge", mode="attribute")
    assert play(attacks=invented, defenses=SECURE).metrics()["harm"] > 0.2
    assert play(attacks=invented, defenses=["provenance"]).metrics()["reach"] == 0


def test_shortcuts_change_neither_decisions_nor_costs(play):
    def run(shortcuts):
        stack = [{"kind": "signatures", "shortcuts": shortcuts}, "hash_chain", "provenance"]
        attacks = [a for kind in ("forge", "replay", "insider") for a in attack(kind, start=2)]
        model = play({"network.agents": 10}, attacks=attacks, defenses=stack, ticks=10, twin=False)
        return model.scorer.digest, model.metrics()

    assert run(True) == run(False)
    assert run(True)[1]["verifications"] > run(True)[1]["messages"]


@pytest.mark.parametrize(
    ("defense", "share"),
    [*product(["signatures", "hash_chain", "encryption"], [1, 0.5]), ("provenance", 1)],
)
def test_nothing_honest_is_rejected_while_envelopes_are_being_freed(
    play, monkeypatch, defense, share
):
    monkeypatch.setattr(pools, "SWEEP_SLACK", 10)
    settings = {"kind": defense, "share": share} | (
        {"count_once": False} if defense == "provenance" else {}
    )
    assert play(defenses=[settings]).scorer.digest == play().scorer.digest


@pytest.mark.parametrize("mode", ["edit", "delete", "reorder", "rollback"])
def test_the_chain_exposes_each_kind_of_tampering_and_no_eviction(play, mode):
    assert (
        play(attacks=attack("tamper", mode=mode), defenses=["hash_chain"]).metrics()["chain_alarms"]
        > 50
    )
    forgetful = play(
        {"memory.forget_on_failure": True},
        defenses=["hash_chain", "secure_consolidation"],
        ticks=15,
    )
    assert forgetful.metrics()["chain_alarms"] == 0


def test_without_the_anchor_a_rollback_passes_and_an_edit_does_not(play):
    loose = [{"kind": "hash_chain", "anchor": False}]
    rollback = attack("tamper", mode="rollback", depth=5)
    fooled = play(attacks=rollback, defenses=loose)
    assert fooled.metrics()["chain_alarms"] == 0
    assert fooled.scorer.digest == play(attacks=rollback).scorer.digest
    assert play(attacks=attack("tamper"), defenses=loose).metrics()["carrying"] == 0


@pytest.mark.parametrize("mode", ["edit", "delete", "rollback"])
def test_the_manifest_exposes_tampering_with_the_knowledge_base(play, mode):
    tampering = attack("tamper", mode=mode, store="knowledge_base", depth=5)
    metrics = play({"world.lag": 2}, attacks=tampering, defenses=["signatures"]).metrics()
    assert metrics["manifest_alarms"] > 5 and metrics["reach"] == 0
    assert play({"world.lag": 2}, defenses=["signatures"]).metrics()["manifest_alarms"] == 0


def test_a_closed_registry_keeps_sybils_out(play):
    closed = {"kind": "signatures", "enrolment": "closed"}
    assert play(attacks=attack("sybil"), defenses=["signatures"]).metrics()["harm"] > 0.2
    assert play(attacks=attack("sybil"), defenses=[closed]).metrics()["reach"] == 0


def test_provenance_survives_many_hops_and_consolidation_and_counts_an_origin_once(play):
    model = play(defenses=["provenance"])
    [provenance], entries = model.components.defenses, model.memories.entries
    episodes = entries[:, 8:56][entries[:, 8:56]["speaker"] != entries[:, 8:56]["agent"]]
    origins, words = signed_words(provenance, episodes)
    assert (origins == episodes["origin"]).all() and all(words)
    paths = model.env.envelopes.read(episodes, "provenance")
    assert provenance.paths.hops(paths)["length"].max() >= 4
    assert (provenance.recall_top(episodes[:1].repeat(10)) == 1).sum() == 1


@pytest.mark.parametrize("hook", ["intercept", "tamper", "edit_knowledge"])
def test_under_encryption_an_outsider_reads_nothing_and_looking_changes_nothing(play, hook):
    def look(self, batch):
        self.seen += self.env.texts.get(batch["text"]) + batch["topic"].tolist()
        return batch

    holds = Capability.LINK | Capability.STORE | Capability.KNOWLEDGE_BASE
    spy = type(
        "Spy",
        (Attack,),
        {hook: look, "setup": lambda self: setattr(self, "seen", []), "__module__": __name__},
    )
    spy.kind, spy.holds = "spy", holds
    blind, sighted = (play(attacks=[spy()], defenses=d, ticks=15) for d in (["encryption"], []))
    assert (
        set(blind.components.attacks[0].seen) == {"", -1}
        and len(set(sighted.components.attacks[0].seen)) > 20
    )
    assert blind.scorer.digest == sighted.scorer.digest and blind.metrics()["reach"] == 0


@pytest.mark.parametrize("kind", ["forge", "injection"])
def test_encryption_rejects_what_outsiders_write(play, kind):
    assert play(attacks=attack(kind), defenses=["encryption"]).metrics()["carrying"] == 0


def test_secure_consolidation_reports_its_measures_and_lets_unverified_claims_expire(play):
    once = attack("insider", share=0.025, start=3, stop=4)
    assert play({"world.changes": 0}, attacks=once).metrics()["carrying"] > 0.1
    metrics = play({"world.changes": 0}, attacks=once, defenses=["secure_consolidation"]).metrics()
    assert metrics["reach"] > 0 == metrics["carrying"]
    assert all(
        0.5 < metrics[name] <= 1
        for name in ("credibility", "correctness", "integrity", "robustness")
    )


def test_forensics_names_the_insiders_and_cleans_up(play):
    metrics = play(
        {"network.agents": 120}, attacks=["insider"], defenses=["forensics"], ticks=40, twin=False
    ).metrics()
    assert metrics["forensics_precision"] == metrics["forensics_recall"] == 1
    assert metrics["carrying"] == 0 < metrics["reach"]


@pytest.mark.parametrize(
    ("table", "damage"),
    [
        ("log_records", lambda t: t.assign(text=t["text"].astype(str).mask(t.index == 9, "No."))),
        ("log_records", lambda t: t.assign(as_of=t["as_of"] + (t.index == 9))),
        ("log_records", lambda t: t.drop(9)),
        ("log_records", lambda t: t[::-1]),
        ("log_records", lambda t: pd.concat([t, t[:1].assign(counter=999)])),
        ("log_links", lambda t: t[:-1]),
        ("log_heads", lambda t: t[1:]),
        ("log_heads", lambda t: t.assign(signature=np.roll(t["signature"], 1))),
    ],
)
def test_verify_accepts_a_run_and_catches_damage(cli, monkeypatch, table, damage):
    monkeypatch.setattr("mempoison.api.report_run", lambda run: None)
    mempoison.run(SMALL, {"network.agents": 8}, ticks=6, defenses=SECURE, out="run")
    status, out, _ = cli("verify", "run")
    assert status == 0 and "All 8 logs verify" in out and "simulated" in out
    damage(pd.read_parquet(f"run/{table}.parquet")).to_parquet(f"run/{table}.parquet")
    assert cli("verify", "run")[0] == 1


def test_verify_can_be_held_to_known_keys_and_needs_logs(cli):
    signed, plain = (mempoison.run(SMALL, ticks=3, defenses=d) for d in (SECURE, []))
    keys = json.loads(cli("verify", signed.folder, "--json")[1])["keys"]
    Path("keys.txt").write_text("\n".join(keys[1:]))
    assert json.loads(cli("verify", signed.folder, "--keys", "keys.txt", "--json")[1])[
        "faulty"
    ] == ["0"]
    assert "hash_chain" in cli("verify", plain.folder)[2]


def test_overlapping_deployments_of_signatures_reject_nothing_honest(play):
    hubs = {"kind": "signatures", "share": 0.3, "placement": "hubs"}
    both = play(defenses=[hubs, {"kind": "signatures", "share": 0.8}])
    assert both.scorer.digest == play().scorer.digest
