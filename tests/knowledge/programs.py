"""Random Prolog programs that terminate under tabling.

Ground facts lie at the bottom. Above them, predicates recurse freely, in any direction, but build
no terms. At the top, predicates build terms and call list recursion, but do not recurse.
"""

from random import Random

CONSTANTS = [
    "a", "b", "c", "d", "'a'", "'New York'", "'it''s'", r"'tab\t'", "'Ærø'", "é", "0", "1", "1.0",
    "-2", "0'a", "97", "2.5e3", "123456789012345678901234567890", '"a"', "[]", "'[]'", "f(a)",
    "f(b, 1)", "[a, b]", "[c]", "a-b", "1-2-3", "1-(2-3)", "2*3+1", "m:a", "a- -1", "-(1)", "{a}",
]  # fmt: skip
LISTS = """
mem(X, [X|_]).  mem(X, [_|T]) :- mem(X, T).  % structural recursion
app([], L, L).  /* splits a list */  app([H|T], L, [H|R]) :- app(T, L, R).
"""
VARIABLES = ["X", "Y", "Z", "W"]


def generate(seed):
    """A program, and queries for it."""
    random = Random(seed)
    constants = random.sample(CONSTANTS, random.randint(2, 5))
    facts, recursive, top = (
        [(f"{prefix}{i}", random.choice([0, 1, 1, 2, 2, 2, 2, 3])) for i in range(count)]
        for prefix, count in (("e", 3), ("r", random.randint(1, 4)), ("t", random.randint(1, 3)))
    )

    def constant():
        return random.choice(constants)

    def flat():
        return random.choices([random.choice(VARIABLES), constant(), "_"], [12, 2, 1])[0]

    def nested():
        shape = random.choice(["{}"] * 10 + ["f({})", "g({}, {})", "[{}|{}]", "[{}, {}]", "{}-{}"])
        return shape.format(f"({flat()})", f"({flat()})")

    def goal(predicate, argument):
        name, arity = predicate
        return f"{name}({', '.join(argument() for _ in range(arity))})" if arity else name

    def extra():
        items = f"[{', '.join(flat() for _ in range(random.randint(0, 3)))}]"
        return random.choice(
            [f"mem({nested()}, {items})", f"app(P, Q, {items})", f"{nested()} = {nested()}", "true"]
        )

    clauses = [goal(p, constant) for p in facts for _ in range(random.randint(2, 9))]
    for predicate in recursive:
        clauses.append(f"{goal(predicate, flat)} :- {goal(random.choice(facts), flat)}")
        for _ in range(random.randint(1, 3)):
            callees = random.choices(
                [*facts, *recursive * 2, ("absent", 1)], k=random.randint(1, 3)
            )
            clauses.append(
                f"{goal(predicate, flat)} :- {', '.join(goal(p, flat) for p in callees)}"
            )
    for level, predicate in enumerate(top):
        for _ in range(random.randint(1, 3)):
            callees = random.choices(facts + recursive + top[:level], k=random.randint(0, 2))
            body = [goal(p, nested) for p in callees] + [extra()]
            random.shuffle(body)
            clauses.append(f"{goal(predicate, nested)} :- {', '.join(body)}")
    random.shuffle(clauses)

    tabled = ", ".join(f"{n}/{a}" for n, a in [*facts, *recursive, *top, ("mem", 2), ("app", 3)])
    header = f":- table {tabled}.\n:- dynamic absent/1.\n"
    queries = [goal(p, iter(VARIABLES).__next__) for p in recursive + top]
    queries += [
        f"{goal(p, nested)}, {goal(random.choice(recursive), flat)}" for p in (*top, facts[0])
    ]
    return header + "".join(f"{clause}.\n" for clause in clauses) + LISTS, queries
