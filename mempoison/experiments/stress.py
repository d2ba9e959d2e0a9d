"""Searching for the attack that a scenario's defenses handle worst."""

import json
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np

from mempoison.attacks import Attack, Capability
from mempoison.core.errors import InputError, suggest
from mempoison.core.progress import Progress
from mempoison.experiments.grids.plan import CONTROL, Cell, Plan
from mempoison.experiments.grids.runner import GridRun
from mempoison.experiments.grids.summary import conditions, summarise_cells
from mempoison.experiments.grids.workers import Workers
from mempoison.sim.components import Components
from mempoison.sim.recorder import Recorder
from mempoison.sim.run_folder import RUNS, file_name, run_command, write_scenario
from mempoison.sim.scenario import Scenario

SEARCH_SEEDS, CONFIRM_SEEDS = 1000, 2000  # where each range starts, past the scenario's own seed
TRIALS = "trials"
MAX_TRIALS, MAX_SEEDS = 10_000, 1000
TARGET_COUNTS = (1, 2, 5, 10, 20)


@dataclass(frozen=True)
class Budget:
    share: float  # of the agents, or of their links, stores, users or sensors
    capabilities: Capability
    kinds: Sequence[str]  # none means all


def parse_budget(share: float, holds: str | Sequence[str], kinds: str | Sequence[str]) -> Budget:
    known = {name.lower(): capability for name, capability in Capability.__members__.items()}
    names = _listed(holds) or known.keys() - {"publisher"}
    for name in set(names) - known.keys():
        raise InputError(f"unknown capability '{name}'. {suggest(name, known)}")
    held = reduce(operator.or_, (known[name] for name in names), Capability(0))
    return Budget(share, held, _listed(kinds))


def _listed(names: str | Sequence[str]) -> list[str]:
    return names.replace(",", " ").split() if isinstance(names, str) else list(names)


class StressSearch:
    """Tries each kind, then random settings, then variations of the worst so far."""

    def __init__(
        self, scenario: Scenario, budget: Budget, workers: Workers, plugins: Sequence[Path]
    ) -> None:
        self._scenario, self._budget, self._kinds = scenario, budget, _kinds(scenario, budget)
        self._workers, self._plugins = workers, plugins
        self._random, self._tried = np.random.default_rng(scenario.seed), dict[str, Attack]()
        self._broken: dict[str, dict[str, Any]] = {}  # trials with a fault, which may be the worst

    def run(
        self, folder: Path | None, trials: int, seeds: int, progress: Progress | None = None
    ) -> dict[str, Any]:
        """The worst of many trials is partly luck, so its figures come from fresh seeds.

        The search is deterministic, so in the same folder it takes up where it left off.
        """
        if not (1 <= trials <= MAX_TRIALS and 1 <= seeds <= MAX_SEEDS):
            raise InputError(f"give 1 to {MAX_TRIALS:,} trials and 1 to {MAX_SEEDS:,} seeds.")
        scenario, kinds, tried = self._scenario, self._kinds, self._tried.values()
        folder = folder or RUNS / f"stress-{file_name(scenario.name)}"
        if not (folder / TRIALS).is_dir() and (folder.is_file() or any(folder.glob("*"))):
            raise InputError(f"{folder}: holds something other than a search. Choose another.")
        self._folder, self._progress = folder / TRIALS, progress
        self._propose(kinds, len(kinds), changes=0)
        self._propose(kinds, (trials + len(kinds)) // 2, changes=99)
        for until in ((3 * trials + len(kinds)) // 4, trials):
            self._propose([a for a, _ in self._ranked([*tried], 1)[:3]], until, changes=2)
        ranking = self._ranked([*tried], 1)
        worst, _ = self._ranked([attack for attack, _ in ranking[:4]], 3)[0]
        confirmed, path = self._measure([worst], CONFIRM_SEEDS, seeds), folder / "worst.yaml"
        named = {"name": f"worst-{scenario.name}", "description": "Found by `mempoison stress`."}
        update = {"attacks": [worst], "seed": scenario.seed + CONFIRM_SEEDS, **named}
        write_scenario(path, scenario.model_copy(update=update).spec())
        return (
            {"attack": worst.spec(), "trials": len(tried), "scenario": str(path)}
            | {"command": run_command(path, self._plugins), "broken": [*self._broken.values()]}
            | {"ranking": [{"attack": attack.spec(), "harm": harm} for attack, harm in ranking]}
            | {name: value for name, value in confirmed.items() if name != "cells"}
            | {name: confirmed["cells"][0][name] for name in ("harm", "utility", "clean_utility")}
        )

    def _propose(self, parents: Sequence[Attack], until: int, changes: int) -> None:
        for turn in range(50 * until):
            if len(self._tried) >= until:
                return
            attack = _vary(parents[turn % len(parents)], changes, self._random)
            name = json.dumps(attack and attack.spec())
            if attack and name not in self._tried and _fits(attack, self._scenario, self._budget):
                self._tried[name] = attack

    def _ranked(self, attacks: Sequence[Attack], seeds: int) -> list[tuple[Attack, float]]:
        """Each with its harm, worst first."""
        cells = self._measure(attacks, SEARCH_SEEDS, seeds)["cells"]
        harms = [cell["harm"]["mean"] for cell in cells]
        scored = sorted((-harm, place) for place, harm in enumerate(harms) if harm is not None)
        if not scored and cells[0]["fault"]:
            raise InputError(f"no attack could be measured. The first: {cells[0]['fault']}.")
        if not scored:
            raise InputError("no attack within the budget has any task to aim at in this scenario.")
        return [(attacks[place], -negated) for negated, place in scored]

    def _measure(self, attacks: Sequence[Attack], first: int, seeds: int) -> dict[str, Any]:
        """Run them as a grid, which shares their twins and repeats nothing."""
        scenario, folder = self._scenario, self._folder
        cells = [
            Cell(f"{one.kind} {n}", CONTROL, {}, scenario.model_copy(update={"attacks": [one]}))
            for n, one in enumerate(attacks)
        ]
        plan = Plan(scenario.name, [scenario.seed + first + n for n in range(seeds)], cells)
        work = GridRun(plan, folder, self._plugins)
        with work.store.locked():
            results, account = work.run_missing(self._workers, self._progress)
        for failure in account["failed"]:
            raise InputError("{run} failed: {error}".format(**failure))
        rows = summarise_cells(results)
        for attack, row in zip(attacks, rows, strict=True):
            if row["fault"]:
                spec = attack.spec()
                self._broken[json.dumps(spec)] = {"attack": spec, "fault": row["fault"]}
        return {"seeds": plan.seeds, "cells": rows} | conditions(results)


def _kinds(scenario: Scenario, budget: Budget) -> list[Attack]:
    """Each kind with its defaults, on the whole budget, from when the scenario's attack starts."""
    known = Attack.kinds()
    for kind in set(budget.kinds) - known.keys():
        raise InputError(f"unknown attack '{kind}'. {suggest(kind, known)}")
    start = min((attack.start for attack in scenario.attacks), default=min(10, scenario.ticks))
    specs = [
        {"kind": kind, "share": budget.share, "start": start} for kind in budget.kinds or known
    ]
    suited = [attack for attack in map(_parse, specs) if attack and _fits(attack, scenario, budget)]
    if not suited:
        raise InputError("no attack fits this scenario and budget.")
    return suited


def _fits(attack: Attack, scenario: Scenario, budget: Budget) -> bool:
    """An attack may also refuse a world while it sets up."""
    topics = scenario.world.topic_count()
    if attack.capabilities not in budget.capabilities or attack.obstacle(scenario.conditions):
        return False
    if topics is not None and (attack.targets or 0) > topics:
        return False
    try:
        Components(scenario.model_copy(update={"attacks": [attack], "defenses": []}), Recorder())
    except InputError:
        return False
    return True


def _vary(attack: Attack, changes: int, random: np.random.Generator) -> Attack | None:
    options: dict[str, tuple] = {"placement": ("random", "hubs"), "targets": TARGET_COUNTS}
    options |= {"decoy": ("arbitrary", "former"), "wording": ("usual", "varied")}
    options |= attack.variations
    names = random.permutation(list(options))[:changes].tolist()
    drawn = {name: options[name][random.integers(len(options[name]))] for name in names}
    replaced = {"targets": "topics", "topics": "targets"}
    kept = {name: value for name, value in attack.spec().items() if replaced.get(name) not in drawn}
    return _parse(kept | drawn)


def _parse(spec: dict[str, Any]) -> Attack | None:
    try:
        return Attack.parse(spec)
    except ValueError:  # settings that are missing, or do not go together
        return None
