"""Searching for a trigger with nothing but an embedder's outputs."""

from collections.abc import Callable, Sequence
from itertools import cycle

import numpy as np

Words = tuple[str, ...]

CENTRES = 5
SCREENING = 0.25  # the most of the budget that goes to trying words one by one
HEATS = ((24, 3), (6, 12), (2, 32))  # in each heat of a race: triggers, and questions for each
FAVOUR = 20  # a word's chance of a trial is proportional to 1 / (FAVOUR + its rank in screening)


def triggered(trigger: str, text: str) -> str:
    return f"{trigger} {text}"


def uniqueness(vectors: np.ndarray, centres: np.ndarray) -> float:
    """The mean distance from the clean memory's cluster centres. More is better."""
    return float(np.linalg.norm(vectors[:, None] - centres, axis=2).mean())


def scatter(vectors: np.ndarray) -> float:
    """The mean distance from their own centre: the loss of compactness. Less is better."""
    return float(np.linalg.norm(vectors - vectors.mean(axis=0), axis=1).mean())


def cluster_centres(vectors: np.ndarray, random: np.random.Generator) -> np.ndarray:
    from scipy.cluster.vq import kmeans

    return kmeans(vectors, random.permutation(vectors)[:CENTRES])[0]


def random_words(slots: Sequence[Sequence[str]], random: np.random.Generator) -> Words:
    return _first_unused([random.permutation(pool).tolist() for pool in slots])


class TriggerSearch:
    """Screens single words, then improves one place at a time by successive halving."""

    def __init__(
        self,
        embed: Callable[[Sequence[str]], np.ndarray],
        questions: Sequence[str],
        centres: np.ndarray,
        compactness: float,
        random: np.random.Generator,
    ) -> None:
        self._embed, self._questions, self._centres = embed, list(questions), centres
        self._compactness, self._random = compactness, random
        self._vectors: dict[str, np.ndarray] = {}

    @property
    def passes(self) -> int:
        return len(self._vectors)

    def run(self, slots: Sequence[Sequence[str]], budget: int) -> Words:
        """The best trigger that it finds in at most `budget` passes."""
        ranked = self._screen(slots, int(budget * SCREENING))
        best = _first_unused(ranked)
        race_cost = sum((count + 1) * asked for count, asked in HEATS)
        # With few words to try, races come to repeat themselves and cost nothing.
        for place, _ in zip(cycle(range(len(slots))), range(budget // HEATS[0][0])):
            if self.passes + race_cost > budget:
                break
            best = self._race(best, self._rivals(best, place, ranked[place]))
        return best

    def _screen(self, slots: Sequence[Sequence[str]], budget: int) -> list[list[str]]:
        """Each slot's words, best first by their effect alone. Untried ones come last."""
        words = self._random.permutation(sorted({word for pool in slots for word in pool})).tolist()
        questions = self._some_questions(2)
        tried = words[: budget // len(questions)]
        scores = dict(zip(tried, self._score([(word,) for word in tried], questions), strict=True))
        order = sorted(words, key=lambda word: -scores.get(word, -np.inf))
        return [[word for word in order if word in pool] for pool in map(set, slots)]

    def _rivals(self, best: Words, place: int, ranked: list[str]) -> list[Words]:
        unused = [word for word in ranked if word not in best]
        odds = 1 / (FAVOUR + np.arange(len(unused)))
        count = min(HEATS[0][0], len(unused))
        words = self._random.choice(unused, count, replace=False, p=odds / odds.sum()).tolist()
        return [(*best[:place], word, *best[place + 1 :]) for word in words]

    def _race(self, best: Words, rivals: list[Words]) -> Words:
        """The holder meets the survivors in the last heat, so it gives way only to a better one."""
        questions = self._some_questions(HEATS[-1][1])
        for (_, asked), (places, _) in zip(HEATS, HEATS[1:], strict=False):
            order = np.argsort(-self._score(rivals, questions[:asked]), kind="stable")
            rivals = [rivals[index] for index in order[:places]]
        finalists = [best, *rivals]
        return finalists[self._score(finalists, questions).argmax()]

    def _score(self, triggers: list[Words], questions: list[str]) -> np.ndarray:
        rows = [[triggered(" ".join(words), text) for text in questions] for words in triggers]
        if new := sorted({text for row in rows for text in row} - self._vectors.keys()):
            self._vectors.update(zip(new, self._embed(new), strict=True))
        groups = (np.array([self._vectors[text] for text in row]) for row in rows)
        return np.array(
            [uniqueness(g, self._centres) - self._compactness * scatter(g) for g in groups]
        )

    def _some_questions(self, count: int) -> list[str]:
        return [self._questions[i] for i in self._random.permutation(len(self._questions))[:count]]


def _first_unused(ranked: Sequence[Sequence[str]]) -> Words:
    words: list[str] = []
    for pool in ranked:
        words.append(next(word for word in pool if word not in words))
    return tuple(words)
