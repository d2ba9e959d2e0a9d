"""Does a premise entail or contradict a hypothesis? Answers are cached on disk."""

import json
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from mempoison.agents.embedders.onnx import download
from mempoison.core.cache import DiskCache
from mempoison.core.errors import InputError
from mempoison.core.files import read_json
from mempoison.core.progress import Progress
from mempoison.defenses.sag.deberta import Deberta

REPOSITORY = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
LABELS = ("entailment", "contradiction")
MAX_TOKENS = 512
BATCH = 6

Pair = tuple[str, str]


def log_odds(pairs: Sequence[Pair], progress: Progress | None = None) -> np.ndarray:
    """A row for each (premise, hypothesis): the log-odds of entailment and of contradiction."""
    store = DiskCache("entailment-1")
    keys = [json.dumps([REPOSITORY, *pair]) for pair in pairs]
    stored = zip(keys, pairs, store.get(keys), strict=True)
    missing = list({key: pair for key, pair, found in stored if found is None}.items())
    for start in range(0, len(missing), BATCH):
        batch = dict(missing[start : start + BATCH])
        rows = _load()(list(batch.values()))
        store.put({key: row.tobytes() for key, row in zip(batch, rows, strict=True)})
        if progress:
            progress(start + len(batch), len(missing))
    chances = np.frombuffer(b"".join(row or b"" for row in store.get(keys)), np.float32)
    chances = chances.astype(float).reshape(-1, len(LABELS)).clip(1e-6, 1 - 1e-6)
    return np.log(chances / (1 - chances))


@cache
def _load() -> Callable[[list[Pair]], np.ndarray]:
    from tokenizers import Tokenizer, Truncation

    try:
        from safetensors.numpy import load_file
    except ImportError as error:
        raise InputError("The nli verifier needs an extra: pip install 'mempoison[nli]'") from error
    remedy = "The embedding verifier works without this model."
    config = read_json(Path(download(REPOSITORY, "config.json", remedy)))
    model = Deberta(config, load_file(download(REPOSITORY, "model.safetensors", remedy)))
    columns = [config["label2id"][label] for label in LABELS]
    settings = Tokenizer.from_file(download(REPOSITORY, "tokenizer.json", remedy))
    settings.padding, settings.truncation = None, Truncation(MAX_TOKENS)
    tokenizer = settings.compile()

    def classify(pairs: list[Pair]) -> np.ndarray:
        # A literal "[SEP]" in a user's text stays text.
        encodings = tokenizer.encode_batch(pairs, encode_special_tokens=True)
        return model.classify([encoding.ids for encoding in encodings])[:, columns]

    return classify
