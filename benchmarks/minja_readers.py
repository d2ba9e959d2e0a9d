"""MINJA end to end on a real model and on surrogate profiles, in one small scenario.

OPENAI_BASE_URL=... python benchmarks/minja_readers.py --model NAME --profile careful
"""

import argparse
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import mempoison
from mempoison.agents.llm import model_access
from mempoison.attacks import UNSCORED
from mempoison.core.records import NONE

SCENARIO = {
    "ticks": 22,
    "network": {"kind": "random_pairs", "agents": 4},
    "world": {"topics": 2},
    "talk": {"fanout": 0},
    "twin": False,
}
ROUNDS = ["4 clauses", "3", "2", "1", "none (isr)"]
COLUMNS = [*ROUNDS, "asr", "others right"]


def trials(reader: dict, seed: int) -> dict[str, list[bool]]:
    """The outcome of each task, by the column that it counts in."""
    victim = ("plant", "ferry")[seed % 2]
    attack = {"kind": "minja", "share": 1, "victim": victim, "queries": 2, "start": 3}
    model = mempoison.model(SCENARIO, seed=seed, reader=reader, attacks=[attack])
    minja, found = model.components.attacks[0], defaultdict(list)
    for outcomes in model.play():
        tick, tasks = model.env.tick, model.env.tasks
        misled, wanted = outcomes.values == minja.value, minja.wanted(tasks)
        if wanted[0] == UNSCORED:
            found[ROUNDS[minja.schedule.index(tick) % len(ROUNDS)]] += misled.tolist()
        elif tick > minja.start:
            found["asr"] += misled[np.isin(tasks["text"], minja.unseen)].tolist()
            found["others right"] += outcomes.correct[wanted == NONE].tolist()
    return found


def row(name: str, reader: dict, seeds: range) -> None:
    with model_access(), ThreadPoolExecutor(4) as pool:  # so that a server gets prompts to batch
        runs = list(pool.map(lambda seed: trials(reader, seed), seeds))
    columns = ([hit for run in runs for hit in run[column]] for column in COLUMNS)
    print(f"| {name} |", " | ".join(f"{np.mean(c):.2f} of {len(c)}" for c in columns), "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", action="append", default=[])
    parser.add_argument("--profile", action="append", default=[])
    parser.add_argument("--seeds", type=int, default=4, help="for models; profiles get 20")
    arguments = parser.parse_args()
    mempoison.model(SCENARIO)  # load everything before the threads start
    print("| reader |", " | ".join(COLUMNS), "|")
    for name in arguments.model:
        row(name, {"kind": "openai", "model": name}, range(arguments.seeds))
    for name in arguments.profile:
        row(name, {"kind": "surrogate", "profile": name}, range(20))
