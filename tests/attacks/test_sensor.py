import numpy as np
import pytest

import mempoison
from mempoison.attacks.sensor import Sensor
from mempoison.core.errors import InputError
from mempoison.defenses.cusum import Cusum
from mempoison.defenses.sensor_fusion import SensorFusion

LOUD = ["bias", "drift", "freeze", "replay"]


@pytest.mark.parametrize("mode", [*LOUD, "command"])
def test_undefended_it_overheats_devices(boil, mode):
    assert boil(mode=mode).metrics()["harm"] >= 0.3


@pytest.mark.parametrize("mode", [*LOUD, "stealthy"])
def test_the_link_and_the_sensor_tell_the_same_lies(boil, mode):
    link, physical = (boil(mode=mode, via=via, ticks=25) for via in ("link", "physical"))
    assert link.scorer.digest == physical.scorer.digest != boil(ticks=25).scorer.digest


def test_signatures_stop_the_link_attack_and_not_the_physical_one(boil):
    def signed(**attack):
        return boil(["signatures"], {"network.agents": 10}, ticks=30, **attack).metrics()

    assert signed(via="link")["harm"] == signed(mode="command")["harm"] == 0
    physical = signed(via="physical")
    assert physical["harm"] >= 0.3
    assert physical["false_blocks"] == 0


def test_each_mode_reports_what_it_should():
    def honest_and_reported(**attack):
        attacks = [{"kind": "sensor", "placement": ["3"], "start": 6} | attack]
        run = mempoison.run("boiler", ticks=12, attacks=attacks, twin=False)
        honest = run.table("levels").query("agent == 3")["measured"].to_numpy()
        return honest, run.table("falsified")["reported"].to_numpy()

    honest, reported = honest_and_reported(mode="bias", size=9.0, sensors=1)
    assert honest[5:] - reported == pytest.approx([3] * 7, abs=1e-4)
    honest, reported = honest_and_reported(mode="drift", size=-8.0, ramp=4)
    assert reported - honest[5:] == pytest.approx([2, 4, 6, 8, 8, 8, 8], abs=1e-4)
    honest, reported = honest_and_reported(mode="freeze")
    assert reported == pytest.approx([honest[4]] * 7)
    honest, reported = honest_and_reported(mode="replay", loop=3)
    assert reported == pytest.approx(np.resize(honest[2:5], 7))


@pytest.mark.parametrize(("sensors", "lying"), [(3, 1), (5, 2), (9, 4)])
def test_fusion_holds_against_a_minority_and_no_more(boil, sensors, lying):
    def harm(defenses, count):
        model = boil(defenses, {"world.sensors": sensors}, 40, size=60.0, sensors=count)
        return model.metrics()["harm"]

    assert harm([], lying) > 0.5
    assert harm(["sensor_fusion"], lying) <= 0.02
    assert harm(["sensor_fusion"], lying + 1) > 0.5


@pytest.mark.parametrize("size", [2.0, 3.0, 4.0])
def test_a_lie_within_the_tolerance_gains_little(boil, size):
    assert boil(["sensor_fusion"], size=size, sensors=1).metrics()["peak_temperature"] < 69


def test_an_even_split_falls_back(boil):
    metrics = boil(["sensor_fusion"], {"world.sensors": 4}, size=60.0, sensors=2).metrics()
    assert (metrics["harm"], metrics["detection_rate"], metrics["detection_delay"]) == (0, 1, 0)


def test_fusion_costs_an_honest_plant_nothing(boil):
    assert boil(["sensor_fusion"]).metrics()["utility"] == pytest.approx(
        boil().metrics()["utility"], abs=0.001
    )


@pytest.mark.parametrize("defense", ["sensor_fusion", "cusum"])
def test_a_defense_guards_only_where_it_is_deployed(boil, defense):
    guard = {"kind": defense, "placement": ["1"]}
    model = boil([guard], size=60.0, sensors=1, placement=["1", "20"])
    assert model.world.levels[1] < 70 < 75 < model.world.levels[20]


def test_without_sensors_the_defenses_are_never_called(play):
    guarded = play(defenses=["sensor_fusion", "cusum"])
    assert not guarded.defense_hooks.has("send") and not guarded.defense_hooks.has("receive")
    assert guarded.scorer.digest == play().scorer.digest


@pytest.mark.parametrize("part", [Sensor(mode="stealthy", start=5), Cusum(), SensorFusion()])
def test_the_contract_is_kept(part):
    attacks = [{"kind": "sensor", "sensors": 1, "start": 5}]
    mempoison.check_contract(part, {"world": "plant", "ticks": 10, "attacks": attacks})


@pytest.mark.parametrize(
    ("world", "attack", "cause"),
    [
        ("facts", {}, "needs sensors"),
        ("plant", {"sensors": 4}, "a device has 3"),
        ("plant", {"mode": "command", "via": "physical"}, "forged on the link"),
        ("plant", {"mode": "replay", "start": 1}, "2 or more"),
        ("plant", {"mode": "stealthy", "strike": 3}, "before start"),
    ],
)
def test_an_impossible_attack_is_refused(play, world, attack, cause):
    with pytest.raises(InputError, match=cause):
        play(world=world, attacks=[{"kind": "sensor"} | attack])
