"""all-MiniLM-L6-v2 on the CPU."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from mempoison.agents.embedders.base import Embedder, unit
from mempoison.agents.encoders import Encoder

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256


class OnnxEmbedder(Embedder):
    """all-MiniLM-L6-v2, downloaded once (90 MB), with vectors cached on disk."""

    kind = "onnx"

    @property
    def label(self) -> str:
        return "all-MiniLM-L6-v2"

    @property
    def cache_key(self) -> str:
        return f"{REPOSITORY} {MAX_TOKENS}"

    def compute(self, texts: Sequence[str]) -> np.ndarray:
        encoder = _load()
        tokens = [encoding.ids for encoding in encoder.tokenizer.encode_batch(list(texts))]
        vectors = np.empty((len(texts), 384), np.float32)
        for rows, outputs in encoder.run(tokens):
            vectors[rows] = outputs[0].mean(axis=1)
        return unit(vectors)


@cache
def _load() -> Encoder:
    remedy = "To run without a download, use the lexical embedder: --set embedder=lexical"
    return Encoder(REPOSITORY, MAX_TOKENS, remedy)
