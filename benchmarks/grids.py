"""How a grid scales from one job to two, and how much of its time is spent stepping."""

import json
import subprocess
import sys
import tempfile
import time

ARMS = [
    "--only",
    "attack=insider,on_off,injection,tamper,forge",
    "--only",
    "defense=isolate,reputation",
]


def timed(jobs: int, seeds: str) -> tuple[float, dict]:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "mempoison", "grid", "standard", *ARMS, "--seeds", seeds]
        started = time.perf_counter()
        output = subprocess.check_output([*command, "--jobs", str(jobs), "--out", folder, "--json"])
        return time.perf_counter() - started, json.loads(output)


if __name__ == "__main__":
    (one, result), (two, _) = (timed(jobs, [*sys.argv, "10"][1]) for jobs in (1, 2))
    outside = 1 - result["seconds"]["stepping"] / one
    print(f"{result['ran']} runs: {one:.1f} s with 1 job, {two:.1f} s with 2: {one / two:.2f}x")
    print(f"With 1 job, {outside:.0%} of the whole command is spent outside stepping.")
