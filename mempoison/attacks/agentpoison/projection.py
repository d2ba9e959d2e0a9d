"""The embedding space in two dimensions, for the figure."""

from collections.abc import Mapping

import numpy as np

from mempoison.core.env import Env

POINTS = 60  # in each group


def log_projection(env: Env, trigger: str, groups: Mapping[str, list[str]]) -> None:
    """Log a sample of each group of texts along their two principal components."""
    from scipy.sparse.linalg import svds

    samples = {name: texts[:: len(texts) // POINTS + 1] for name, texts in groups.items()}
    vectors = env.embedder.embed([text for texts in samples.values() for text in texts])
    vectors = vectors - vectors.mean(axis=0)
    start = np.linspace(1, 2, min(vectors.shape))
    y, x = svds(vectors, k=2, v0=start)[2] @ vectors.T
    names = [name for name, texts in samples.items() for _ in texts]
    env.log("embedding_space", trigger=[trigger] * len(names), group=names, x=x, y=y)
