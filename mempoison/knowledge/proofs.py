"""Proofs as numbered steps. A lemma that is used twice is proved once."""

from collections.abc import Sequence
from dataclasses import dataclass

from mempoison.core.errors import InputError
from mempoison.knowledge.engine import Answer
from mempoison.knowledge.language import BUILT_IN
from mempoison.knowledge.terms import Goal, numbered, size, substitute
from mempoison.knowledge.writer import write_atom, write_clause, write_goal

MAX_TOTAL_HEIGHT = 1_000_000
MAX_GOAL_SYMBOLS = 10_000  # a larger goal is shown as `name(...)`


@dataclass(frozen=True)
class Step:
    goal: str
    clause: str
    signer: str | None  # None if no signature was checked
    premises: list[int]  # the numbers of earlier steps, counted from 1


def prove_all(solutions: Sequence[Answer]) -> list[list[Step]]:
    if sum(solution.height for solution in solutions) > MAX_TOTAL_HEIGHT:
        raise InputError(
            f"the proofs of these {len(solutions):,} solutions take over {MAX_TOTAL_HEIGHT:,} "
            "steps to show. Ask a narrower goal."
        )
    return [prove(solution) for solution in solutions]


def prove(solution: Answer) -> list[Step]:
    """The steps behind one of a result's answers, premises first. Built-ins are left out."""
    steps: list[Step] = []
    numbers: dict[int, int] = {}
    stack = _premises(solution)[::-1]
    while stack:
        answer = stack[-1]
        premises = _premises(answer)
        if unproved := [premise for premise in premises if id(premise) not in numbers]:
            stack.extend(reversed(unproved))
        elif id(stack.pop()) not in numbers:
            used = [numbers[id(premise)] for premise in premises]
            steps.append(
                Step(_shown(answer), write_clause(answer.clause), answer.clause.signer, used)
            )
            numbers[id(answer)] = len(steps)
    return steps


def _premises(answer: Answer) -> list[Answer]:
    return [premise for premise in answer.premises if premise.goal.predicate not in BUILT_IN]


def _shown(answer: Answer) -> str:
    values = {numbered(index): value for index, value in enumerate(answer.values)}
    args, _ = substitute(answer.goal.args, {}, values.__getitem__)
    if size(args) > MAX_GOAL_SYMBOLS:
        return f"{write_atom(answer.goal.name)}(...)"
    return write_goal(Goal(answer.goal.name, args))
