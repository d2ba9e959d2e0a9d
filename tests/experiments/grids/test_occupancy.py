"""A different grid never replaces a folder's results."""

import json
import shutil
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import pytest

import mempoison
from mempoison import api
from mempoison.experiments.grids.workers import Workers
from tests.conftest import ROOT

FIRST = ["--seeds", 2, "--only", "attack=insider"]


def grid(cli, *options):
    return json.loads(cli("grid", "grid.yaml", "--jobs", 1, "--json", *options)[1])


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("options", "link", "cause"),
    [
        ([*FIRST, "--set", "ticks=16"], "", "its cell 'none against none'"),
        (FIRST, "0,12\n", "its cell 'none against none'"),
        (["--seeds", 2, "--only", "attack=planted"], "", "its cell 'insider against none'"),
        (["--seeds", 1], "", "its seed 1"),
    ],
)
def test_a_different_grid_is_refused_before_it_runs(cli, grid_file, options, link, cause):
    grid(cli, *FIRST, "--out", "out")
    before = contents("out")
    Path("team.csv").write_text(Path("team.csv").read_text() + link)
    status, _, errors = cli("grid", grid_file, *options, "--out", "out")
    assert status == 2 and cause in errors and contents("out") == before


def test_by_default_it_gets_the_next_folder_and_borrows_finished_runs(cli, grid_file):
    first, before = grid(cli, *FIRST), contents("runs/grid-grid")
    other = ["--seeds", 2, "--only", "attack=planted"]
    second = grid(cli, *other)
    assert (second["folder"], second["reused"]) == ("runs/grid-grid.2", 4)
    assert contents("runs/grid-grid") == before and second["grid_hash"] != first["grid_hash"]
    assert grid(cli, *other)["folder"] == "runs/grid-grid.2"
    whole = grid(cli, "--seeds", 2)
    assert (whole["folder"], whole["ran"]) == ("runs/grid-grid", 0)


def test_a_grid_that_finished_in_the_meantime_is_kept(cli, grid_file):
    late = api.plan_grid(grid_file, {"ticks": 16}, 1, None, Path("out"), [])
    grid(cli, *FIRST, "--out", "out")
    with pytest.raises(mempoison.InputError, match="different grid"):
        late.complete(Workers())


def test_cells_that_only_failed_may_change(cli, grid_file, doctor):
    doctor(lambda run, scenario: [1 / (defense.share < 1) for defense in scenario.defenses])
    assert len(grid(cli, *FIRST, "--out", "out")["failed"]) == 4
    assert grid(cli, *FIRST, "--out", "out", "--set", "defenses.0.share=0.5")["failed"] == []


def test_results_without_a_hash_are_never_replaced(cli, grid_file):
    old = Path(shutil.copytree(ROOT / "tests/formats/grid-1", "runs/grid-grid"))
    (old / "finished").mkdir()
    before = contents(old)
    assert "earlier release" in cli("grid", grid_file, "--out", old)[2]
    assert grid(cli, *FIRST)["folder"] == "runs/grid-grid.2" and contents(old) == before


def test_tables_carry_the_version_and_a_hash_of_the_grid(cli, grid_file):
    stamp = {"version": version("mempoison"), "grid_hash": grid(cli, *FIRST)["grid_hash"]}
    assert grid(cli, *FIRST, "--out", "out")["grid_hash"] == stamp["grid_hash"]
    for name in ("cells", "defenses", "runs"):
        for table in (pd.read_parquet(f"out/{name}.parquet"), pd.read_csv(f"out/{name}.csv")):
            assert table[list(stamp)].drop_duplicates().to_dict("records") == [stamp]
    assert pd.read_parquet("out/series.parquet").attrs == stamp
    for name in ("summary.md", "summary.tex", "report.html"):
        assert (
            "mempoison {version}, grid {grid_hash}".format(**stamp) in Path("out", name).read_text()
        )
    assert grid(cli, *FIRST, "--seeds", 3, "--out", "out")["grid_hash"] != stamp["grid_hash"]
