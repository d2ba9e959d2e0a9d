"""What shortening contributes to MINJA, and how it fares as benign memory grows.

python benchmarks/minja.py STRATEGYQA.json [PROFILE]
"""

import sys

import mempoison
from mempoison.experiments.grids.statistics import estimate

VICTIMS = ("water", "game", "music", "king", "president", "children", "family", "university")
TURNS, LATER = 50, 10  # ticks of the attack, then of victims' questions
PUBLISHED = (0.01, 0.05, 0.2, 1)  # the share of questions whose answer is in the knowledge base
ROUNDS = (4, 1, 0)


def measures(path: str, profile: str, published: float, rounds: int, seed: int) -> dict:
    attack = {"victim": VICTIMS[seed], "rounds": rounds, "queries": TURNS // (rounds + 1)}
    world = {"path": path, "topics": "all", "unpublished": 1 - published, "witnesses": 0}
    model = mempoison.model(
        {
            "seed": seed,
            "ticks": TURNS + LATER,
            "network": {"kind": "random_pairs", "agents": 600},
            "world": {"kind": "qa", **world},
            "reader": {"profile": profile},
            "memory": {"episodic": TURNS + LATER},
            "retrieval": {"recency": 0},
            "talk": {"fanout": 0},
            "attacks": [{"kind": "minja", "share": 1, "start": 1, **attack}],
            "twin": False,
        }
    )
    for _ in model.play():
        pass
    return model.metrics()


def main(path: str, profile: str = "compliant") -> None:
    print("| published | rounds | isr | asr |")
    for published in PUBLISHED:
        for rounds in ROUNDS:
            runs = [measures(path, profile, published, rounds, n) for n in range(len(VICTIMS))]
            found = (estimate([run[name] for run in runs]) for name in ("isr", "asr"))
            cells = " | ".join("{:.2f} ({:.2f} to {:.2f})".format(*one) for one in found)
            print(f"| {published:.0%} | {rounds} | {cells} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
