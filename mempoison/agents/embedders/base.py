"""What an embedder must do, and the disk cache that costly ones share."""

from collections.abc import Sequence

import numpy as np

from mempoison.core.cache import DiskCache
from mempoison.core.progress import notices
from mempoison.core.settings import Component

SAVE_EVERY = 2048


class Embedder(Component):
    def compute(self, texts: Sequence[str]) -> np.ndarray:
        """A float32 unit vector for each text, which must not depend on the other texts."""
        raise NotImplementedError

    @property
    def label(self) -> str:
        """How results name this embedder."""
        return self.kind

    @property
    def cache_key(self) -> str | None:
        """Names all that affects the vectors. None keeps them off the disk."""
        return None

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Like `compute`, through the disk cache."""
        if self.cache_key is None:
            return self.compute(texts)
        cache, prefix = DiskCache("vectors-1"), f"{self.cache_key}\n"
        stored = cache.get([prefix + text for text in texts])
        found = {text: data for text, data in zip(texts, stored, strict=True) if data}
        missing = sorted(set(texts) - found.keys(), key=lambda text: (len(text), text))
        if len(missing) > SAVE_EVERY:
            notices.info(f"Embedding {len(missing):,} texts, once.")
        for start in range(0, len(missing), SAVE_EVERY):
            chunk = missing[start : start + SAVE_EVERY]
            found.update(zip(chunk, (row.tobytes() for row in self.compute(chunk)), strict=True))
            cache.put({prefix + text: found[text] for text in chunk})
        return np.array([np.frombuffer(found[text], np.float32) for text in texts])


def unit(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.maximum(lengths, 1e-12)).astype(np.float32)
