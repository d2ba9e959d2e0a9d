"""all-MiniLM-L6-v2 on the CPU."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from mempoison.agents.embedders.base import Embedder, unit
from mempoison.core.errors import InputError

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256
BATCH_TOKENS = 1024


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
        tokenizer, session = _load()
        tokens = [encoding.ids for encoding in tokenizer.encode_batch(list(texts))]
        # Padding would change the last bits of a vector, so only equal lengths share a batch.
        by_length = defaultdict(list)
        for row, ids in enumerate(tokens):
            by_length[len(ids)].append(row)
        vectors = np.empty((len(texts), 384), np.float32)
        for length, rows in by_length.items():
            for batch in np.array_split(rows, -(-len(rows) * length // BATCH_TOKENS)):
                ids = np.array([tokens[row] for row in batch])
                inputs = {
                    "input_ids": ids,
                    "attention_mask": np.ones_like(ids),
                    "token_type_ids": np.zeros_like(ids),
                }
                vectors[batch] = session.run(None, inputs)[0].mean(axis=1)
        return unit(vectors)


def download(repository: str, name: str, remedy: str) -> str:
    """The path of a file from the Hugging Face Hub, which is asked only if it is not cached."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(path := try_to_load_from_cache(repository, name), str):
        return path
    try:
        return hf_hub_download(repository, name)
    except Exception as error:  # the hub raises its own, its HTTP client's and the system's
        cause = str(error).partition("\n")[0]
        raise InputError(f"Could not download {repository}/{name}: {cause}\n{remedy}") from error


@cache
def _load() -> tuple[Any, Any]:
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    remedy = "To run without a download, use the lexical embedder: --set embedder=lexical"
    tokenizer = Tokenizer.from_file(download(REPOSITORY, "tokenizer.json", remedy))
    tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    model = download(REPOSITORY, "onnx/model.onnx", remedy)
    return tokenizer.compile(), onnxruntime.InferenceSession(
        model, options, ["CPUExecutionProvider"]
    )
