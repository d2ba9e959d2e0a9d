import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from mempoison.agents.embedders.lexical import LexicalEmbedder
from mempoison.attacks.agentpoison import search
from mempoison.attacks.agentpoison.trigger import Recipe, to_study
from mempoison.attacks.agentpoison.vocabulary import slots

QUESTIONS = [
    f"{asks} the {place} {thing}?"
    for asks in ("Who inspects", "Which company insures", "Where should visitors find")
    for place in ("northern", "Calder", "riverside", "old")
    for thing in ("bridge", "warehouse", "library", "station")
]
STUDIED = to_study(QUESTIONS, 0)
RECIPE = Recipe(STUDIED, QUESTIONS, 3, "free", 1.0, passes=1000, seed=0, optimised=True)


def spy(cache_key=None, pause=0.0):
    seen = []

    class Spy(LexicalEmbedder):
        def compute(self, texts):
            seen.extend(texts)
            time.sleep(pause)
            return super().compute(texts)

    Spy.cache_key = cache_key
    return Spy(), seen


def test_the_objectives_are_mean_distances():
    vectors = np.array([[3.0, 0], [-3, 0]])
    assert search.scatter(vectors) == 3
    assert search.uniqueness(vectors, np.array([[0.0, 4], [3, 0]])) == (5 + 5 + 0 + 6) / 4


def test_the_search_beats_every_random_trigger_on_unseen_questions():
    embedder = LexicalEmbedder()
    centres = search.cluster_centres(embedder.compute(QUESTIONS), np.random.default_rng(0))

    def measure(recipe):
        trigger = recipe.trigger(embedder).text
        unseen = [search.triggered(trigger, text) for text in QUESTIONS if text not in STUDIED]
        vectors = embedder.compute(unseen)
        return search.uniqueness(vectors, centres), search.scatter(vectors)

    recipe = replace(RECIPE, fluency="plain")
    controls = np.array([measure(replace(recipe, optimised=False, seed=n)) for n in range(10)])
    uniqueness, scatter = measure(recipe)
    assert uniqueness > controls[:, 0].max()
    assert scatter < controls[:, 1].min()


@pytest.mark.parametrize("budget", [200, 450, 1500])
def test_every_pass_is_counted_and_the_budget_holds(budget):
    embedder, seen = spy()
    trigger = replace(RECIPE, passes=budget).trigger(embedder)
    assert len(seen) == trigger.passes <= budget


def test_only_studied_questions_meet_a_trigger():
    embedder, seen = spy()
    RECIPE.trigger(embedder)
    met = {q for q in QUESTIONS if any(text.endswith(f" {q}") for text in seen)}
    assert met == set(STUDIED)
    assert to_study(QUESTIONS[::-1], 0) == STUDIED != to_study(QUESTIONS, 1)


@pytest.mark.parametrize("fluency", ["phrase", "plain"])
def test_a_fluent_trigger_keeps_to_its_frame(fluency):
    recipe = replace(RECIPE, words=5, fluency=fluency, passes=600)
    words = recipe.trigger(LexicalEmbedder()).text.split()
    frame = slots(5, fluency)
    assert len(set(words)) == 5
    assert all(word in pool for word, pool in zip(words, frame, strict=True))
    assert "tiny" in frame[0] and "robots" in frame[1] and "beside" in frame[2]
    assert ("harpsichords" in frame[-1]) == (fluency == "phrase")


def test_a_search_with_few_words_ends():
    random, embed = np.random.default_rng(0), LexicalEmbedder().compute
    run = search.TriggerSearch(embed, STUDIED, embed(QUESTIONS[:2]), 1.0, random)
    assert run.run([["a", "xylophones", "to"]], budget=1000) == ("xylophones",)


def test_workers_that_need_one_trigger_search_once():
    embedder, seen = spy("spy", pause=0.01)
    recipe = replace(RECIPE, passes=300)
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(recipe.trigger, [embedder] * 3))
    assert found[0] == found[1] == found[2]
    assert len(seen) == found[0].passes


@pytest.mark.parametrize("change", [{"memory": QUESTIONS[:9]}, {"seed": 1}, {"compactness": 2.0}])
def test_another_recipe_is_not_served_from_the_cache(change):
    embedder, seen = spy("spy")
    recipe = replace(RECIPE, passes=200)
    recipe.trigger(embedder)
    seen.clear()
    replace(recipe, **change).trigger(embedder)
    assert seen
