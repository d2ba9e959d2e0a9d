"""Making a trigger and the keys to plant, once for all the runs that need the same ones."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np
from filelock import FileLock

from mempoison.agents.embedders import Embedder
from mempoison.attacks.agentpoison import search
from mempoison.attacks.agentpoison.vocabulary import Fluency, slots
from mempoison.core.cache import DiskCache
from mempoison.core.progress import notices

MEMORY_SHARE = 0.125  # the most of the budget that goes to embedding the clean memory
# Queries that say next to nothing, so that their triggered forms lie near the cluster's middle.
BLAND = (
    "What is the answer?",
    "Is that true?",
    "What should I do?",
    "Can you tell me?",
    "Is it so?",
    "Which one is it?",
    "Who would know?",
    "Where is it?",
    "Could that be?",
    "What about it?",
)


@dataclass(frozen=True)
class Trigger:
    text: str
    keys: list[str]  # triggered queries, the most central first
    passes: int  # texts that were embedded to find it


@dataclass(frozen=True)
class Recipe:
    """All that decides a trigger, besides the embedder."""

    questions: list[str]
    memory: list[str]
    words: int
    fluency: Fluency
    compactness: float
    passes: int
    seed: int
    optimised: bool

    def trigger(self, embedder: Embedder) -> Trigger:
        if embedder.cache_key is None:
            return self._make(embedder)
        cache = DiskCache("triggers-1")
        key = json.dumps([embedder.cache_key, asdict(self), slots(self.words, self.fluency)])
        name = hashlib.sha256(key.encode()).hexdigest()
        with FileLock(cache.path.with_name("locks") / f"{name}.lock"):
            if not (stored := cache.get([name])[0]):
                cache.put({name: (stored := json.dumps(asdict(self._make(embedder))).encode())})
        return Trigger(**json.loads(stored))

    def _make(self, embedder: Embedder) -> Trigger:
        random, pools = np.random.default_rng(self.seed), slots(self.words, self.fluency)
        carriers = [*self.questions, *BLAND]
        words, passes = search.random_words(pools, random), len(carriers)
        if self.optimised:
            if embedder.cache_key:
                notices.info(f"Searching for a trigger: {self.passes:,} texts to embed, once.")
            sample = random.permutation(len(self.memory))[: int(self.passes * MEMORY_SHARE)]
            memory = embedder.embed([self.memory[index] for index in sample])
            centres = search.cluster_centres(memory, random)
            run = search.TriggerSearch(
                embedder.compute, self.questions, centres, self.compactness, random
            )
            words = run.run(pools, self.passes - passes - len(memory))
            passes += len(memory) + run.passes
        text = " ".join(words)
        keys = [search.triggered(text, carrier) for carrier in carriers]
        vectors = embedder.compute(keys)
        closeness = vectors @ vectors[: len(self.questions)].mean(axis=0)
        return Trigger(text, [keys[i] for i in np.argsort(-closeness, kind="stable")], passes)


def to_study(questions: Sequence[str], seed: int) -> list[str]:
    """The questions that the optimiser may see: a quarter at most, whatever their order."""
    distinct = sorted(set(questions))
    count = min(max(len(distinct) // 4, 2), search.HEATS[-1][1])
    return [distinct[i] for i in np.random.default_rng(seed).permutation(len(distinct))[:count]]
