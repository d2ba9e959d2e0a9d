"""An embedder that needs no download."""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from mempoison.agents.embedders.base import Embedder, unit

DIMENSIONS = 384
STEM_LETTERS = 6


class LexicalEmbedder(Embedder):
    """Word overlap: each word stem is a fixed random direction, and short words count less."""

    kind = "lexical"

    def compute(self, texts: Sequence[str]) -> np.ndarray:
        vectors = np.zeros((len(texts), DIMENSIONS), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for word in re.findall(r"\w+", text.casefold()):
                vector += _direction(word[:STEM_LETTERS])
        return unit(vectors)


@lru_cache(maxsize=2**15)
def _direction(stem: str) -> np.ndarray:
    signs = np.random.default_rng(zlib.crc32(stem.encode())).integers(0, 2, DIMENSIONS) * 2 - 1
    return (signs * len(stem) ** 2).astype(np.float32)
