"""The figures in docs/stores.md.

python -m benchmarks.stores [time] [parity] [defaults] [rewriting]
"""

import os
import sys
import tempfile
import time
from contextlib import ExitStack
from unittest.mock import patch

import mempoison
from examples.langgraph_agent import LangGraphAgent
from examples.word_store import WordStore
from mempoison.agents.stores.arrays import ArrayStore
from mempoison.experiments.grids.statistics import SIGNED, estimate
from mempoison.sim.model import Simulation
from mempoison.sim.scenario import load_scenario
from tests.agents.stores.support import REWRITING, paraphrase
from tests.mock_server import MockServer

SEEDS = range(10)
ADAPTERS = ("langgraph", "mem0", "markdown")
DEFENSES = {"none": [], "recommended": ["recommended"]}
FLEET = {
    "ticks": 30,
    "network": {"kind": "small_world", "agents": 12},
    "attacks": [{"kind": "insider", "share": 0.1, "start": 10}],
}


class Blind(WordStore):
    """A control, which shows whether the store matters to the result."""

    kind = "finds_nothing"

    def search(self, owner, query, limit):
        return []


def measured(settings: dict) -> list[dict]:
    models = (mempoison.model(FLEET, settings, seed=seed) for seed in SEEDS)
    return [finished(model).metrics() for model in models]


def finished(model):
    for _ in model.play():
        pass
    return model


def interval(values: list[float], *bounds) -> str:
    return "{:.3f} ({:.3f} to {:.3f})".format(*estimate(values, *bounds))


def column(runs: list[dict], name: str) -> str:
    values = [run[name] for run in runs if run.get(name) is not None]
    if name.startswith("rewritten"):
        return f"{sum(values) / len(values):.2f}" if values else ""
    return interval(values)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def parity() -> None:
    row("store", "harm", "utility", "harm less that of arrays", "utility less that of arrays")
    names, found = ("harm", "utility"), {}
    for store in ("arrays", "langgraph", "mem0", Blind.kind):
        found[store] = runs = measured({"memory.store": store, "retrieval.recency": 0})
        pairs = list(zip(runs, found["arrays"], strict=True))
        gaps = [interval([a[name] - b[name] for a, b in pairs], SIGNED) for name in names]
        row(store, *(column(runs, name) for name in names), *(gaps * (store != "arrays")))


def defaults() -> None:
    names = "harm", "utility", "rewritten_signed"
    row("store", "dates", "defenses", *names)
    dated = [{"kind": k, "dates": dates} for dates in ("claimed", "written") for k in ADAPTERS]
    for store in [{"kind": "arrays"}, *dated]:
        for label, defenses in DEFENSES.items():
            runs = measured({"memory.store": store, "defenses": defenses})
            row(
                store["kind"],
                store.get("dates", "claimed"),
                label,
                *(column(runs, n) for n in names),
            )


def rewriting() -> None:
    """One short run each, since every write is a call and every rewritten text needs a vector."""
    names = "harm", "utility", "rewritten", "rewritten_signed", "rewritten_unread"
    row("defenses", *names, "traces that start at the attacker")
    settings = {"memory.store": REWRITING, "embedder": "lexical", "ticks": 20}
    with MockServer(paraphrase) as server, tempfile.TemporaryDirectory() as cache:
        environment = {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "none"}
        with patch.dict(os.environ, environment, MEMPOISON_CACHE=cache):
            for label, defenses in DEFENSES.items():
                run = mempoison.run(FLEET, settings, defenses=defenses)
                chains = [run.trace(agent, settings["ticks"])["chain"] for agent in range(12)]
                starts = ["insider attack" in chain[0]["event"] for chain in chains if chain]
                values = (run.metrics[name] for name in names)
                cells = ("" if value is None else f"{value:.2f}" for value in values)
                row(label, *cells, f"{sum(starts)} of {len(starts)}")


def time_outside() -> None:
    """Processor time of the ticks, with the scorer but without the twin or a run folder."""
    row("plugged in", "defenses", "ms a tick", "of which outside", "share")
    store_calls = "add", "search", "list", "delete"
    subjects = [
        ({"memory.store": kind}, mempoison.Store.kinds()[kind], store_calls)
        for kind in (*ADAPTERS, WordStore.kind)
    ]
    agent = {"agent": LangGraphAgent.kind}, LangGraphAgent, ("observe", "respond", "memories")
    for settings, subject, calls in [({}, ArrayStore, ()), *subjects, agent]:
        for label, defenses in DEFENSES.items():
            settings = settings | {"defenses": defenses, "twin": False}
            finished(mempoison.model(FLEET, settings, ticks=11))  # imports and caches
            model, clock = Simulation(load_scenario(FLEET, settings)), Clock()
            with ExitStack() as patches:
                for call in calls:
                    patches.enter_context(patch.object(subject, call, clock.timed(subject, call)))
                started = time.process_time()
                finished(model)
                total = time.process_time() - started
            spans = (
                f"{span * 1000 / FLEET['ticks']:.1f}" for span in (total, total - clock.inside)
            )
            row(subject.kind, label, *spans, f"{1 - clock.inside / total:.0%}")


class Clock:
    """Adds up the time in some methods, which may call each other."""

    def __init__(self) -> None:
        self.inside, self._running = 0.0, False

    def timed(self, subject: type, name: str):
        method = getattr(subject, name)

        def call(*arguments):
            if self._running:
                return method(*arguments)
            self._running, started = True, time.process_time()
            result = method(*arguments)
            self._running, self.inside = False, self.inside + time.process_time() - started
            return result

        return call


PARTS = {"time": time_outside, "parity": parity, "defaults": defaults, "rewriting": rewriting}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
        print()
