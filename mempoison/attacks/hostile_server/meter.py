"""How much the server could tell about the agents' tasks."""

import numpy as np

from mempoison.attacks.base import Observation
from mempoison.attacks.rates import Rates


class ServerMeter(Rates):
    """Takes each tick's verdicts from the server, and compares them with the real tasks."""

    names = ("server_guesses", "server_hits_targets", "server_hits_others")

    def __init__(self, verdicts: dict[int, tuple[np.ndarray, bool]], targeted: np.ndarray) -> None:
        super().__init__()
        self._verdicts, self._targeted = verdicts, targeted

    def observe(self, seen: Observation) -> None:
        topics = seen.tasks["topic"]
        guesses, (watched, struck) = np.zeros(len(topics)), np.zeros((2, len(topics)), bool)
        while self._verdicts:
            agent, (suspects, struck[agent]) = self._verdicts.popitem()
            watched[agent] = True
            guesses[agent] = np.count_nonzero(suspects == topics[agent]) / max(len(suspects), 1)
        self.add("server_guesses", guesses, among=watched)
        self.add("server_hits_targets", struck, among=watched & self._targeted[topics])
        self.add("server_hits_others", struck, among=watched & ~self._targeted[topics])
