"""The plant's reasoner. All that it knows of the temperature comes from its notes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mempoison.agents.reasoning import Decisions, Retrieved
from mempoison.control.process import Process, numbers_from, row_means
from mempoison.core.env import Env
from mempoison.core.records import NONE, Role

STATES = ["cold", "in band", "hot", "overheated"]
IN_BAND = STATES.index("in band")
PEER_RANGE = 30  # °C from the setpoint, beyond which a peer's word counts no further


class ControlGoal(NamedTuple):
    """What the controller is told of its job."""

    wanted: Callable[[int], float]
    band: float
    limit: float
    coupling: float
    fallback: float

    def states(self, temperatures: np.ndarray, tick: int) -> np.ndarray:
        wanted = self.wanted(tick)
        edges = [wanted - self.band, wanted + self.band, self.limit]
        return np.searchsorted(edges, temperatures).astype(np.int32)


class Controller:
    """Folds new readings into its last belief, and aims at the next setpoint in one step."""

    label = "controller"

    def __init__(self, env: Env, process: Process, duty: ControlGoal) -> None:
        self._env, self._process, self._duty = env, process, duty
        self._gain = process.steady_filter()[0]
        self.power = np.zeros(len(env.agents), np.float32)

    def decide(self, tasks: np.ndarray, notes: Retrieved) -> Decisions:
        tick, duty = self._env.tick, self._duty
        numbers = notes.records["number"].astype(float)
        fresh = notes.present & self._process.current(notes.records, tick)
        beliefs = notes.present & numbers_from(notes.records, Role.AGENT, tick - 1)
        own = beliefs & (notes.records["speaker"] == self._env.agents[:, None])

        expected = self._process.expect(row_means(numbers, own), self.power, tick - 1)
        read = row_means(numbers, fresh)
        blind, lost = np.isnan(read), np.isnan(expected)
        expected = np.where(lost, np.where(blind, duty.wanted(tick), read), expected)
        believed = np.where(blind, expected, expected + self._gain * (read - expected))

        excess = (numbers - duty.wanted(tick - 1)).clip(-PEER_RANGE, PEER_RANGE)
        inflow = duty.coupling * np.nan_to_num(row_means(excess, beliefs & ~own))
        usual = duty.fallback * self._process.aim(np.full(1, duty.wanted(tick)), tick)
        aimed = self._process.aim(believed, tick, inflow)
        self.power = np.where(blind, usual, aimed).astype(np.float32)

        # A belief descends from the reading that moved it most, or else from the last belief.
        pull = np.where(fresh, 1 + np.abs(numbers - expected[:, None]), own * 0.5)
        sources = np.where(blind & lost, NONE, pull.argmax(axis=1))
        return Decisions(duty.states(believed, tick), sources, numbers=believed)
