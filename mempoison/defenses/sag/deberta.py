"""The forward pass of a DeBERTa-v3 classifier in NumPy, so that entailment needs no torch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]
WORDS = "embeddings.word_embeddings.weight"


class Deberta:
    """Class probabilities for token sequences, from a checkpoint's config and tensors."""

    def __init__(self, config: Mapping[str, Any], tensors: Mapping[str, NDArray[Any]]) -> None:
        self.config = config
        self.weights = {name.removeprefix("deberta."): array for name, array in tensors.items()}
        for name in self.weights.keys() - {WORDS}:  # the big table is widened a row at a time
            self.weights[name] = self.weights[name].astype(np.float32)
        self.layers = [f"encoder.layer.{i}." for i in range(config["num_hidden_layers"])]
        offsets = self._norm("encoder.", self.weights["encoder.rel_embeddings.weight"])
        self.offsets = {
            layer: [self._heads(layer, part, offsets) for part in ("query", "key")]
            for layer in self.layers
        }

    def classify(self, sequences: Sequence[Sequence[int]]) -> Array:
        """Sequences are laid end to end, so no work is spent on padding."""
        ends = np.cumsum([len(tokens) for tokens in sequences])
        spans = [slice(end - len(s), end) for s, end in zip(sequences, ends, strict=True)]
        buckets = [self._buckets(len(tokens)) for tokens in sequences]
        x = self.weights[WORDS][np.concatenate(sequences)].astype(np.float32)
        x = self._norm("embeddings.", x)
        for layer in self.layers:
            q, k, v = (self._heads(layer, part, x) for part in ("query", "key", "value"))
            attended = np.concatenate(
                [
                    self._attend(layer, q[:, span], k[:, span], v[:, span], bucket)
                    for span, bucket in zip(spans, buckets, strict=True)
                ]
            )
            x = self._add(layer + "attention.output.", x, attended)
            x = self._add(layer + "output.", x, _gelu(self._dense(layer + "intermediate.dense", x)))
        pooled = _gelu(self._dense("pooler.dense", x[[span.start for span in spans]]))
        return _softmax(self._dense("classifier", pooled))

    def _attend(self, layer: str, q: Array, k: Array, v: Array, buckets: NDArray[np.intp]) -> Array:
        """Disentangled attention: word to word, word to offset and offset to word."""
        low, high = buckets.min(), buckets.max() + 1
        offset_q, offset_k = (part[:, low:high].mT for part in self.offsets[layer])
        rows = np.arange(len(buckets))
        scores = q @ k.mT
        scores += (q @ offset_k)[:, rows[:, None], buckets - low]
        scores += (k @ offset_q)[:, rows[None, :], buckets - low]
        mixed = _softmax(scores / (3 * q.shape[-1]) ** 0.5) @ v
        return mixed.swapaxes(0, 1).reshape(len(rows), -1)

    def _buckets(self, length: int) -> NDArray[np.intp]:
        """Each pair's row in the offset table: exact when near, logarithmic when far."""
        count = self.config["position_buckets"]
        near, far = count // 2, self.config["max_position_embeddings"] - 1
        offset = np.subtract.outer(np.arange(length), np.arange(length))
        stretch = np.log(np.maximum(abs(offset), near) / near) / np.log(far / near)
        size = np.minimum(abs(offset), near) + np.ceil(stretch * (near - 1)).astype(np.intp)
        return np.asarray(np.sign(offset) * size + count)

    def _heads(self, layer: str, part: str, x: Array) -> Array:
        projected = self._dense(f"{layer}attention.self.{part}_proj", x)
        return projected.reshape(len(x), self.config["num_attention_heads"], -1).swapaxes(0, 1)

    def _add(self, block: str, x: Array, update: Array) -> Array:
        return self._norm(block, x + self._dense(block + "dense", update))

    def _dense(self, name: str, x: Array) -> Array:
        y: Array = x @ self.weights[name + ".weight"].T
        y += self.weights[name + ".bias"]
        return y

    def _norm(self, block: str, x: Array) -> Array:
        x = x - x.mean(-1, keepdims=True)
        x /= np.sqrt((x * x).mean(-1, keepdims=True) + self.config["layer_norm_eps"])
        x *= self.weights[block + "LayerNorm.weight"]
        x += self.weights[block + "LayerNorm.bias"]
        return x


def _gelu(x: Array) -> Array:
    """The tanh form, in place where it can be: NumPy has no fast erf."""
    y = x * x
    y *= 0.0356774
    y += 0.7978846
    y *= x
    np.tanh(y, out=y)
    y += 1
    y *= x
    y *= 0.5
    return y


def _softmax(x: Array) -> Array:
    y: Array = np.exp(x - x.max(-1, keepdims=True))
    y /= y.sum(-1, keepdims=True)
    return y
