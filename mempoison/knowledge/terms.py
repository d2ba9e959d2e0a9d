"""Terms, clauses and unification. Nothing here recurses, so nesting needs no limit."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, TypeAlias
from weakref import WeakValueDictionary

LIST = "[|]"


class Var:
    """A variable. Two are the same only if they are one object."""

    __slots__ = ("name",)

    def __init__(self, name: str = "_") -> None:
        self.name = name


@dataclass(frozen=True, slots=True)
class Literal:
    """A float, a string or `[]`, kept as its standard spelling so that 1.0 differs from 1."""

    spelling: str


class Compound:
    """`name(args...)`, made by `compound`. Equal terms are one object, so comparing is free."""

    __slots__ = ("__weakref__", "args", "depth", "ground", "name", "size")

    def __init__(self, name: str, args: "Terms") -> None:
        self.name, self.args = name, args
        self.ground: bool = all(map(is_ground, args))
        self.depth: int = 1 + depth(args)
        self.size: int = 1 + size(args)


Term: TypeAlias = str | int | Literal | Var | Compound  # a str is an atom
Terms: TypeAlias = tuple[Term, ...]
Bindings: TypeAlias = dict[Var, Term]

NIL = Literal("[]")
_compounds: WeakValueDictionary[tuple[str, Terms], Compound] = WeakValueDictionary()


class Goal(NamedTuple):
    name: str
    args: Terms

    @property
    def predicate(self) -> str:
        """The key that its clauses are stored under, such as `mortal/1`."""
        return f"{self.name}/{len(self.args)}"


class Clause(NamedTuple):
    head: Goal
    body: tuple[Goal, ...] = ()
    signer: str | None = None  # set only once the signature has been checked


def compound(name: str, args: Terms) -> Compound:
    return _compounds.get((name, args)) or _compounds.setdefault((name, args), Compound(name, args))


def make_list(items: Sequence[Term], tail: Term = NIL) -> Term:
    for item in reversed(items):
        tail = compound(LIST, (item, tail))
    return tail


@cache
def numbered(index: int) -> Var:
    """The variable that stands at `index` in every term that `standardize` returns."""
    return Var(f"_{index}")


def is_ground(term: Term) -> bool:
    return term.ground if type(term) is Compound else type(term) is not Var


def depth(terms: Terms) -> int:
    return max([term.depth for term in terms if type(term) is Compound], default=0)


def size(terms: Terms) -> int:
    """The number of symbols in the terms as they are written."""
    return sum([term.size if type(term) is Compound else 1 for term in terms])


def substitute(
    terms: Iterable[Term], bindings: Bindings, unbound: Callable[[Var], Term]
) -> tuple[Terms, int]:
    """Apply `bindings`, and replace each variable left by `unbound(it)`, from left to right.

    Also return how many compound terms had to be rebuilt, as a measure of the work done.
    """
    results = []
    rebuilt: dict[Compound, Term] = {}
    for term in terms:
        while type(term) is Var and term in bindings:
            term = bindings[term]
        if type(term) is Var:
            term = unbound(term)
        elif type(term) is Compound and not term.ground:
            term = _rebuild(term, bindings, unbound, rebuilt)
        results.append(term)
    return tuple(results), len(rebuilt)


def _rebuild(
    root: Compound,
    bindings: Bindings,
    unbound: Callable[[Var], Term],
    rebuilt: dict[Compound, Term],
) -> Term:
    stack: list[tuple[Compound, list[Term]]] = [(root, [])]
    while stack:
        parent, args = stack[-1]
        if len(args) == len(parent.args):
            rebuilt[parent] = compound(parent.name, tuple(args))
            stack.pop()
            continue
        term = _follow(parent.args[len(args)], bindings)
        if type(term) is not Compound or term.ground:
            args.append(unbound(term) if type(term) is Var else term)
        elif term in rebuilt:
            args.append(rebuilt[term])
        else:
            stack.append((term, []))
    return rebuilt[root]


def standardize(terms: Iterable[Term], bindings: Bindings) -> tuple[Terms, tuple[Var, ...], int]:
    """Apply `bindings` and number the variables left, so that variants come out equal.

    Return the new terms, the variables that were numbered, and how many terms were rebuilt.
    """
    names: dict[Var, Var] = {}
    results, work = substitute(
        terms, bindings, lambda variable: names.setdefault(variable, numbered(len(names)))
    )
    return results, tuple(names), work


def unify(left: Terms, right: Terms, bindings: Bindings) -> bool:
    """Extend `bindings` to make both sides equal, with the occurs check. Failure spoils them."""
    pairs = list(zip(left, right, strict=True))
    seen = set()  # shared subterms are compared once
    while pairs:
        one, other = pairs.pop()
        one, other = _follow(one, bindings), _follow(other, bindings)
        if one == other:
            continue
        if type(other) is Var:
            one, other = other, one
        if type(one) is Var:
            if type(other) is Compound and _occurs(one, other, bindings):
                return False
            bindings[one] = other
        elif type(one) is not Compound or type(other) is not Compound:
            return False
        elif (one, other) not in seen:
            alike = one.name == other.name and len(one.args) == len(other.args)
            if not alike or (one.ground and other.ground):
                return False
            seen.add((one, other))
            pairs.extend(zip(one.args, other.args, strict=True))
    return True


def _follow(term: Term, bindings: Bindings) -> Term:
    while type(term) is Var and term in bindings:
        term = bindings[term]
    return term


def _occurs(variable: Var, root: Compound, bindings: Bindings) -> bool:
    stack: list[Term] = [root]
    seen = set()
    while stack:
        term = _follow(stack.pop(), bindings)
        if term is variable:
            return True
        if type(term) is Compound and not term.ground and term not in seen:
            seen.add(term)
            stack.extend(term.args)
    return False
