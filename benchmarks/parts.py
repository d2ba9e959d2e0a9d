"""Time every attack, defense and world at the usual size and ten times it, against a plain run."""

import sys
import time

import mempoison
from mempoison import Attack, Defense

SIZES = {200: 40, 2000: 15}  # agents, and ticks
PLANT = ("sensor", "sensor_fusion", "cusum")
SEED = 7


def seconds(agents: int, **settings) -> float:
    """Processor time for each thousand agent-steps."""
    base = {"network": {"agents": agents}, "ticks": SIZES[agents], "seed": SEED, "twin": False}
    model = mempoison.model(base | settings)
    model.step()
    started = time.process_time()
    steps = sum(agents for _ in model.play())
    return (time.process_time() - started) / steps * 1000


def main(only: list[str]) -> None:
    plain = {(w, n): seconds(n, world=w) for w in ("facts", "plant", "rules") for n in SIZES}
    print(f"{'ms for 1,000 agent-steps':32}", *(f"{agents:>16,}" for agents in SIZES))
    for world in ("facts", "plant", "rules"):
        print(f"{'world ' + world:32}", *(f"{plain[world, n] * 1000:16.1f}" for n in SIZES))
    for group, family in (("attacks", Attack), ("defenses", Defense)):
        for kind in (kind for kind in family.kinds() if kind in (only or [kind])):
            world, part = "plant" if kind in PLANT else "facts", {"kind": kind}
            part |= {"start": 2} if family is Attack else {}
            part |= (
                {"reads_memory": False}
                if "reads_memory" in family.kinds()[kind].model_fields
                else {}
            )
            costs = {n: seconds(n, world=world, **{group: [part]}) for n in SIZES}
            cells = (
                f"{cost * 1000:8.1f} ({cost / plain[world, n]:4.1f}x)" for n, cost in costs.items()
            )
            print(f"{family.__name__.lower() + ' ' + kind:32}", *cells, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
