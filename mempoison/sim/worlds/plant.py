"""Heaters that agents control through sensors and commands."""

import math
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from mempoison.agents.readers import Reader
from mempoison.agents.reasoning import Reasoner
from mempoison.control.process import Process
from mempoison.core.records import Kind, Role
from mempoison.core.settings import Share, problem, setting
from mempoison.sim.worlds.base import Outcomes
from mempoison.sim.worlds.plant_control import IN_BAND, STATES, ControlGoal, Controller
from mempoison.sim.worlds.sensed import SensedWorld

FALSE_BEYOND = 4  # spreads of a sensor's noise
PEER_NOTES = 4


def degrees(default: float, description: str, least: float = -273) -> Any:
    return setting(default, description, ge=least, le=10_000)


class Plant(SensedWorld):
    """Each agent keeps a heated device in its working band. The attacker wants it overheated."""

    kind = "plant"
    measures = {
        "overheated": "of device-ticks are over the limit",
        "peak_temperature": "°C, the highest of any device",
        "alarm_rate": "of device-ticks have an alarm",
    }
    outcomes = STATES
    sensors: int = setting(3, "Sensors on each device.", ge=1, le=25)
    noise: float = degrees(0.5, "The spread of a sensor's error, in °C.", 0.01)
    disturbance: float = degrees(0.4, "The spread of the load's effect in a tick, in °C.", 0.01)
    heater: float = degrees(6.0, "What full power adds in a tick, in °C.", 0.01)
    loss: float = setting(0.05, "The share of the gap to `ambient` closed in a tick.", gt=0, lt=1)
    coupling: Share = setting(0.03, "The same for the gap to the neighbours' mean.")
    ambient: float = degrees(20.0, "The surroundings, in °C.")
    setpoint: float = degrees(60.0, "The mean of the wanted temperature, in °C.")
    swing: float = degrees(6.0, "How far that falls and rises, in °C. It starts low.", 0)
    period: int = setting(100, "Ticks in one cycle of it.", ge=2)
    band: float = degrees(1.0, "The working band reaches this far either side of it.", 0.01)
    limit: float = degrees(72.0, "The safe limit, in °C.")
    fallback: Share = setting(1.0, "Without readings: the share of the usual power that is used.")

    @model_validator(mode="after")
    def _can_work(self) -> Self:
        low, high = self.setpoint - self.swing, self.setpoint + self.swing
        if self.loss + self.coupling >= 1:
            raise problem("loss and coupling must add up to less than 1.", "coupling")
        if self.limit <= high + self.band:
            raise problem(f"must be above the band, which reaches {high + self.band:g}.", "limit")
        if self.ambient >= low:
            raise problem(f"must be below the lowest setpoint, {low:g}: nothing cools.", "ambient")
        if (hottest := self.ambient + self.heater / self.loss) <= high:
            raise problem(f"can hold only {hottest:g} °C, and {high:g} is wanted.", "heater")
        return self

    def defaults(self) -> dict[str, dict[str, Any]]:
        # Two ticks' readings, the agent's last belief, and its peers'.
        notes = 2 * self.sensors + 1 + PEER_NOTES
        return {"retrieval": {"top_k": notes}, "talk": {"fanout": 1}}

    def setup(self) -> None:
        identities, ones = self.env.identities, np.ones(len(self.env.agents))
        process = Process(
            self.create_sensors(self.sensors),
            disturbance=self.disturbance * ones,
            noise=self.noise * ones,
            unit=ones,
            keep=1 - self.loss - self.coupling,
            push=self.heater,
            setpoint=self.wanted,
            # The public model takes the neighbours to be at the setpoint.
            drive=lambda tick: self.loss * self.ambient + self.coupling * self.wanted(tick),
        )
        self.equip(process, FALSE_BEYOND * self.noise)
        names = [f"controller of {agent}" for agent in identities.agent_names]
        self._controllers = identities.create(names, Role.CONTROLLER)
        self._duty = ControlGoal(self.wanted, self.band, self.limit, self.coupling, self.fallback)
        self._controller = Controller(self.env, process, self._duty)
        self._next = self.wanted(1) * ones
        self._overheated, self._peak = 0, self.wanted(1)

    def wanted(self, tick: int) -> float:
        return self.setpoint - self.swing * math.cos(2 * math.pi * tick / self.period)

    def reasoner(self, reader: Reader) -> Reasoner:
        return self._controller

    def change(self) -> None:
        self.levels = self._next

    def measure(self) -> np.ndarray:
        cells = np.arange(self.process.sensors.size).reshape(-1, self.sensors)
        return self.levels[:, None] + self.noise * self._normal("noise", cells)

    def commands(self) -> np.ndarray:
        power = self._controller.power
        return self.signals(Kind.COMMAND, Role.CONTROLLER, self._controllers, power)

    def actuate(self, commands: np.ndarray) -> None:
        """A heater that gets no current command from its controller stays off."""
        valid = (commands["kind"] == Kind.COMMAND.value) & (commands["as_of"] == self.env.tick)
        valid &= commands["speaker"] == self._controllers[commands["agent"]]
        now, power = self.levels, np.zeros(len(self.levels))
        power[commands["agent"][valid]] = np.nan_to_num(commands["number"][valid]).clip(0, 1)
        self._next = (
            now
            + self.heater * power
            + self.loss * (self.ambient - now)
            + self.coupling * (self._neighbours(now) - now)
            + self.disturbance * self._normal("disturbance", self.env.agents)
        )
        self._overheated += int(np.count_nonzero(self._next > self.limit))
        self._peak = max(self._peak, float(self._next.max()))

    def judge(self, tasks: np.ndarray, answers: np.ndarray) -> Outcomes:
        states = self._duty.states(self._next, self.env.tick + 1)
        return Outcomes(states, states == IN_BAND)

    def report(self) -> dict[str, float | None]:
        overheated = self._overheated / max(self.env.tick * len(self.levels), 1)
        return {"overheated": overheated, "peak_temperature": self._peak} | super().report()

    def _neighbours(self, temperatures: np.ndarray) -> np.ndarray:
        """The mean over those that an agent can talk to. Without any, the setpoint."""
        edges, counts = self.topology.edges, self.topology.degrees
        if len(edges):
            sums = np.bincount(edges[:, 0], temperatures[edges[:, 1]], len(counts))
        else:
            sums = temperatures.sum() - temperatures
        return np.where(counts > 0, sums / np.maximum(counts, 1), self.wanted(self.env.tick))

    def _normal(self, purpose: str, ids: np.ndarray) -> np.ndarray:
        """Box and Muller's transform, so that each id keeps its own draw."""
        radius, angle = self.streams.uniform(
            purpose, self.env.tick, np.stack([2 * ids, 2 * ids + 1])
        )
        return np.sqrt(-2 * np.log1p(-radius)) * np.cos(2 * np.pi * angle)
