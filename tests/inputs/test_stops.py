"""A full disk, Ctrl-C and damaged files: a message that names the place, and nothing lost."""

import errno
import json
import os
import resource
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import pytest

import mempoison
from mempoison.core.cache import DiskCache
from mempoison.sim.model import Simulation

SCENARIO = {
    "embedder": "lexical",
    "ticks": 12,
    "network": {"agents": 12},
    "attacks": [{"kind": "insider", "share": 0.2, "start": 2}],
}
GRID = ["grid", "grid.yaml", "--jobs", 1, "--out", "out"]
STRESS = ["stress", "small.yaml", "--kinds", "insider", "--jobs", 1, "--out", "out"]
RUN = ["run", "small.yaml", "--out", "out"]


@pytest.fixture(autouse=True)
def _files():
    Path("small.yaml").write_text(json.dumps(SCENARIO))
    Path("grid.yaml").write_text("base: small.yaml\nseeds: 2")


@contextmanager
def files_up_to(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        with patch("sys.dont_write_bytecode", True):  # or an import could leave half a .pyc
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize(("size", "table"), [(500, r"\w+"), (8000, "memories")])
def test_a_full_disk_names_the_table_and_leaves_the_run_unfinished(size, table):
    with files_up_to(size), pytest.raises(OSError, match=rf"out/{table}\.parquet") as stop:
        mempoison.run(SCENARIO, out="out", ticks=40)
    assert stop.value.strerror == os.strerror(errno.EFBIG)
    with pytest.raises(mempoison.InputError, match="did not finish"):
        mempoison.Run("out")


@pytest.mark.parametrize("command", [RUN, GRID, STRESS, ["init", "out"]], ids=lambda c: c[0])
def test_a_full_disk_ends_in_one_line(cli, command):
    with files_up_to(500):
        status, _, errors = cli(*command)
    assert status == 1 and errors.startswith("error: out") and errors.count("\n") == 1


def test_a_grid_that_cannot_write_its_results_keeps_the_earlier_ones(cli):
    cli(*GRID, "--seeds", 3)
    cli(*GRID)
    before = contents("out")
    with files_up_to(5000):
        status, _, errors = cli(*GRID, "--seeds", 3)
    assert status == 1 and "Finished runs are kept in out." in errors
    assert contents("out") == before


@pytest.mark.parametrize(
    ("command", "steps", "left"),
    [
        (RUN, 5, "The run in out is unfinished. Earlier runs are kept."),
        (GRID, 30, "Finished runs are kept in out."),
        (STRESS, 30, "Finished runs are kept in out/trials."),
    ],
    ids=["run", "grid", "stress"],
)
def test_ctrl_c_says_what_is_left_where(cli, monkeypatch, command, steps, left):
    play, allowed = Simulation.play, iter(range(steps))

    def interrupted(self):
        for outcomes in play(self):
            if next(allowed, None) is None:
                raise KeyboardInterrupt
            yield outcomes

    with monkeypatch.context() as changes:
        changes.setattr(Simulation, "play", interrupted)
        assert cli(*command) == (130, "", f"Interrupted. {left}\n")
    if command is GRID:
        assert "2 runs made, 2 reused" in cli(*GRID)[1]


def test_running_out_of_memory_ends_in_a_message(cli, monkeypatch):
    monkeypatch.setattr(Simulation, "play", lambda self: bytearray(2**60))
    status, _, errors = cli(*RUN)
    assert status == 1 and errors.startswith("error: out of memory.")


def flip(path, near):
    data = bytearray(path.read_bytes())
    data[data.rindex(near) + len(near) - 1] ^= 1
    path.write_bytes(data)


def test_a_damaged_value_in_the_cache_is_noticed():
    cache = DiskCache("test-1")
    cache.put({"key": b"a vector"})
    flip(cache.path, b"a vector")
    with pytest.raises(mempoison.InputError, match="test-1.db.*checksum.*delete it"):
        cache.get(["key"])


@pytest.mark.parametrize(("suffix", "near"), [("json", b'"ticks": 12'), ("npz", b"values")])
def test_a_damaged_run_of_a_grid_is_made_again(suffix, near):
    first = mempoison.grid("grid.yaml", out="out", jobs=1).runs
    flip(next(Path("out/finished").glob(f"*.{suffix}")), near)
    again = mempoison.grid("grid.yaml", out="out", jobs=1)
    assert again.manifest["ran"] == 1 and again.runs.equals(first)


@pytest.mark.parametrize(
    ("name", "near"), [("manifest.json", b'"harm": 0'), ("series.parquet", b"carrying")]
)
def test_one_wrong_bit_in_a_run_folder_is_noticed(cli, name, near):
    run = mempoison.run(SCENARIO)
    flip(run.folder / name, near)
    status, _, errors = cli("report", run.folder)
    assert status == 2 and name in errors and "damaged" in errors
