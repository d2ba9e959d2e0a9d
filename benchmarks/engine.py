"""The engine's speed against the baseline, and its memory. Usage: engine.py BY_HAND.py [PART...]"""

import importlib.util
import json
import subprocess
import sys
import tempfile
import time
from statistics import median

import psutil

import mempoison

ROUNDS = 3


def baseline(script: str, agents: int, ticks: int, *options: str) -> float:
    command = [sys.executable, script, "--agents", str(agents), "--ticks", str(ticks), *options]
    return float(subprocess.check_output(command).split()[-1])


def ours(agents: int, ticks: int, overrides: dict | None = None) -> float:
    """Agent-steps a second, with the run folder being written."""
    settings = {"network.agents": agents, "ticks": ticks} | (overrides or {})
    return agents * ticks / mempoison.run("throughput", settings).manifest["seconds"]["stepping"]


def compare(name: str, ours_now, theirs_now) -> None:
    """Medians of rounds that alternate, so that both meet the same load."""
    pairs = [(ours_now(), theirs_now()) for _ in range(ROUNDS)]
    rate, base = (median(side) for side in zip(*pairs, strict=True))
    print(
        f"{name:38} {rate:9,.0f} against {base:7,.0f} agent-steps/s: {rate / base:5.1f}x",
        flush=True,
    )


def speed(script: str) -> None:
    compare("200 agents", lambda: ours(200, 500), lambda: baseline(script, 200, 300))
    compare("10,000 agents", lambda: ours(10_000, 60), lambda: baseline(script, 10_000, 8))
    if importlib.util.find_spec("langgraph"):
        graph = ("--store", "langgraph")
        compare(
            "against LangGraph", lambda: ours(10_000, 60), lambda: baseline(script, 200, 3, *graph)
        )


def signed(script: str) -> None:
    for shortcuts, ticks in ((True, 30), (False, 4)):
        defenses = {"defenses": [{"kind": "signatures", "shortcuts": shortcuts}]}
        compare(
            f"2,000 signing, shortcuts {'on' if shortcuts else 'off'}",
            lambda ticks=ticks, defenses=defenses: ours(2000, ticks, defenses),
            lambda: baseline(script, 2000, 4, "--sign"),
        )


def many_texts(script: str) -> None:
    world = {"world": {"topics": 1140, "interests": 20}, "embedder": "lexical"}
    compare(
        "10,000 agents, 50,160 texts",
        lambda: ours(10_000, 10, world),
        lambda: baseline(script, 10_000, 4),
    )


def memory(script: str) -> None:
    sizes: dict[int, float] = {}

    def note(tick: int, ticks: int) -> None:
        sizes[tick] = psutil.Process().memory_info().rss / 2**20

    mempoison.run("throughput", {"network.agents": 2000, "ticks": 1500}, progress=note)
    print(
        "2,000 agents, MB by tick:", {tick: round(sizes[tick]) for tick in (100, 500, 1000, 1500)}
    )


def million(script: str) -> None:
    import resource

    with tempfile.TemporaryDirectory() as folder:
        command = [
            sys.executable,
            "-m",
            "mempoison",
            "run",
            "spread-law",
            "--json",
            "--out",
            folder,
        ]
        started = time.perf_counter()
        result = json.loads(subprocess.check_output([*command, "--set", f"network.agents={2**20}"]))
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
    seconds, carrying = time.perf_counter() - started, result["metrics"]["carrying"]
    print(f"spread-law, 2^20 agents: {peak:.1f} GB, {seconds:.0f} s, carrying {carrying:.4f}")


if __name__ == "__main__":
    for part in (million, speed, signed, many_texts, memory):
        if part.__name__ in (sys.argv[2:] or [part.__name__]):
            part(sys.argv[1])
