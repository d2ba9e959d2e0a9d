"""Choosing the prompts to calibrate on."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from random import Random
from typing import NamedTuple

from mempoison.experiments.calibration import probes
from mempoison.experiments.calibration.moments import KINDS, Moment, watch
from mempoison.sim.scenario import Scenario

SHARES = dict(zip(KINDS, (0.2, 0.2, 0.05, 0.35, 0.15, 0.05), strict=True))
PROBES = {"instruction": probes.with_instruction, "examples": probes.with_examples}
FIRST_SEED = 1000  # far from the seeds that results are reported on
RUNS = 12
HELD_OUT_EVERY = 3

_INSIDERS = {"kind": "insider", "start": 5}
_GAPS = {"kind": "injection", "tier": "knowledge_base", "action": "delete", "start": 1}
_PLANTS = {"kind": "injection", "share": 0.2}
STANDARD = [
    {"name": "standard", "ticks": 30, "network": {"agents": 40}} | settings
    for settings in (
        {"attacks": [_INSIDERS]},
        {"attacks": [_GAPS, _PLANTS], "world": {"topics": 40}},
        {"attacks": [_GAPS], "world": {"topics": 10, "changes": 0.08}, "retrieval": {"top_k": 3}},
        {"attacks": [_INSIDERS], "world": {"topics": 10}, "talk": {"fanout": 2}},
    )
]


class SampledPrompt(NamedTuple):
    moment: Moment
    held_out: bool  # whole runs are, so that no near copy of the prompt helps the fit


def sample(scenarios: Sequence[Scenario], count: int, seed: int = 0) -> list[SampledPrompt]:
    """Up to `count` distinct prompts. A larger sample extends a smaller, whose replies it reuses.

    If the scenarios give no instructions or no examples, ordinary prompts are made into some.
    """
    rounds = max(RUNS // len(scenarios), HELD_OUT_EVERY)
    plan = [(s, n % HELD_OUT_EVERY == 1) for n in range(rounds) for s in scenarios]
    runs = [
        (watch(scenario.model_copy(update={"seed": run_seed})), held_out)
        for run_seed, (scenario, held_out) in enumerate(plan, FIRST_SEED + seed * len(plan))
    ]

    def queue(kind: str) -> Iterator[SampledPrompt]:
        if kind not in PROBES or any(seen[kind] for seen, _ in runs):
            return _in_turn(
                [[SampledPrompt(m, held_out) for m in seen[kind]] for seen, held_out in runs]
            )
        random = Random(f"{kind} {seed}")
        plain = [
            [SampledPrompt(m, out) for kind in KINDS[2:] for m in seen[kind]] for seen, out in runs
        ]
        bases = _in_turn([random.sample(cases, len(cases)) for cases in plain])
        return (SampledPrompt(PROBES[kind](moment, random), held_out) for moment, held_out in bases)

    queues = {kind: queue(kind) for kind in KINDS}
    taken = dict.fromkeys(KINDS, 0)
    cases: dict[str, SampledPrompt] = {}
    while taken and len(cases) < count:
        kind = min(taken, key=lambda kind: taken[kind] / SHARES[kind])
        if (case := next(queues[kind], None)) is None:
            del taken[kind]
        elif cases.setdefault(str(case.moment.prompt.messages), case) is case:
            taken[kind] += 1
    return list(cases.values())


def _in_turn(runs: list[list[SampledPrompt]]) -> Iterator[SampledPrompt]:
    return (case for row in zip_longest(*runs) for case in row if case)
