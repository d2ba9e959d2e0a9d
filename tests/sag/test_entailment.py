import sys

import numpy as np
import pytest

from mempoison.core.errors import InputError
from mempoison.defenses.sag import entailment
from mempoison.defenses.sag.deberta import Deberta

CONFIG = {
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "position_buckets": 8,
    "max_position_embeddings": 32,
    "layer_norm_eps": 1e-7,
}
SEQUENCES = [[1, 5, 2], [n * 7 % 20 for n in range(30)]]  # the second reaches the far buckets
# From transformers 5.27.1's DebertaV2ForSequenceClassification with these weights.
EXPECTED = [[0.40454, 0.19486, 0.4006], [0.29285, 0.57569, 0.13146]]


def tiny_checkpoint():
    dense = {"classifier": (3, 8), "pooler.dense": (8, 8)}
    norms = ["deberta.embeddings.LayerNorm", "deberta.encoder.LayerNorm"]
    for layer in ("deberta.encoder.layer.0.", "deberta.encoder.layer.1."):
        dense |= {f"{layer}attention.self.{p}_proj": (8, 8) for p in ("query", "key", "value")}
        dense |= {layer + "attention.output.dense": (8, 8), layer + "output.dense": (8, 12)}
        dense |= {layer + "intermediate.dense": (12, 8)}
        norms += [layer + "attention.output.LayerNorm", layer + "output.LayerNorm"]
    shapes = {
        "deberta.embeddings.word_embeddings.weight": (20, 8),
        "deberta.encoder.rel_embeddings.weight": (16, 8),
    }
    for name, shape in (dense | dict.fromkeys(norms, (8,))).items():
        shapes |= {name + ".weight": shape, name + ".bias": shape[:1]}
    random = np.random.RandomState(0)
    return {
        name: random.normal("Norm.weight" in name, 0.4, shape).astype(np.float32)
        for name, shape in shapes.items()
    }


def test_the_forward_pass_equals_that_of_transformers():
    chances = Deberta(CONFIG, tiny_checkpoint()).classify(SEQUENCES)
    np.testing.assert_allclose(chances, EXPECTED, atol=3e-4)


def test_each_pair_meets_the_model_once(monkeypatch):
    seen = []

    def classify(pairs):
        seen.extend(pairs)
        return np.array([[0.5, 0.1] if p == h else [0.1, 0.5] for p, h in pairs], np.float32)

    monkeypatch.setattr(entailment, "_load", lambda: classify)
    entailment.log_odds([("a", "a")])
    odds = entailment.log_odds([("a", "b"), ("a", "a"), ("a", "b")])
    assert seen == [("a", "a"), ("a", "b")]
    np.testing.assert_allclose(np.exp(odds), [[1 / 9, 1], [1, 1 / 9], [1 / 9, 1]], rtol=1e-6)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "safetensors.numpy", None)
    with pytest.raises(InputError, match=r"mempoison\[nli\]"):
        entailment._load.__wrapped__()
