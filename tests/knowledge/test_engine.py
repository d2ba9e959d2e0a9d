from random import Random

import networkx as nx
import pytest

from mempoison.core.errors import InputError
from mempoison.knowledge.engine import Engine
from mempoison.knowledge.parser import Program
from mempoison.knowledge.proofs import prove, prove_all
from tests.knowledge.programs import LISTS, generate
from tests.knowledge.support import MORTALS, local_engine, written

RECURSIONS = {
    "left": "path(X, Z) :- path(X, Y), edge(Y, Z).",
    "right": "path(X, Z) :- edge(X, Y), path(Y, Z).",
    "double": "path(X, Z) :- path(X, Y), path(Y, Z).",
}
NATURALS = "nat(z). nat(s(X)) :- nat(X)."


def paths(edges, recursion="left"):
    facts = "".join(f"edge({a}, {b}). " for a, b in edges)
    return local_engine(f"{RECURSIONS[recursion]} path(X, Y) :- edge(X, Y). {facts}")


@pytest.mark.parametrize("recursion", RECURSIONS)
def test_closure_of_a_graph_with_cycles_equals_networkx(recursion):
    graph = nx.gnm_random_graph(15, 22, seed=1, directed=True)
    assert not nx.is_directed_acyclic_graph(graph)
    result = paths(graph.edges, recursion).solve("path(X, Y)")
    assert written(result) == sorted(f"{a} {b}" for a, b in nx.transitive_closure(graph).edges)
    assert result.cut is None


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("app(X, Y, [a, b])", ["[] [a,b]", "[a,b] []", "[a] [b]"]),
        ("app([A], B, C)", ["_0 _1 [_0|_1]"]),
        ("mem(X, [1, 1.0, 1, '1'])", ["'1'", "1", "1.0"]),
        ("mem(_Hidden, [a, b])", [""]),
        ("any(X), any(Y)", ["f(_0) f(_1)"]),
        ("any(X), any(Y), X = f(a), Y = f(b)", ["f(a) f(b)"]),
        ("X = f(X)", []),
        ("?- true.", [""]),
        ("fail", []),
    ],
)
def test_solutions(query, expected):
    assert written(local_engine(LISTS + "any(f(_)).").solve(query)) == expected


@pytest.mark.parametrize("max_depth", [2, 3, 100])
def test_clause_order_changes_neither_solutions_nor_cuts(max_depth):
    for seed in range(15):
        text, queries = generate(seed)
        clauses = Program(text).clauses
        engines = local_engine(clauses), local_engine(Random(0).sample(clauses, len(clauses)))
        for query in queries:
            one, other = (engine.solve(query, max_depth=max_depth) for engine in engines)
            assert (written(one), one.cut) == (written(other), other.cut)


def test_the_depth_bound_says_when_it_cut_and_only_then():
    result = local_engine(NATURALS).solve("nat(X)", max_depth=3)
    assert (written(result), result.cut) == (["s(s(z))", "s(z)", "z"], "depth")
    ring = paths([(0, 1), (1, 2), (2, 0)])
    assert ring.solve("path(0, X)", max_depth=3).cut == "depth"
    assert ring.solve("path(0, X)", max_depth=4).cut is None


def test_ever_growing_subgoals_are_cut():
    result = local_engine("p(X) :- p(s(X)). p(s(s(a))).").solve("p(a)", max_depth=50)
    assert (written(result), result.cut) == ([""], "depth")


@pytest.mark.parametrize(
    "text",
    [
        "p(leaf). p(t(L, R)) :- p(L), p(R).",
        "p(a). p(f(X, X)) :- p(X).",
        "p(X) :- p(f(X)). p(X) :- p(g(X)).",
    ],
)
def test_the_step_bound_stops_an_explosion(text):
    assert local_engine(text).solve("p(X)", max_steps=5000).cut == "steps"


@pytest.mark.parametrize("recursion", ["left", "right"])
def test_work_is_a_few_steps_for_each_answer(recursion):
    answers = 120 * 119 // 2
    chain = paths([(i, i + 1) for i in range(119)], recursion)
    result = chain.solve("path(X, Y)", max_steps=8 * answers)
    assert (len(result.answers), result.cut) == (answers, None)


def test_predicates_are_fetched_on_demand_and_once():
    clauses, fetched = Program(MORTALS + "mortal(X) :- cat(X). unused.").clauses, []

    def fetch(name):
        fetched.append(name)
        return [clause for clause in clauses if clause.head.predicate == name]

    engine = Engine(fetch)
    assert engine.solve("mortal(X), X = socrates").undefined == ["cat/1"]
    engine.solve("mortal(hypathia)")
    assert sorted(fetched) == ["cat/1", "man/1", "mortal/1", "woman/1"]


def test_a_query_for_a_missing_built_in_is_refused():
    with pytest.raises(InputError, match="length/2 is not supported"):
        local_engine(MORTALS).solve("length([a], N)")


def test_a_proof_is_a_shortest_one_with_premises_first():
    (answer,) = paths([(0, 1), (1, 2), (2, 3), (0, 2)]).solve("path(0, 3)").answers
    steps = [(step.goal, step.premises) for step in prove(answer)]
    assert steps == [
        ("edge(0,2)", []),
        ("path(0,2)", [1]),
        ("edge(2,3)", []),
        ("path(0,3)", [2, 3]),
    ]


def test_a_tall_proof_that_reuses_lemmas_stays_small():
    text = "p0. " + "".join(f"p{i + 1} :- p{i}, p{i}, true. " for i in range(1500))
    (answer,) = local_engine(text).solve("p1500").answers
    assert len(prove(answer)) == 1501
    with pytest.raises(InputError, match="narrower goal"):
        prove_all([answer] * 1000)
