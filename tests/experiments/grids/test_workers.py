"""The same results from any workers, whatever is killed on the way."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import psutil
import pytest

import mempoison
from tests.conftest import ROOT

PLUGIN = ROOT / "examples" / "max_age.py"
CRASH = """
import os
from mempoison import Defense

class Crash(Defense):
    kind = "crash"
    def receive(self, messages):
        os._exit(9)
"""


@pytest.fixture
def expected(grid_file):
    grid_file.write_text(grid_file.read_text().replace("[isolate]", "[max_age]"))
    return mempoison.grid(grid_file, plugins=[PLUGIN], seeds=8, jobs=1).runs


def start(*options):
    command = [sys.executable, "-m", "mempoison", "grid", "grid.yaml", "--out", "out", "--json"]
    return subprocess.Popen(
        [*command, "--seeds", "8", "--plugin", PLUGIN, *options], stdout=subprocess.PIPE
    )


def finished():
    return {path: path.stat().st_mtime_ns for path in Path("out/finished").glob("*.json")}


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.mark.parametrize(
    "kills", [[5], pytest.param([0, 1, 9, 20, 33, 47, 60], marks=pytest.mark.slow)]
)
def test_after_sigkill_the_same_command_finishes_and_repeats_nothing(expected, kills):
    for after in kills:
        with start("--jobs", "2") as grid:
            wait_until(lambda after=after: Path("out").exists() and len(finished()) >= after)
            workers = psutil.Process(grid.pid).children()
            grid.kill()
        wait_until(lambda w=workers: all(not p.is_running() or p.status() == "zombie" for p in w))
    kept = finished()
    result = json.loads(start("--jobs", "2").communicate()[0])
    assert (result["reused"], result["ran"]) == (len(kept), 64 - len(kept))
    assert kept.items() <= finished().items()
    pd.testing.assert_frame_equal(pd.read_parquet("out/runs.parquet"), expected)


def test_a_run_that_kills_its_worker_fails_alone(grid_file):
    Path("crash.py").write_text(CRASH)
    grid_file.write_text(grid_file.read_text().replace("[isolate]", "[crash, isolate]"))
    with pytest.warns(UserWarning, match="its process died"):
        result = mempoison.grid(
            grid_file, plugins=["crash.py"], seeds=1, only={"attack": []}, jobs=2
        )
    assert [cell["runs"] for cell in result.manifest["cells"]] == [1, 0, 1]


def test_a_dask_cluster_with_its_own_disks_survives_losing_a_worker(expected, tmp_path):
    dask, address = Path(sys.executable).with_name("dask"), tmp_path / "scheduler.json"
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def launch(name, *command):
            (tmp_path / name).mkdir()
            env = os.environ | {"MEMPOISON_CACHE": str(tmp_path / name / "cache")}
            full = [dask, *command, *loopback, "--scheduler-file", address]
            process = stack.enter_context(
                subprocess.Popen(full, cwd=name, env=env, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        launch("scheduler", "scheduler", "--port", "0")
        workers = [launch(name, "worker", "--no-nanny", "--nthreads", "1") for name in "ab"]
        wait_until(lambda: address.exists() and address.stat().st_size)
        grid = start("--scheduler", json.loads(address.read_text())["address"])
        stack.callback(grid.kill)
        wait_until(lambda: len(finished()) >= 10 or grid.poll() is not None)
        workers[0].kill()
        assert len(finished()) < 64
        assert json.loads(grid.communicate()[0])["failed"] == []
    pd.testing.assert_frame_equal(pd.read_parquet("out/runs.parquet"), expected)
