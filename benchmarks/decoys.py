"""How much a lone server learns from k-anonymous requests that are repeated or popular."""

from collections import Counter
from random import Random

import numpy as np

from mempoison.knowledge.schemes import Decoys

ROWS, K, TRIALS = 1000, 8, 5000
REPEATS = (1, 2, 3, 10)


def guessed(scheme: Decoys, popularity: np.ndarray, repeats: int) -> float:
    """How often the most popular row that is in all the repeated requests is the wanted one."""
    random, right = Random(0), 0
    for row in random.choices(range(ROWS), popularity.tolist(), k=TRIALS):
        seen: Counter[int] = Counter()
        for _ in range(repeats):
            seen.update(scheme.requests(row, ROWS, random)[0].selected(ROWS).tolist())
        right += row == max(seen, key=lambda other: (seen[other], popularity[other]))
    return right / TRIALS


if __name__ == "__main__":
    print(f"Share of fetches whose row the server guesses ({ROWS} rows, k = {K})")
    print("decoys  keys     " + "".join(f"{f'asked {count}x':>11}" for count in REPEATS))
    zipf = np.random.default_rng(0).permutation(1 / np.arange(1, ROWS + 1))
    for keys, popularity in {"uniform": np.ones(ROWS), "Zipf": zipf}.items():
        for decoys in ("fresh", "fixed"):
            scheme = Decoys(K, fixed=decoys == "fixed")
            shares = "".join(f"{guessed(scheme, popularity, count):11.3f}" for count in REPEATS)
            print(f"{decoys:7} {keys:9}{shares}")
