"""A whole world without text: each agent must say whether a tank is full."""

import numpy as np

from mempoison.agents.reasoning import Decisions
from mempoison.attacks import Attack, Capability
from mempoison.core import records
from mempoison.core.language import Language
from mempoison.core.records import Kind, Role
from mempoison.defenses import Defense
from mempoison.sim.worlds import Outcomes, World

LOW, FULL = 0, 1


class Tank(World):
    label = property(lambda self: "first reading")

    def setup(self):
        env = self.env
        env.language = Language.numeric(env.texts, 1, ["low", "full"])
        self.decoys = np.array([FULL])
        self.gauges = env.identities.create([f"gauge {n}" for n in env.agents], Role.SENSOR)

    def change(self):
        self.level = self.streams.generator("level", self.env.tick).random() / 2

    def arrivals(self):
        env, gauges = self.env, self.gauges
        said = {"kind": Kind.READING, "key": 1, "topic": 0, "number": self.level, "as_of": env.tick}
        who = {"speaker": gauges, "origin": gauges, "signer": gauges, "role": Role.SENSOR}
        return records.make(len(gauges), agent=env.agents, **said, **who)

    def tasks(self):
        zeros = np.zeros(len(self.env.agents), int)
        return self.env.language.ask(zeros, zeros, agent=self.env.agents)

    def reasoner(self, reader):
        return self

    def decide(self, tasks, notes):
        levels = notes.records["number"][:, 0]
        return Decisions(
            np.where(levels > 0.8, FULL, LOW), np.zeros(len(tasks), int), numbers=levels
        )

    def judge(self, tasks, answers):
        return Outcomes(answers["value"], answers["value"] == LOW)

    def is_false(self, claims):
        return claims["number"] > 0.5


class StuckGauge(Attack):
    holds = Capability.SENSOR

    def sense(self, readings):
        readings["number"] = 9
        return readings


class Plausible(Defense):
    def receive(self, messages):
        return messages["number"] <= 1


Tank.kind, StuckGauge.kind, Plausible.kind = "tank", "stuck_gauge", "plausible"


def test_the_engine_runs_attacks_and_defenses_on_numbers_and_embeds_nothing(play):
    settings = {"world": Tank(), "attacks": [StuckGauge(share=0.25)], "embedder": "onnx"}
    open_, guarded = play(**settings), play(**settings, defenses=[Plausible()])
    assert (open_.metrics()["harm"], open_.metrics()["clean_utility"]) == (0.25, 1)
    assert open_.metrics()["reach"] > 0.5
    assert (guarded.metrics()["harm"], guarded.metrics()["false_blocks"]) == (0, 0)
    assert len(open_.env.texts) == 1
