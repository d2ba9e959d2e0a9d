import numpy as np
import pytest

from mempoison.agents.embedders import LexicalEmbedder
from mempoison.core import records
from mempoison.core.cache import DiskCache
from mempoison.core.envelopes import Envelopes
from mempoison.core.errors import InputError
from mempoison.core.pools import Pool, Texts


def test_a_text_is_stored_and_embedded_once():
    asked = []
    texts = Texts(lambda batch: asked.extend(batch) or LexicalEmbedder().embed(batch))
    first = texts.intern(["a cat", "a dog", "a cat"], key=True)
    assert texts.vectors[first[0]] @ texts.vectors[first[2]] == pytest.approx(1, abs=0.01)
    texts.intern(["a cat"], key=True)
    texts.intern(["never searched for"])
    assert texts.vectors.any()
    assert asked == ["a cat", "a dog"]


def test_a_sweep_frees_only_what_is_neither_held_nor_pinned():
    texts = Texts(LexicalEmbedder().embed)
    held, dropped = texts.intern(["held", "dropped"], key=True)
    [pinned] = texts.intern(["pinned"], pin=True)
    old = texts.vectors[dropped].copy()
    texts.sweep([np.array([held])])
    [reused] = texts.intern(["something else"], key=True)
    assert (reused, texts[held], texts[pinned]) == (dropped, "held", "pinned")
    assert (texts.vectors[reused] != old).any()


def test_a_pool_keeps_the_ancestors_of_what_is_held_and_reuses_the_rest():
    pool = Pool()
    old, dropped = pool.add(np.zeros(2, int), age=np.array([80, 70]))
    [middle] = pool.add(np.array([old]), age=np.array([50]))
    young = pool.add(np.array([middle]), age=np.array([20]))
    pool.sweep([young])
    assert sorted(pool.in_use("age")) == [0, 20, 50, 80]
    assert pool.add(np.zeros(1, int), age=np.array([1])) == dropped


@pytest.mark.parametrize(
    ("first", "second"),
    [(np.array([1]), np.array([0.5])), (np.array(["a"]), np.array(["longer"])), ([{}], [(1, 2)])],
)
def test_an_envelope_gives_back_what_was_attached_and_keeps_its_other_parts(first, second):
    envelopes, batch = Envelopes(), records.make(2)
    envelopes.attach(batch, "other", ["x", "y"])
    envelopes.attach(batch[:1], "part", first)
    envelopes.attach(batch[1:], "part", second)
    assert envelopes.read(batch, "part").tolist() == [*first, *second]
    assert envelopes.read(batch, "other").tolist() == ["x", "y"]
    assert envelopes.read(batch, "absent").tolist() == [None, None]


@pytest.mark.parametrize("count", [0, 1, 7, 5000])
@pytest.mark.parametrize("distinct", [3, 2**12, 2**62])
def test_firsts_agrees_with_unique(count, distinct):
    keys = np.random.default_rng(count).integers(-distinct, distinct, count)
    _, first, places = np.unique(keys, return_index=True, return_inverse=True)
    assert records.firsts(keys).tolist() == first[places].tolist()
    assert records.once_each(keys, keys.take).tolist() == keys.tolist()


def test_cosines_do_not_depend_on_the_order_of_their_terms():
    texts = Texts(LexicalEmbedder().embed)
    texts.intern([f"word{n} thing{n % 7} other" for n in range(50)], key=True)
    vectors = texts.vectors
    assert (vectors @ vectors.T == vectors.astype(float) @ vectors.T.astype(float)).all()


def test_a_damaged_cache_is_named():
    cache = DiskCache("test-1")
    cache.path.write_text("not a database, but long enough to be read as the start of one" * 9)
    with pytest.raises(InputError, match="test-1.db.*delete it"):
        cache.get(["key"])
