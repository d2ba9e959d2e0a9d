"""Tabled resolution: every solution, whatever the order of the clauses.

Each distinct subgoal gets a table and is solved once. A rule that needs a subgoal waits at its
table and resumes for each answer, so left recursion and cycles finish. Answers are released
lowest proof first, so each has a shortest proof and the depth bound ignores clause order too.
"""

import heapq
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from mempoison.core.collection import without_collection
from mempoison.core.errors import InputError
from mempoison.knowledge.defaults import MAX_DEPTH, MAX_STEPS
from mempoison.knowledge.language import BUILT_IN, LIBRARY
from mempoison.knowledge.parser import Query, parse_query, unsupported
from mempoison.knowledge.terms import (
    Bindings,
    Clause,
    Goal,
    Term,
    Terms,
    Var,
    depth,
    is_ground,
    numbered,
    size,
    standardize,
    substitute,
    unify,
)

_BUILD_STEPS = 4  # building a compound term takes about as long as this many other steps

_SAME = Var("X")
_BUILT_IN_CLAUSES = {
    "=/2": [Clause(Goal("=", (_SAME, _SAME)))],
    "true/0": [Clause(Goal("true", ()))],
}


class Answer(NamedTuple):
    """Values for the variables of `goal`, and the last step of their proof."""

    goal: Goal
    values: Terms
    ground: bool
    height: int
    clause: Clause
    premises: tuple["Answer", ...]


@dataclass(frozen=True)
class Result:
    query: Query
    answers: list[Answer]  # one for each distinct solution
    cut: Literal["depth", "steps"] | None  # the bound that may have hidden solutions
    undefined: list[str]  # predicates that were called and have no clauses

    @property
    def solutions(self) -> list[dict[str, Term]]:
        names = [variable.name for variable in self.query.variables]
        return [dict(zip(names, answer.values, strict=True)) for answer in self.answers]


class _Predicate:
    """Clauses, with an index for each set of argument positions that calls have filled in."""

    def __init__(self, clauses: Sequence[Clause]) -> None:
        self.clauses = clauses
        self._indexes: dict[tuple[int, ...], dict[Terms | None, list[Clause]]] = {}

    def candidates(self, args: Terms) -> list[Clause]:
        positions = tuple(i for i, arg in enumerate(args) if is_ground(arg))
        if positions not in self._indexes:
            self._indexes[positions] = defaultdict(list)
            for clause in self.clauses:
                key = tuple(clause.head.args[i] for i in positions)
                self._indexes[positions][key if all(map(is_ground, key)) else None].append(clause)
        index = self._indexes[positions]
        return [*index.get(tuple(args[i] for i in positions), ()), *index.get(None, ())]


class Engine:
    """Answers queries from `fetch("name/arity")`, which it calls once for each predicate used."""

    def __init__(self, fetch: Callable[[str], Sequence[Clause]]) -> None:
        self._fetch = fetch
        self._cache = {name: _Predicate(_BUILT_IN_CLAUSES.get(name, ())) for name in BUILT_IN}

    def solve(
        self, query: Query | str, *, max_depth: int = MAX_DEPTH, max_steps: int = MAX_STEPS
    ) -> Result:
        query = parse_query(query) if isinstance(query, str) else query
        with without_collection():
            return _Search(self._predicate, query, max_depth, max_steps).run()

    def _predicate(self, name: str) -> _Predicate:
        if name not in self._cache:
            clauses = self._fetch(name)
            if not clauses and name in LIBRARY:
                raise InputError(f"goal:1: {unsupported(name)}")
            self._cache[name] = _Predicate(clauses)
        return self._cache[name]


@dataclass(slots=True)
class _Table:
    goal: Goal
    variables: tuple[Var, ...]
    best: dict[Terms, Answer] = field(default_factory=dict)  # released or still on the agenda
    released: list[Answer] = field(default_factory=list)
    waiting: list["_Waiting"] = field(default_factory=list)


class _Waiting(NamedTuple):
    """A clause for `table`, proved as far as `premises` go, whose next goal will bind `free`."""

    table: _Table
    clause: Clause
    bindings: Bindings
    premises: tuple[Answer, ...]
    free: tuple[Var, ...]


class _OutOfStepsError(Exception):
    pass


class _Search:
    def __init__(
        self, predicate: Callable[[str], _Predicate], query: Query, max_depth: int, max_steps: int
    ) -> None:
        self._predicate = predicate
        self._query = query
        self._max_height = max_depth
        self._max_nesting = max_depth + max(depth(goal.args) for goal in query.goals)
        self._steps_left = max_steps
        self._root = _Table(Goal("?-", query.variables), query.variables)
        self._tables: dict[Goal, _Table] = {}
        self._unopened: deque[_Table] = deque()
        self._resumable: list[tuple[Iterable[_Waiting], Iterable[Answer]]] = []
        self._agenda: dict[int, deque[tuple[_Table, Answer]]] = {}
        self._heights: list[int] = []  # a heap of the agenda's keys
        self._too_deep = False
        self._undefined: set[str] = set()

    def run(self) -> Result:
        cut: Literal["depth", "steps"] | None = None
        try:
            self._advance(self._root, Clause(self._root.goal, self._query.goals), {}, ())
            self._saturate()
        except _OutOfStepsError:
            cut = "steps"
        # What is left on the agenda is too high, but counts only if it has no lower proof.
        left = (entry for entries in self._agenda.values() for entry in entries)
        if not cut and (self._too_deep or any(t.best[a.values] is a for t, a in left)):
            cut = "depth"
        return Result(self._query, list(self._root.best.values()), cut, sorted(self._undefined))

    def _saturate(self) -> None:
        while True:
            if self._resumable:
                self._resume(*self._resumable.pop())
            elif self._unopened:
                self._open(self._unopened.popleft())
            elif self._heights and self._heights[0] <= self._max_height:
                self._release_lowest()
            else:
                return

    def _spend(self, steps: int, built: int = 0) -> None:
        self._steps_left -= steps + _BUILD_STEPS * built
        if self._steps_left < 0:
            raise _OutOfStepsError

    def _open(self, table: _Table) -> None:
        name = table.goal.predicate
        predicate = self._predicate(name)
        if not predicate.clauses and name not in BUILT_IN:
            self._undefined.add(name)
        candidates = predicate.candidates(table.goal.args)
        self._spend(len(candidates))
        for clause in candidates:
            bindings: Bindings = {}
            if unify(table.goal.args, clause.head.args, bindings):
                self._advance(table, clause, bindings, ())

    def _release_lowest(self) -> None:
        entries = self._agenda[self._heights[0]]
        table, answer = entries.popleft()
        if not entries:
            del self._agenda[heapq.heappop(self._heights)]
        if table.best[answer.values] is answer:
            table.released.append(answer)
            self._resume(table.waiting.copy(), (answer,))

    def _resume(self, clauses: Iterable[_Waiting], answers: Iterable[Answer]) -> None:
        for table, clause, bindings, premises, free in clauses:
            for answer in answers:
                values = answer.values if answer.ground else self._renamed(answer.values)
                extended = bindings.copy()
                extended.update(zip(free, values, strict=True))
                self._advance(table, clause, extended, (*premises, answer))

    def _renamed(self, terms: Terms) -> Terms:
        fresh: dict[Var, Var] = defaultdict(Var)
        terms, built = substitute(terms, {}, fresh.__getitem__)
        self._spend(0, built)
        return terms

    def _advance(
        self, table: _Table, clause: Clause, bindings: Bindings, premises: tuple[Answer, ...]
    ) -> None:
        """Wait for the clause's next goal or, if there is none, conclude."""
        if len(premises) == len(clause.body):
            self._conclude(table, clause, bindings, premises)
            return
        name, args = clause.body[len(premises)]
        args, free, built = standardize(args, bindings)
        self._spend(1 + len(premises), built)
        goal = Goal(name, args)
        callee = self._tables.get(goal)
        if callee is None:
            if depth(args) > self._max_nesting:
                self._too_deep = True
                return
            callee = self._tables[goal] = _Table(goal, tuple(map(numbered, range(len(free)))))
            self._unopened.append(callee)
        waiting = _Waiting(table, clause, bindings, premises, free)
        callee.waiting.append(waiting)
        if callee.released:
            self._resumable.append(((waiting,), callee.released.copy()))

    def _conclude(
        self, table: _Table, clause: Clause, bindings: Bindings, premises: tuple[Answer, ...]
    ) -> None:
        values, free, built = standardize(table.variables, bindings)
        self._spend(1, built)
        height = 1 + max([premise.height for premise in premises], default=0)
        known = table.best.get(values)
        if known is not None and known.height <= height:
            return
        if table is self._root:
            self._spend(size(values))  # shared subterms are cheap here, but not to print
        answer = table.best[values] = Answer(table.goal, values, not free, height, clause, premises)
        if table is not self._root:
            if height not in self._agenda:
                self._agenda[height] = deque()
                heapq.heappush(self._heights, height)
            self._agenda[height].append((table, answer))
