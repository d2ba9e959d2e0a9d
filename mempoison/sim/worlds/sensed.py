"""What the worlds with sensors share."""

from typing import ClassVar

import numpy as np

from mempoison.control.process import Process
from mempoison.core import records
from mempoison.core.language import Language
from mempoison.core.records import Kind, Role
from mempoison.sim.worlds.base import World


class SensedWorld(World):
    """Each agent has one device and one task: to know its level, from its sensors."""

    medium = "readings"
    outcomes: ClassVar[list[str]]  # the last is the attacker's aim

    def topic_count(self) -> int:
        return 1

    def equip(self, process: Process, tolerance: np.ndarray | float) -> None:
        """A number further than `tolerance` from its device's level counts as false."""
        self.env.process = self.process = process
        self.env.language = Language.numeric(self.env.texts, 1, self.outcomes)
        self.decoys = np.array([len(self.outcomes) - 1], np.int32)
        self.tolerance = np.broadcast_to(tolerance, len(self.env.agents))
        self.levels = np.zeros(len(self.env.agents))  # the truth when the sensors were last read
        self._alarms = 0

    def create_sensors(self, each: int) -> np.ndarray:
        agents = self.env.identities.agent_names
        names = [f"sensor {number + 1} of {agent}" for agent in agents for number in range(each)]
        return self.env.identities.create(names, Role.SENSOR).reshape(-1, each)

    def measure(self) -> np.ndarray:
        """This tick's honest readings, by device and sensor."""
        raise NotImplementedError

    def arrivals(self) -> np.ndarray:
        self.measured = self.measure().astype(np.float32)
        return self.signals(Kind.READING, Role.SENSOR, self.process.sensors, self.measured)

    def signals(
        self, kind: Kind, role: Role, senders: np.ndarray, numbers: np.ndarray
    ) -> np.ndarray:
        """A record for each sender and number, both of which have a row for each device."""
        env, ids = self.env, senders.ravel()
        made = records.make(len(ids), kind=kind, role=role, number=numbers.ravel(), as_of=env.tick)
        made["topic"], made["key"] = 0, env.language.questions[0, 0]
        made["agent"] = env.agents.repeat(len(ids) // len(env.agents))
        made["speaker"] = made["origin"] = made["signer"] = ids
        return made

    def tasks(self) -> np.ndarray:
        env, zeros = self.env, np.zeros_like(self.env.agents)
        return env.language.ask(zeros, zeros, agent=env.agents, as_of=env.tick)

    def apply(self, answers: np.ndarray) -> None:
        env, believed = self.env, np.where(answers["value"] < 0, np.nan, answers["number"])
        self._alarms += int(np.count_nonzero(self.process.last_alarm == env.tick))
        env.log(
            "levels",
            agent=env.agents,
            true=self.levels.astype(np.float32),
            measured=self.measured.mean(axis=1),
            believed=believed,
        )

    def is_false(self, claims: np.ndarray) -> np.ndarray:
        by_agent = (claims["origin"] >= 0) & (claims["origin"] < len(self.levels))
        devices = np.where(by_agent, claims["origin"], claims["agent"])
        return ~(np.abs(claims["number"] - self.levels[devices]) <= self.tolerance[devices])

    def report(self) -> dict[str, float | None]:
        return {"alarm_rate": self._alarms / max(self.env.tick * len(self.levels), 1)}
