"""The clauses of the `rules` world."""

from mempoison.sim.worlds.phrasebook import VALUES

# Each town has two firms. Its mill is approved, through a ring of owners; its depot is not.
MILLS = [f"mill_{town}" for town in range(VALUES)]
BACKGROUND = {
    "based_in/2": " ".join(
        f"based_in({kind}_{town}, town_{town})."
        for town in range(VALUES)
        for kind in ("depot", "mill")
    ),
    "approved/1": "approved(F) :- audited(F). approved(F) :- approved(Owner), owns(Owner, F).",
    "audited/1": f"audited({MILLS[0]}).",
    "owns/2": " ".join(f"owns({MILLS[town - 1]}, {MILLS[town]})." for town in range(VALUES)),
}
RULE = "supplier_{part}(F) :- based_in(F, town_{town}), approved(F)."
