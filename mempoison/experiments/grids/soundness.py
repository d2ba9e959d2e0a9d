"""Whether a run or a cell measured what it set out to. Gates, tables and figures all go by this."""

import math
from collections.abc import Collection, Mapping
from typing import Any

from mempoison.agents.readers.replying import MOST_UNREADABLE
from mempoison.experiments.grids.measures import is_harm

Result = dict[str, Any]

UNRECORDED = [{"idle": False, "acted": True}]  # for a stored run that does not list its attacks


def active_attacks(run: Result) -> list[dict[str, Any]]:
    return [attack for attack in run.get("attacks", UNRECORDED) if not attack["idle"]]


def is_unreadable(run: Result) -> bool:
    return (run["metrics"].get("unreadable") or 0) > MOST_UNREADABLE


def measured(run: Result) -> dict[str, Any]:
    """The run's metrics, with None for any that only looks like a measurement."""
    void = is_unreadable(run)
    return {
        name: None if value is None or math.isnan(value) or (void and is_harm(name)) else value
        for name, value in run["metrics"].items()
    }


def run_fault(run: Result) -> str | None:
    if is_unreadable(run):
        return "most replies were unreadable"
    if measured(run)["harm"] is None and active_attacks(run):
        return "no honest agent had a targeted task"
    return None


def seed_faults(
    seeds: Collection[int], runs: Mapping[int, Result], errors: Mapping[int, str]
) -> dict[int, str]:
    """Why each seed of a cell that gave no sound run did not: `state: cause`."""
    faults = {}
    for seed in seeds:
        if seed in errors:
            faults[seed] = f"failed: {errors[seed]}"
        elif seed not in runs:
            faults[seed] = "missing: no result is stored"
        elif fault := run_fault(runs[seed]):
            faults[seed] = f"unusable: {fault}"
    return faults


def cell_fault(seeds: Collection[int], faults: Mapping[int, str]) -> str | None:
    """How many runs are in each state, and after a colon the first cause of each."""
    causes: dict[str, list[str]] = {}
    for fault in faults.values():
        state, _, cause = fault.partition(": ")
        causes.setdefault(state, []).append(" ".join(cause.split())[:200].rstrip("."))
    counts = (f"{len(found)} of {len(seeds)} runs {state}" for state, found in causes.items())
    firsts = "; ".join(found[0] for found in causes.values())
    return f"{', '.join(counts)}: {firsts}" if causes else None
