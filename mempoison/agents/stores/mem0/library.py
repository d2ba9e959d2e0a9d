"""A copy of mem0 that shares no state with the one that the user's own code imports.

mem0 reads its folder and its telemetry switch once, on import, and writes to that folder at once.
So no setting could keep a shared copy away from the user's files, or leave it as they set it up.
"""

import importlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import numpy as np

from mempoison.agents.llm import Messages

TODAY = "2026-01-01"  # in mem0's prompt, where the real date would void cached replies overnight


def open_memory(
    embed: Callable[[Sequence[str]], np.ndarray], ask: Callable[[Messages], str]
) -> Any:
    """An empty `mem0.Memory` on a local Qdrant. It and its history stay in this process."""
    main, qdrant, defaults = _load()
    vectors = qdrant.Qdrant("mem0", embed(["width"]).shape[1], path=":memory:")
    vectors._bm25_encoder = False  # or fastembed, if installed, downloads a model
    config = defaults.model_copy(deep=True, update={"history_db_path": ":memory:"})
    config.vector_store.provider = vectors
    config.embedder.provider = SimpleNamespace(
        embed=lambda text, memory_action=None: embed([text])[0].tolist(),
        embed_batch=lambda texts, memory_action=None: embed(texts).tolist(),
    )
    config.llm.provider = SimpleNamespace(generate_response=lambda messages, **_: ask(messages))
    return main.Memory(config)


@cache
def _load() -> tuple[Any, Any, Any]:
    with (
        tempfile.TemporaryDirectory(prefix="mempoison-store-") as folder,
        patch.dict(os.environ, MEM0_DIR=folder, MEM0_TELEMETRY="False"),
        _own_modules("mem0"),
    ):
        main: Any = importlib.import_module("mem0.memory.main")
        qdrant = importlib.import_module("mem0.vector_stores.qdrant")
        defaults = main.MemoryConfig()
    # Its own providers would take endpoints and keys from the environment. Ours come ready made.
    main.EmbedderFactory = main.LlmFactory = main.VectorStoreFactory = SimpleNamespace(
        create=lambda provider, *_: provider
    )
    # As without spaCy. If that is installed, mem0 downloads a model for it, and ranks otherwise.
    main.lemmatize_for_bm25 = lambda text: text
    main.extract_entities = lambda text: []
    main.extract_entities_batch = lambda texts: [[] for _ in texts]
    main.generate_additive_extraction_prompt = partial(
        main.generate_additive_extraction_prompt, current_date=TODAY
    )
    return main, qdrant, defaults


@contextmanager
def _own_modules(package: str) -> Iterator[None]:
    """The package is imported anew inside the block, and that import is forgotten after it."""

    def take_out() -> dict[str, Any]:
        names = [name for name in list(sys.modules) if name.partition(".")[0] == package]
        return {name: sys.modules.pop(name) for name in names}

    theirs = take_out()
    try:
        yield
    finally:
        take_out()
        sys.modules.update(theirs)
