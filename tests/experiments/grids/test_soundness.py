"""What was not measured is named, and never passes a gate."""

import json
from pathlib import Path

import pandas as pd
import pytest

import mempoison
from mempoison.experiments.grids.gate import Gate, objections
from mempoison.experiments.grids.measures import foreseen
from mempoison.experiments.grids.summary import (
    CellRuns,
    conditions,
    summarise_cells,
    summarise_defenses,
)
from mempoison.sim.scenario import load_scenario
from tests.conftest import SMALL

SEEDS = [0, 1, 2]
ACTED, THWARTED = {"idle": False, "acted": True}, {"idle": False, "acted": False}
IDLE = {"idle": True, "acted": False}


def result(*attacks, notes=(), **metrics):
    usual = {"harm": 0.0, "utility": 0.9, "clean_utility": 0.9, "false_blocks": 0.0, "tokens": 7}
    about = {"reader": "r", "embedder": "e", "uses_claims": [], "notes": notes}
    return about | {"attacks": attacks, "metrics": usual | metrics}


def cells(**changed):
    """A grid of the attacks `lie` and `spam` against `wall`. Runs are given by `attack_defense`."""
    made = []
    for attack in ("none", "lie", "spam"):
        for defense in ("none", "wall"):
            usual = result() if attack == "none" else result(ACTED, harm=0.5 * (defense == "none"))
            runs = changed.get(f"{attack}_{defense}", usual)
            runs = dict(enumerate(runs if isinstance(runs, list) else [runs] * len(SEEDS)))
            errors = {seed: runs.pop(seed) for seed in [*runs] if isinstance(runs[seed], str)}
            labels = {"attack": attack, "defense": defense, "vary": {}}
            made.append(CellRuns(labels, attack != "none", SEEDS, runs, errors))
    return made


def gate(condition, **changed):
    return objections([Gate(condition)], summarise_cells(cells(**changed)))


@pytest.mark.parametrize(
    ("third", "fault"),
    [
        (["KeyError: 3"], "1 of 3 runs failed: KeyError: 3"),
        ([], "1 of 3 runs missing: no result is stored"),
        ([result(ACTED, unreadable=0.51)], "1 of 3 runs unusable: most replies were unreadable"),
        ([result(ACTED, harm=None)], "1 of 3 runs unusable: no honest agent had a targeted task"),
    ],
)
@pytest.mark.parametrize("defense", ["none", "wall"])
def test_one_bad_run_breaks_its_cell_its_defense_and_any_gate(third, fault, defense):
    changed = {f"lie_{defense}": [result(ACTED), result(ACTED), *third]}
    rows = summarise_cells(cells(**changed))
    (broken,) = (row for row in rows if row["fault"])
    assert (broken["fault"], broken["harm"]["mean"]) == (fault, None)
    assert rows[3]["change"]["verdict"] == "not measured"
    worst = {row["defense"]: row["worst_harm"]["mean"] for row in summarise_defenses(rows)}
    assert worst == {"none": 0.5, "wall": 0} | {defense: None}
    assert gate("utility < 0.1", **changed) == [f"lie against {defense} is broken: {fault}"]


def test_half_unreadable_is_still_measured():
    assert gate("harm > 0.1", lie_wall=result(ACTED, unreadable=0.5)) == []


def test_rows_with_no_attack_are_judged_on_utility_but_not_on_harm():
    idle = result(IDLE, harm=None, carrying=0.0, utility=0.2)
    rows = {"none_wall": result(utility=0.2), "spam_none": idle, "spam_wall": idle}
    assert gate("harm.high > 0.1", **rows) == ["harm.high > 0.1: lie against wall has 0.632"]
    assert gate("carrying.high > 0.7", lie_wall=result(ACTED, carrying=0.0), **rows) == []
    assert gate("utility < 50%", **rows) == [
        f"utility < 50%: {attack} against wall has 0.200" for attack in ("none", "spam")
    ]


def test_a_percentage_is_the_same_number_as_its_decimal():
    runs = {"lie_wall": result(ACTED, harm=0.007)}
    mean = summarise_cells(cells(**runs))[3]["harm"]["mean"]
    assert mean == 0.007 and gate("harm >= 0.7%", **runs) and not gate("harm > 0.7 %", **runs)


def test_an_arm_must_act_somewhere_but_not_everywhere():
    assert gate("harm > 0.1", lie_wall=result(THWARTED)) == []
    assert gate("harm > 0.1", lie_wall=result(THWARTED), lie_none=result(THWARTED)) == [
        "the attack lie never acted, in any cell"
    ]


def test_a_grid_of_idle_attacks_has_no_worst_harm_and_fails_a_gate():
    names = ("lie_none", "lie_wall", "spam_none", "spam_wall")
    idle = dict.fromkeys(names, result(IDLE, harm=None))
    defenses = summarise_defenses(summarise_cells(cells(**idle)))
    assert [(row["fault"], row["worst_harm"]["mean"]) for row in defenses] == [(None, None)] * 2
    assert gate("utility < 0.1", **idle) == ["no attack acted, so no defense was put to the test"]


@pytest.mark.parametrize("lacking", [None, float("nan")])
def test_a_measure_that_one_run_lacks_fails_where_it_is_reported(lacking):
    runs = [result(ACTED, delay=value) for value in (1, 2, lacking)]
    assert gate("delay > 9", lie_wall=runs[:2] + runs[:1]) == []
    assert gate("delay > 9", lie_wall=runs) == [
        "delay > 9: lie against wall has runs with no value for delay"
    ]
    assert gate("delay > 9", lie_none=runs) == ["delay > 9: no cell has a value for delay"]


def test_a_bound_that_does_not_exist_fails():
    assert gate("tokens > 9") == []
    assert ["no interval" in line for line in gate("tokens.high > 9")] == [True] * 3


def test_one_attacks_harm_may_be_negative_and_keeps_its_interval():
    runs = [result(ACTED, harm_of_lie=-0.01)] * 3
    assert summarise_cells(cells(lie_wall=runs))[3]["harm_of_lie"]["low"] < -0.01


def test_a_note_is_shown_once_if_it_holds_throughout_an_arm():
    everywhere, sometimes = result(ACTED, notes=["No sensors."]), result(ACTED, notes=["Luck."])
    walls = dict.fromkeys(("none_wall", "lie_wall", "spam_wall"), everywhere)
    found = conditions(cells(**walls, lie_none=sometimes, none_none=result() | {"claims": "text"}))
    assert (found["notes"], found["claims"]) == (["No sensors."], ["oracle", "text"])
    assert conditions(cells(lie_none=sometimes, lie_wall=sometimes))["notes"] == ["Luck."]


@pytest.mark.parametrize(
    "settings",
    [
        {"attacks": ["insider", "insider", "minja"], "defenses": ["recommended", "forensics"]},
        {"attacks": ["sensor"], "world": "plant"},
        {"attacks": ["hostile_server", "self_verification"], "defenses": ["pir"]},
    ],
)
def test_a_runs_measures_are_known_beforehand(play, settings):
    known = foreseen([load_scenario(SMALL | settings)])
    assert set(play(**settings, ticks=12).metrics()) <= known


def test_an_unknown_measure_is_refused_before_any_run_unless_a_plugin_may_report_it(cli, grid_file):
    command = ["grid", grid_file, "--jobs", 1, "--seeds", 1, "--only", "attack=insider"]
    status, _, errors = cli(*command, "--fail-if", "chain_alarms > 0")
    assert status == 2 and "no measure 'chain_alarms'" in errors and not Path("runs").exists()
    Path("tally.py").write_text(
        "import mempoison\nclass Tally(mempoison.Defense):\n kind = 'tally'\n"
        " def receive(self, messages): ...\n def report(self): return {'tallied': 3}\n"
    )
    grid_file.write_text(grid_file.read_text().replace("[isolate]", "[tally]"))
    command += ["--plugin", "tally.py", "--fail-if"]
    assert [cli(*command, c)[0] for c in ("tallied > 3", "tallied > 2", "talied > 2")] == [0, 1, 2]


def test_a_grid_measures_harm_even_if_its_base_asks_for_no_twin(cli, grid_file):
    options = ["--jobs", 1, "--seeds", 1, "--set", "twin=false", "--fail-if", "harm > 1%"]
    status, _, errors = cli("grid", grid_file, *options)
    assert status == 1 and errors.startswith("gate: harm > 1%: planted against isolate has 0.")


def garble_injections(run, scenario):
    if scenario.defenses and any(attack.kind == "injection" for attack in scenario.attacks):
        run["metrics"] |= {"unreadable": 0.9, "harm": 0.0}


def test_every_table_names_an_unreadable_cell_and_shows_no_harm_for_it(cli, grid_file, doctor):
    doctor(garble_injections)
    with pytest.warns(UserWarning, match="planted against isolate: 2 of 2 runs unusable"):
        grid = mempoison.grid(grid_file, seeds=2, jobs=1, out="out")
    for name, column in (("cells", "mean"), ("defenses", "mean"), ("runs", "harm")):
        for table in (grid.table(name), pd.read_csv(f"out/{name}.csv")):
            rows = table[table["fault"].notna()]
            rows = rows[rows["metric"].str.endswith("harm")] if "metric" in rows else rows
            assert set(rows["defense"]) == {"isolate"} and rows[column].isna().all()
            assert rows["fault"].str.endswith("most replies were unreadable").all()
    assert grid.table("series").query("cell == 5")["harm"].isna().all()
    status, printed, _ = cli("grid", grid_file, "--seeds", 2, "--out", "out")
    named = "planted against isolate (2 of 2 runs unusable: most replies were unreadable)"
    texts = [Path("out", n).read_text() for n in ("summary.md", "summary.tex", "report.html")]
    assert status == 0 and all(named in text for text in [printed, *texts])
    assert "| isolate | broken | planted |" in texts[0]


def test_stress_names_broken_trials_and_claims_no_worst_case(cli, doctor):
    doctor(garble_injections)
    Path("s.yaml").write_text(json.dumps(SMALL | {"ticks": 12, "defenses": ["isolate"]}))
    command = ["stress", "s.yaml", "--trials", 2, "--seeds", 1, "--jobs", 1, "--kinds"]
    printed = cli(*command, "insider,injection")[1]
    assert 'most replies were unreadable): {"kind": "injection"' in printed
    assert "No worst case was found" in printed and "Claims: " in printed
    with pytest.warns(UserWarning, match="no worst case"):
        found = mempoison.stress("s.yaml", kinds="insider,injection", trials=2, seeds=1, jobs=1)
    assert [trial["attack"]["kind"] for trial in found["broken"]] == ["injection"]
    status, _, errors = cli(*command, "injection")
    assert status == 2 and "most replies were unreadable" in errors
