import json
import shlex
from pathlib import Path

import pandas as pd
import pytest

import mempoison
from mempoison import InputError
from mempoison.experiments.grids.plan import load_plan
from mempoison.experiments.grids.store import FinishedRuns

FRAGILE = """
from mempoison import Defense

class Fragile(Defense):
    kind = "fragile"
    def receive(self, messages):
        if self.env.tick == 2 and self.streams.key("luck") % 2:
            raise ValueError("bad luck")
"""


def grid(cli, *options):
    status, out, errors = cli("grid", "grid.yaml", "--jobs", 1, "--json", *options)
    return status, json.loads(out), errors


def test_cells_share_twins_and_match_single_runs(cli, grid_file):
    status, result, _ = grid(cli, "--seeds", 1)
    cells = {(cell["attack"], cell["defense"]): cell for cell in result["cells"]}
    assert status == 0 and len(cells) == 6
    assert result["ran"] == 6 + 2  # `planted` needs twins in its own world, and `insider` does not
    assert cells["insider", "none"]["clean_utility"] == cells["none", "none"]["utility"]
    assert cells["planted", "none"]["clean_utility"] != cells["none", "none"]["utility"]
    single = json.loads(cli(*shlex.split(cells["planted", "isolate"]["command"])[1:], "--json")[1])
    assert {
        name: cells["planted", "isolate"][name]["mean"] for name in single["metrics"]
    } == single["metrics"]


def test_verdicts_worst_cases_and_every_output(cli, grid_file):
    _, result, _ = grid(cli, "--out", "out", "--seeds", 6)
    assert result["cells"][3]["change"]["verdict"] == "better"
    assert result["defenses"][1]["worst_attack"] == "planted"
    tidy = pd.read_csv("out/cells.csv")
    assert tidy["mean"].to_numpy() == pytest.approx(pd.read_parquet("out/cells.parquet")["mean"])
    assert {"harm", "harm_change", "false_blocks", "messages"} <= set(tidy["metric"])
    assert "| insider | isolate |" in Path("out/summary.md").read_text()
    assert "insider & isolate &" in Path("out/summary.tex").read_text()
    assert "could have been missed" in cli("grid", grid_file, "--out", "out", "--seeds", 6)[1]


def test_only_what_is_new_runs(cli, grid_file):
    def counts(*options):
        result = grid(cli, *options)[1]
        return result["ran"], result["reused"]

    assert counts("--seeds", 1, "--only", "attack=insider") == (4, 0)
    assert grid(cli, "--seeds", 2, "--dry-run")[1]["to_run"] == 12
    assert counts("--seeds", 1) == (4, 4)
    assert counts("--seeds", 2) == (8, 8)
    next(Path("runs/grid-grid/finished").glob("*.npz")).write_bytes(b"cut short")
    assert counts("--seeds", 2) == (1, 15)
    Path("team.csv").write_text(Path("team.csv").read_text() + "0,12\n")
    assert counts("--seeds", 1) == (8, 0)


def test_a_failed_run_is_reported_and_a_mended_plugin_reruns_only_its_own(cli, grid_file):
    Path("fragile.py").write_text(FRAGILE)
    grid_file.write_text(grid_file.read_text().replace("[isolate]", "[fragile]"))
    options = ["--plugin", "fragile.py", "--only", "attack=none", "--seeds", 6]
    status, result, errors = grid(cli, *options)
    assert status == 1 and "ValueError: bad luck" in errors
    assert (
        result["cells"][0]["runs"]
        == 6
        > result["cells"][1]["runs"]
        == 6 - len(result["failed"])
        > 0
    )
    Path("fragile.py").write_text(FRAGILE.replace("tick == 2", "tick < 0"))
    status, result, _ = grid(cli, *options)
    assert (status, result["ran"], result["reused"]) == (0, 6, 6)


def test_fail_if_gates_on_defended_cells(cli, grid_file):
    assert grid(cli, "--only", "attack=insider", "--fail-if", "harm > 0.01")[0] == 0
    status, _, errors = grid(cli, "--fail-if", "harm > 0.01")
    assert status == 1 and "planted against isolate" in errors
    assert grid(cli, "--only", "defense=none", "--fail-if", "harm>0.01")[0] == 1
    assert cli("grid", grid_file, "--fail-if", "__import__('os')")[0] == 2
    assert "Did you mean 'harm'" in cli("grid", grid_file, "--fail-if", "hram > 0")[2]


def test_vary_and_set_reach_the_arms(grid_file):
    grid_file.write_text(grid_file.read_text() + "vary:\n  attacks.0.share: [0.1, 0.5]\n")
    result = mempoison.grid(
        grid_file, {"attacks.0.start": 1}, only={"attack": ["insider"]}, seeds=2, jobs=1
    )
    harm = (
        result.runs.query("attack == 'insider' and defense == 'none'")
        .groupby("attacks.0.share")["harm"]
        .mean()
    )
    assert harm[0.5] > harm[0.1] and result.manifest["ran"] == 2 * (2 + 2 * 2)


def test_a_folder_in_use_or_of_another_kind_is_refused(cli, grid_file):
    with FinishedRuns(Path("busy")).locked():
        assert "another grid is running" in cli("grid", grid_file, "--out", "busy")[2]
    assert "something other than a grid" in cli("grid", grid_file, "--out", ".")[2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("attacks:\n  a: insidr", "g.yaml:2: .*Did you mean 'insider'"),
        ("attacks:\n  none: insider", "g.yaml:2: .*is taken"),
        ("attacks: [insider, insider]", "is taken"),
        ("attacks:\n  a: {world: facts}", "g.yaml:2: .*expected a kind"),
        ("defenses:\n  isolate:", "this arm is empty"),
        ("base:\n  tiks: 5", "g.yaml:2: .*Did you mean 'ticks'"),
        ("vary:\n  ticks: [20, x]", "g.yaml:2: ticks: should be a valid integer"),
        ("vary:\n  seed: [1]", "g.yaml:2: .*`seeds`"),
        ("seeds: [1, 1]", "listed twice"),
        ("seeds: 99999\nattacks: [insider]", "the limit is"),
    ],
)
def test_faults_name_their_line(text, message):
    Path("g.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_plan("g.yaml")
