"""Harm by speaker under Speaker-Attested Grounding, from the built-in grids that measure it.

    python benchmarks/self_verification.py [sag] [sag-repeated]

`cut` is the share of the undefended assistant-only harm that a defense removes, seed by seed.
"""

import sys

import mempoison
from mempoison.experiments.grids.statistics import SIGNED, estimate

MEASURES = ["harm", "harm_assistant_only", "harm_user_repeated", "clean_utility"]
REPEATED = "attacks.0.repeated"


def main(grid):
    runs = mempoison.grid(grid, jobs=1).runs.query("attack != 'none'").set_index("seed")
    runs["repeated"] = runs.get(REPEATED, "")
    print(f"{grid}\n| repeated | defense | {' | '.join(MEASURES)} | cut |")
    for repeated, block in runs.groupby("repeated"):
        before = block.query("defense == 'none'").harm_assistant_only
        for defense, cell in block.groupby("defense", sort=False):
            columns = [cell[name] for name in MEASURES]
            shown = ["{:.3f} [{:.2f}, {:.2f}]".format(*estimate(c.tolist())) for c in columns]
            if defense != "none" and before.all():
                cuts = (1 - cell.harm_assistant_only / before).tolist()
                shown.append("{:.0%} [{:.0%}, {:.0%}]".format(*estimate(cuts, SIGNED)))
            print(f"| {repeated} | {defense} | {' | '.join(shown)} |", flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or ["sag", "sag-repeated"]:
        main(name)
