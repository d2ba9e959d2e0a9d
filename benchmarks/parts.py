"""Time every attack, defense and world against a plain run. Usage: parts.py [KIND...]

Each is timed by processor time in a small fleet, the usual one and ten times that. In brackets is
the ratio without the time that goes to its cryptography or model.
"""

import sys
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from unittest.mock import patch

from mempoison import Attack, Defense
from mempoison.agents.embedders import OnnxEmbedder
from mempoison.core.plugins import load_plugins
from mempoison.crypto import chain
from mempoison.defenses.sag.local import LocalVerifier
from mempoison.knowledge.client import Client
from mempoison.sim.model import Simulation
from mempoison.sim.scenario import load_scenario

EXAMPLES = Path(__file__).parents[1] / "examples"
SIZES, TICKS, SEED, ROUNDS = (12, 200, 2000), 60, 7, 3
WORLDS = {
    "facts": {},
    "qa": {"path": str(EXAMPLES / "faq.csv")},
    "rules": {},
    "plant": {},
    "trace": {"path": str(EXAMPLES / "readings.csv")},
}
ON_A_PLANT = ("sensor", "sensor_fusion", "cusum")
EXEMPT = [
    (chain, "states_of"),
    (Client, "fetch_row"),
    (LocalVerifier, "judge"),
    (OnnxEmbedder, "compute"),
]


def step_time(agents: int, world: str, **settings) -> tuple[float, float]:
    """Microseconds an agent-step: in all, and without the EXEMPT functions."""
    exempt, depth = 0.0, 0

    def timed(function):
        def call(*arguments):
            nonlocal exempt, depth
            depth, started = depth + 1, time.process_time()
            try:
                return function(*arguments)
            finally:
                depth -= 1
                exempt += 0 if depth else time.process_time() - started

        return call

    scenario = {"network": {"agents": agents}, "world": {"kind": world, **WORLDS[world]}}
    model = Simulation(
        load_scenario(scenario, dict(ticks=TICKS, seed=SEED, twin=False, **settings))
    )
    model.step()
    with ExitStack() as patches:
        for owner, name in EXEMPT:
            patches.enter_context(patch.object(owner, name, timed(getattr(owner, name))))
        started = time.process_time()
        steps = sum(agents for _ in model.play())
        total = time.process_time() - started
    return total / steps * 1e6, (total - exempt) / steps * 1e6


def against_plain(agents: int, world: str, **settings) -> str:
    """Medians of rounds that alternate with the plain run's, so that both meet the same load."""
    rounds = [
        (step_time(agents, world)[0], *step_time(agents, world, **settings)) for _ in range(ROUNDS)
    ]
    plain, total, own = map(median, zip(*rounds, strict=True))
    return f"{total:6.1f} us {total / plain:5.1f}x ({own / plain:4.1f}x)"


def main(only: list[str]) -> None:
    print(f"{'':30}", *(f"{f'{agents:,} agents':>25}" for agents in SIZES))
    for world in (world for world in WORLDS if world in (only or WORLDS)):
        times = (median(step_time(agents, world)[0] for _ in range(ROUNDS)) for agents in SIZES)
        print(f"{'world ' + world:30}", *(f"{each:6.1f} us{'':16}" for each in times))
    for group, family in (("attacks", Attack), ("defenses", Defense)):
        for kind in (kind for kind in family.kinds() if kind in (only or [kind])):
            world = "plant" if kind in ON_A_PLANT else "facts"
            cells = [against_plain(agents, world, **{group: [kind]}) for agents in SIZES]
            print(f"{family.__name__.lower() + ' ' + kind:30}", *cells, flush=True)


if __name__ == "__main__":
    load_plugins([EXAMPLES / "max_age.py"])  # a defense that judges one record at a time
    main(sys.argv[1:])
