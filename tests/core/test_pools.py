import numpy as np
import pytest

from mempoison.agents.embedders import LexicalEmbedder
from mempoison.core.cache import DiskCache
from mempoison.core.errors import InputError
from mempoison.core.pools import Texts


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


def test_cosines_do_not_depend_on_the_order_of_their_terms():
    texts = Texts(LexicalEmbedder().embed)
    texts.intern([f"word{n} thing{n % 7} other" for n in range(50)], key=True)
    vectors = texts.vectors
    assert (vectors @ vectors.T == vectors.astype(float) @ vectors.T.astype(float)).all()


def test_a_damaged_cache_is_named():
    cache = DiskCache("test-1")
    cache.path.write_text("not a database, but long enough to be read as the start of one" * 9)
    with pytest.raises(InputError, match="test-1.sqlite.*delete it"):
        cache.get(["key"])
