"""Terms and clauses as Prolog text that reads back to the same thing."""

import re
from collections.abc import Iterator
from functools import lru_cache

from mempoison.knowledge.language import ARGUMENT_PRIORITY, INFIX, PREFIX, SYMBOL_CHARACTERS
from mempoison.knowledge.terms import LIST, NIL, Clause, Compound, Goal, Literal, Term, Terms, Var

_BARE = re.compile(rf"[a-z]\w*|(?!/\*|\.\Z)[{re.escape(SYMBOL_CHARACTERS)}]+|[!;]", re.ASCII)
_Part = str | tuple[Term, int]  # finished text, or a term and the highest priority it may have


def quote(text: str, mark: str) -> str:
    """Quote `text`, escaping whatever a terminal would act on."""
    text = text.replace("\\", "\\\\").replace(mark, "\\" + mark).replace("\n", "\\n")
    if not text.isprintable():
        text = "".join(c if c.isprintable() else f"\\x{ord(c):x}\\" for c in text)
    return mark + text + mark


@lru_cache(maxsize=4096)
def write_atom(name: str) -> str:
    return name if _BARE.fullmatch(name) else quote(name, "'")


def write_term(term: Term) -> str:
    return _join([(term, ARGUMENT_PRIORITY)]) if isinstance(term, Compound) else _constant(term)


def write_goal(goal: Goal) -> str:
    if not goal.args:
        return _operand(goal.name)
    if goal.name in INFIX or goal.name == LIST:
        return _join(list(_compound(goal.name, goal.args, ARGUMENT_PRIORITY)))
    return f"{write_atom(goal.name)}({','.join(map(write_term, goal.args))})"


def write_clause(clause: Clause) -> str:
    body = ", ".join(map(write_goal, clause.body))
    return write_goal(clause.head) + (f" :- {body}." if body else ".")


def _constant(term: str | int | Literal | Var) -> str:
    if isinstance(term, str):
        return write_atom(term)
    if isinstance(term, int):
        return str(term)
    return term.name if isinstance(term, Var) else term.spelling


def _operand(name: str) -> str:
    """An atom that may stand next to an operator or a full stop."""
    text = write_atom(name)
    is_operator = name in INFIX or name in PREFIX or text[0] in SYMBOL_CHARACTERS
    return f"({text})" if is_operator else text


def _join(parts: list[_Part]) -> str:
    stack = parts[::-1]
    written = [""]
    while stack:
        part = stack.pop()
        if not isinstance(part, str):
            term, priority = part
            if isinstance(term, Compound):
                stack.extend(reversed(list(_compound(term.name, term.args, priority))))
                continue
            part = _constant(term)
        if part[0] in SYMBOL_CHARACTERS and written[-1].endswith(tuple(SYMBOL_CHARACTERS)):
            written.append(" ")  # or `a- -1` would hold the atom `--`
        written.append(part)
    return "".join(written)


def _compound(name: str, args: Terms, priority: int) -> Iterator[_Part]:
    if len(args) == 2 and name == LIST:
        yield from _list(*args)
    elif len(args) == 2 and name in INFIX and name != "|":
        operator = INFIX[name]
        left, right = (
            _operand(arg) if isinstance(arg, str) else (arg, limit)
            for arg, limit in zip(args, (operator.left, operator.right), strict=True)
        )
        parts = (left, f" {name} " if name.isalpha() else name, right)
        yield from parts if operator.priority <= priority else ("(", *parts, ")")
    else:
        for position, arg in enumerate(args):
            yield "," if position else write_atom(name) + "("
            yield arg, ARGUMENT_PRIORITY
        yield ")"


def _list(first: Term, rest: Term) -> Iterator[_Part]:
    yield from ("[", (first, ARGUMENT_PRIORITY))
    while isinstance(rest, Compound) and rest.name == LIST and len(rest.args) == 2:
        item, rest = rest.args
        yield from (",", (item, ARGUMENT_PRIORITY))
    if rest != NIL:
        yield from ("|", (rest, ARGUMENT_PRIORITY))
    yield "]"
