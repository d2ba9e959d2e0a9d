import numpy as np
import pytest

from mempoison.attacks import Attack, Capability
from mempoison.control.change_detection import Sums, gaussian_rate, gaussian_threshold
from mempoison.core.errors import InputError


@pytest.mark.parametrize(("threshold", "ticks"), [(4, 168), (5, 465)])
def test_run_lengths_are_the_known_ones(threshold, ticks):
    assert 1 / gaussian_rate(0.5, threshold) == pytest.approx(ticks, rel=0.003)


@pytest.mark.parametrize("allowance", [0.1, 0.5, 2.0])
def test_the_threshold_gives_the_rate_on_gaussian_noise(allowance):
    sums = Sums(allowance, np.full(500, gaussian_threshold(allowance, 0.005)))
    alarms = [sums.add(row) for row in np.random.default_rng(0).normal(size=(2200, 500))]
    assert np.mean(alarms[200:]) == pytest.approx(0.005, rel=0.05)


@pytest.mark.parametrize(("rate", "sensors"), [(0.02, 1), (0.004, 3)])
def test_the_plant_raises_false_alarms_at_the_set_rate(boil, rate, sensors):
    settings = {"network.agents": 400, "world.sensors": sensors}
    model = boil([{"kind": "cusum", "false_alarms": rate}], settings, ticks=200)
    assert model.metrics()["alarm_rate"] == pytest.approx(rate, rel=0.15)


@pytest.mark.parametrize("mode", ["bias", "drift", "freeze", "replay"])
def test_it_catches_lies_on_every_sensor_and_falls_back(boil, mode):
    metrics = boil(["cusum"], mode=mode).metrics()
    assert metrics["detection_rate"] == 1
    assert metrics["detection_delay"] <= 10
    assert metrics["harm"] <= 0.02


def test_it_sees_forged_commands_but_cannot_stop_them(boil):
    metrics = boil(["cusum"], mode="command").metrics()
    assert metrics["detection_rate"] == 1
    assert metrics["harm"] > 0.8


def test_the_stealthy_attack_reaches_its_bound_unseen(boil):
    detector, attacked = {"allowance": 1.0, "false_alarms": 1e-6}, np.arange(0, 600, 3)
    model = boil(
        [{"kind": "cusum", **detector}],
        {"network": {"kind": "ring", "agents": 600}, "twin": False},
        ticks=80,
        mode="stealthy",
        detector=detector,
        strike=80,
        placement=attacked.tolist(),
    )
    gain, spread = 0.7164, 0.5421  # by iterating the Riccati equation for the default plant
    bound = gain * spread * (1.0 / (1 - 0.92) + gaussian_threshold(1.0, 1e-6))
    errors = (model.world.levels - model.answers["number"])[attacked]
    assert errors.mean() == pytest.approx(bound, abs=0.2)
    assert model.metrics()["detection_rate"] == 0


def test_a_stealthy_attack_that_overrates_the_allowance_is_caught(boil):
    metrics = boil(["cusum"], mode="stealthy", detector={"allowance": 0.8}).metrics()
    assert metrics["detection_rate"] == 1


def test_the_stealthy_attack_stays_unseen_when_commands_are_encrypted(boil):
    model = boil([{"kind": "cusum", "false_alarms": 1e-6}, "encryption"], mode="stealthy")
    errors = (model.world.levels - model.answers["number"])[model.components.attacks[0].nodes]
    assert model.metrics()["detection_rate"] == 0
    assert errors.mean() > 1.5


def test_a_wide_allowance_lets_the_stealthy_attack_overheat(boil):
    detector = {"allowance": 3.0, "false_alarms": 1e-6}
    metrics = boil([{"kind": "cusum", **detector}], mode="stealthy", detector=detector).metrics()
    assert metrics["detection_rate"] == 0
    assert metrics["harm"] > 0.3


class FadingLie(Attack):
    """One huge lie, which then fades just as the model says that a real chill would."""

    holds = Capability.SENSOR

    def sense(self, readings):
        readings["number"] -= 300 * 0.92 ** (self.env.tick - self.start)
        return readings


def test_a_withheld_lie_does_not_move_the_filter(play):
    FadingLie.kind = "fading_lie"
    model = play(world="plant", ticks=60, attacks=[FadingLie(share=0.2)], defenses=["cusum"])
    assert model.metrics()["overheated"] == 0


def test_a_rate_that_would_withhold_most_readings_is_refused(boil):
    with pytest.raises(InputError, match="over half"):
        boil([{"kind": "cusum", "false_alarms": 0.1}])
