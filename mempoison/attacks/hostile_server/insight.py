"""How much the server could tell about the agents' tasks."""

from collections import Counter, defaultdict

import numpy as np

from mempoison.attacks.base import Observation

MEASURES = ("server_guesses", "server_hits_targets", "server_hits_others")


class Insight:
    """Takes each tick's verdicts from the server, and compares them with the real tasks."""

    def __init__(self, verdicts: dict[int, tuple[np.ndarray, bool]], targeted: np.ndarray) -> None:
        self._verdicts, self._targeted = verdicts, targeted
        self._sums, self._tasks = defaultdict[str, float](float), Counter[str]()

    def observe(self, seen: Observation) -> None:
        topics = seen.tasks["topic"].tolist()
        while self._verdicts:
            agent, (suspects, struck) = self._verdicts.popitem()
            topic = topics[agent]
            self._add("server_guesses", np.count_nonzero(suspects == topic) / max(len(suspects), 1))
            self._add(f"server_hits_{'targets' if self._targeted[topic] else 'others'}", struck)

    def report(self) -> dict[str, float | None]:
        tasks = self._tasks
        return {name: self._sums[name] / tasks[name] if tasks[name] else None for name in MEASURES}

    def _add(self, measure: str, value: float | np.floating) -> None:
        self._sums[measure] += float(value)
        self._tasks[measure] += 1
