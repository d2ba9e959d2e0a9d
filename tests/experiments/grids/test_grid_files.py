from pathlib import Path

import numpy as np
import pytest

from mempoison import InputError
from mempoison.experiments.grids.plan import load_plan


def plan(text, overrides=None):
    Path("study").mkdir()
    Path("study/grid.yaml").write_text(text)
    return load_plan("study/grid.yaml", overrides)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("vary: {attacks.0.share: [0,01, 0,1]}", "grid.yaml:2: the comma in 0,01"),
        ("vary: {talk.delivery: [0,1, 1]}", "the comma in 0,1"),
        ("vary: {memory.episodic: [1,000]}", "the comma in 1,000"),
        ("vary: {talk.fanout: [0,1,0,2]}", "0 is listed twice"),
        ("vary: {talk: {fanout: [1, 2]}}", "expected a dotted name with a list"),
        ("vary: {Talk.fanout: [1]}", "grid.yaml:2: .*Did you mean 'talk'"),
        ("vary: {defenses.0.share: [0.5]}", "grid.yaml:2: the grid has no such defenses"),
    ],
)
def test_values_that_would_be_misread_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        plan(f"base: demo\n{text}")


def test_a_list_without_spaces_is_a_list():
    assert plan("base: demo\nseeds: [1,2,30]").seeds == [1, 2, 30]


def test_an_override_that_would_change_nothing_is_refused():
    with pytest.raises(InputError, match="--set defenses.0.share: the grid has no such defenses"):
        plan("base: demo", {"defenses.0.share": 0.5})


def test_one_defense_with_settings_is_one_arm():
    cells = plan("defenses: {kind: isolate, share: 0.5}").cells
    assert [cell.defense for cell in cells] == ["none", "isolate"]
    assert cells[1].scenario.defenses[0].share == 0.5


def test_the_base_and_varied_files_are_relative_to_the_grid():
    Path("base.yaml").write_text("network: {kind: file}")
    Path("pair.csv").write_text("1,2")
    Path("chain.csv").write_text("1,2\n2,3")
    cells = plan("base: ..\\base.yaml\nvary: {network.path: [../pair.csv, ..\\chain.csv]}").cells
    assert [cell.scenario.network.size()[0] for cell in cells] == [2, 3]


def test_a_setting_is_varied_by_its_kind_and_may_come_from_numpy():
    grid = {"defenses": ["isolate", ["consensus", "reputation"]]}
    penalties = {"defenses.reputation.penalty": np.array([2.0, 4.0])}
    plan = load_plan(grid | {"vary": penalties}, {"ticks": np.int64(20)}, seeds=range(3, 5))
    stacks = [cell.scenario.defenses for cell in plan.cells if "+" in cell.defense]
    assert [stack[1].penalty for stack in stacks] == [2, 4] and plan.seeds == [3, 4]
    with pytest.raises(InputError, match="changes nothing"):
        load_plan(grid | {"vary": {"defenses.sag.turns": [1, 2]}})
    with pytest.raises(InputError, match="In none against isolate"):
        load_plan(grid | {"vary": {"defenses.0.quorum": [1, 2]}})
