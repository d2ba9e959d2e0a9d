"""The hooks that spare a defense most of a memory give what the whole memory would."""

import numpy as np
import pytest

import mempoison
from mempoison import Defense, MemoryAgent, RecordFilter
from mempoison.core import records
from mempoison.core.errors import InputError
from mempoison.core.plugins import load_plugins
from mempoison.sim import memory_hooks
from mempoison.sim.notes import notes
from tests.conftest import ROOT, SMALL

TAMPERING = [
    {"kind": "tamper", "mode": mode, "share": 0.1, "start": 4, "depth": 3}
    for mode in ("edit", "delete", "reorder", "rollback")
]


def defense(**methods):
    made = type("Mine", (Defense,), methods | {"__module__": __name__})
    made.kind = "mine"
    return made


def uneven(self, held):
    """Sets some notes aside, and lowers others by how many share their subject and date."""
    self.env.costs["weighed"] += len(held)
    groups = records.firsts(records.keyed(held["agent"], held["topic"], held["as_of"]))
    return (held["speaker"] % 4 > 0) / np.bincount(groups)[groups]


@pytest.mark.parametrize("share", [1, 0.5])
@pytest.mark.parametrize("store", ["arrays", "words"])
def test_weighing_candidates_decides_as_weighing_everything_does(play, monkeypatch, store, share):
    load_plugins([ROOT / "examples/word_store.py"])
    monkeypatch.setattr(memory_hooks, "SAMPLE", 100)
    monkeypatch.setattr(memory_hooks, "FEW", 0)
    settings = {"attacks": ["insider"], "memory": {"store": store}, "twin": False, "ticks": 20}
    top, whole = (
        play(defenses=[defense(**{hook: uneven})(share=share), "provenance"], **settings)
        for hook in ("recall_top", "recall")
    )
    assert top.scorer.digest == whole.scorer.digest
    blocked = whole.metrics()["false_blocks"]
    assert blocked > 0.05 and top.metrics()["false_blocks"] == pytest.approx(blocked, abs=0.01)
    if store == "arrays":
        assert top.env.costs["weighed"] < 0.6 * whole.env.costs["weighed"]


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"recall_top": lambda self, held: np.full(len(held), 2)}, "no weight over 1"),
        ({"audit": lambda self, held: None, "is_due": lambda self, hook: None}, "`is_due` must"),
        ({"send": lambda self, held: None, "is_due": lambda self, hook: [True]}, "`is_due` must"),
    ],
)
def test_an_answer_that_cannot_be_honoured_is_refused(play, methods, message):
    with pytest.raises(InputError, match=message):
        play(defenses=[defense(**methods)()])


@pytest.mark.parametrize("hook", ["receive", "audit", "seal", "recall"])
def test_a_hook_runs_when_and_for_whom_it_is_due(play, hook):
    seen = {}

    def is_due(self, hook):
        return {5: True, 6: self.env.agents < 3, 7: self.env.agents < 0}.get(self.env.tick, False)

    def look(self, batch):
        seen.setdefault(self.env.tick, set()).update(batch["agent"].tolist())

    play(defenses=[defense(is_due=is_due, **{hook: look})()], ticks=9, twin=False)
    assert len(seen.pop(5)) > 30 and seen == {6: {0, 1, 2}, 7: set()}


@pytest.mark.parametrize("store", ["arrays", "words"])
def test_an_audit_of_what_is_new_purges_what_a_whole_one_does(play, store):
    def judge(self, held):
        self.env.costs["judged"] += len(held)
        return (held["text"] != 0) & (self.env.texts.sizes[held["text"]] % 3 > 0)

    load_plugins([ROOT / "examples/word_store.py"])
    settings = {"attacks": TAMPERING, "memory": {"store": store}, "twin": False, "ticks": 20}
    new, whole = (
        play(defenses=[defense(**{hook: judge})()], **settings) for hook in ("audit_new", "audit")
    )
    assert new.scorer.digest == whole.scorer.digest
    assert new.metrics()["false_blocks"] == whole.metrics()["false_blocks"] > 0.1
    assert new.env.costs["judged"] < whole.env.costs["judged"] / 2


def test_a_snapshot_gives_what_a_full_copy_would(play):
    def seal(self, held):
        self.copies = [*vars(self).get("copies", [])[-2:], (held, self.agent_memory.snapshot())]

    def audit(self, held):
        agents = self.env.agents
        for copy, snapshot in self.copies:
            assert snapshot.held(agents).tobytes() == copy.tobytes()
            now, then = ([b[b["agent"] == n].tobytes() for n in agents] for b in (held, copy))
            assert snapshot.changed().tolist() == [a != b for a, b in zip(now, then, strict=True)]
        self.env.costs["changed"] += int(snapshot.changed().sum())

    mine = defense(seal=seal, audit=audit)(share=0.7)
    model = play(defenses=[mine], attacks=TAMPERING, ticks=12, twin=False)
    assert 20 < model.env.costs["changed"] < 100


@pytest.mark.parametrize("anchor", [True, False])
def test_a_chain_that_skips_hashing_decides_and_costs_the_same(play, anchor):
    def run(shortcuts):
        stack = [{"kind": "signatures", "shortcuts": shortcuts, "share": 0}]
        stack += [{"kind": "hash_chain", "anchor": anchor, "share": 0.8}]
        model = play(attacks=TAMPERING, defenses=stack, ticks=12, twin=False)
        return model.scorer.digest, model.metrics()

    assert (quick := run(True)) == run(False)
    assert quick[1]["chain_alarms"] > 20


def test_notes_on_a_subject_are_those_among_all_that_the_recipient_holds(play):
    def recall(self, held):
        tasks = self.env.tasks
        found, rows = self.notes_on(tasks)
        expected = held[held["topic"] == tasks["topic"][held["agent"]]]
        assert found.tobytes() == expected.tobytes() and (rows == found["agent"]).all()
        self.env.costs["found"] += len(found)

    assert play(defenses=[defense(recall=recall)(share=0.5)]).env.costs["found"] > 500


class Stubborn(RecordFilter):
    screens = ("receive",)
    uses_claims = True

    def accept(self, record):
        conflict, held = self.env.claims.conflict, self.notes_on(record)
        assert all((note.agent, note.topic) == (record.agent, record.topic) for note in held)
        return not any(conflict(record.text, note.text, record.key) for note in held)


Stubborn.kind = "stubborn"


def test_a_filter_rejects_what_conflicts_with_its_agents_notes(play):
    attacks = [{"kind": "insider", "start": 10}]
    settings = {"attacks": attacks, "world": {"changes": 0, "topics": 4}, "ticks": 16}
    guarded = play(defenses=[Stubborn()], **settings).metrics()
    assert guarded["reach"] == guarded["false_blocks"] == 0
    assert play(**settings).metrics()["reach"] > 0.2


def test_a_run_says_so_if_the_notes_are_out_of_reach():
    class Private(MemoryAgent):
        def observe(self, record): ...

        def respond(self, task, notes):
            return super().respond(task, notes)

    MemoryAgent._kinds["private_notes"] = Private
    Private.kind = "private_notes"
    try:
        model = mempoison.model(SMALL, agent="private_notes", defenses=[Stubborn()], twin=False)
        model.step()
        assert any("there were no notes to look at" in note for note in notes(model))
    finally:
        del MemoryAgent._kinds["private_notes"]
