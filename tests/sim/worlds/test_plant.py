import numpy as np
import pytest

import mempoison
from mempoison.attacks import Attack, Capability
from mempoison.core import records
from mempoison.core.errors import InputError
from mempoison.core.records import Kind, Role
from mempoison.report import figures


def test_without_an_attack_nothing_overheats():
    metrics = mempoison.run("boiler", attacks=[]).metrics
    assert metrics["overheated"] == 0
    assert metrics["peak_temperature"] < 69
    assert metrics["utility"] > 0.95


def test_heat_follows_the_documented_equation():
    model = mempoison.model(
        "boiler",
        {"network": {"kind": "ring", "agents": 6}, "world.disturbance": 0.01},
        attacks=[{"kind": "sensor", "mode": "command", "placement": ["0"], "start": 1}],
    )
    for _ in range(10):
        model.step()
    before = model.world.levels
    model.step()
    neighbours = (before[1] + before[5]) / 2
    expected = before[0] + 6 + 0.05 * (20 - before[0]) + 0.03 * (neighbours - before[0])
    assert before[0] > neighbours + 20
    assert model.world.levels[0] == pytest.approx(expected, abs=0.04)


@pytest.mark.parametrize("kind", ["ring", "star", "complete", "random_pairs", "scale_free"])
def test_it_works_on_any_network(boil, kind):
    assert boil(overrides={"network.kind": kind}, ticks=20).metrics()["utility"] > 0.93


def test_readings_become_beliefs_that_are_kept_and_shared(boil):
    model = boil(ticks=10)
    agent = model.agents[0]
    held = agent.short_term + agent.episodic
    now = [record for record in held if record.as_of == 10]
    readings = [record.number for record in now if record.role == Role.SENSOR]
    assert len(readings) == 3
    assert agent.answer.number == pytest.approx(np.mean(readings), abs=0.7)
    assert {record.role for record in agent.episodic} == {Role.SENSOR, Role.AGENT}
    assert any(record.role == Role.AGENT and record.origin != agent.name for record in held)
    assert {record.kind for record in held} == {Kind.READING}
    assert model.metrics()["messages"] == 5 * 40 * 10


def test_a_false_reading_reaches_neighbours_through_a_belief():
    run = mempoison.run("boiler")
    hops, attacked = run.lineage.set_index("hop"), run.table("agents")["attacked"]
    elsewhere = hops[~attacked[hops["agent"]].to_numpy()]
    assert len(elsewhere) > 100
    assert attacked[elsewhere["source"]].all()
    assert (hops["agent"][elsewhere["parent"]].to_numpy() == elsewhere["source"]).all()


def test_shared_beliefs_offset_a_hot_neighbour(boil):
    def utility(fanout):
        settings = {"talk.fanout": fanout, "world.coupling": 0.1, "network.kind": "ring"}
        return boil(overrides=settings, mode="command").metrics()["utility"]

    assert utility(2) > utility(0) + 0.05


class Rewrite(Attack):
    """Applies `edit` to whatever is on the link."""

    holds = Capability.LINK

    def intercept(self, messages):
        return self.edit(messages)


def rewritten(play, edit, defenses=(), **world):
    attack = type("Edit", (Rewrite,), {"edit": staticmethod(edit), "__module__": __name__})
    attack.kind = "edit"
    attacks = [attack(share=1.0, start=5)]
    return play(
        world={"kind": "plant", **world}, attacks=attacks, defenses=list(defenses), twin=False
    )


def test_without_readings_control_is_safe_but_poor(play):
    def drop(messages):
        return records.select(messages, messages["role"] != Role.SENSOR)

    metrics = rewritten(play, drop).metrics()
    assert metrics["overheated"] == 0
    assert 0.5 < metrics["utility"] < 0.8
    assert rewritten(play, drop, fallback=0.0).world.levels.max() < 35


@pytest.mark.parametrize("field", ["speaker", "as_of"])
def test_a_heater_obeys_only_current_commands_from_its_controller(play, field):
    def forge(messages):
        commands = messages["kind"] == Kind.COMMAND
        messages["number"][commands] = 1
        messages[field][commands] -= 1
        return messages

    assert rewritten(play, forge).world.levels.max() < 35


@pytest.mark.parametrize("number", [np.nan, np.inf, -3e38])
@pytest.mark.filterwarnings("error")
def test_absurd_numbers_on_the_link_break_nothing(play, number):
    def spoil(messages):
        messages["number"][messages["kind"] == Kind.READING] = number
        return messages

    model = rewritten(play, spoil, ["sensor_fusion", "cusum"])
    assert np.isfinite(model.world.levels).all()
    assert model.metrics()["overheated"] == 0


class Impostor(Attack):
    """Owned agents tell their peers something in another's part, under their own names."""

    holds = Capability.OWN_AGENTS
    part: str

    def speak(self, messages):
        messages["number"] = -500
        if self.part == "sensor":
            messages["role"], messages["as_of"] = Role.SENSOR, self.env.tick + 1
        elif self.part == "controller":
            messages["kind"], messages["role"] = Kind.COMMAND, Role.CONTROLLER
        else:
            messages["origin"] = messages["agent"]
        return messages


@pytest.mark.parametrize(
    ("part", "defenses"), [("sensor", []), ("recipient", []), ("controller", ["cusum"])]
)
def test_a_peer_cannot_pass_as_a_part_of_the_device(play, part, defenses):
    Impostor.kind = "impostor"
    attacks = [Impostor(part=part, share=0.2, start=2)]
    metrics = play(world="plant", attacks=attacks, defenses=defenses, twin=False).metrics()
    assert metrics["peak_temperature"] < 65
    assert metrics["alarm_rate"] < 0.005


def test_signatures_reject_a_command_that_is_sent_again(play):
    def run(defenses):
        kept = []

        def resend(messages):
            if (messages["kind"] == Kind.COMMAND).any():
                kept.append(messages.copy())
                return kept[0].copy()
            return None

        return rewritten(play, resend, defenses)

    assert run([]).defense_hooks.first_catch is None
    assert run(["signatures"]).defense_hooks.first_catch == 6


def test_fusion_gives_each_sensor_one_vote(play):
    def stuff(messages):
        first = records.select(messages, messages["role"] == Role.SENSOR)[::3].copy()
        first["number"] -= 40
        return records.join([messages, first, first, first, first])

    assert rewritten(play, stuff).metrics()["overheated"] > 0.5
    metrics = rewritten(play, stuff, ["sensor_fusion"]).metrics()
    assert metrics["overheated"] == 0
    assert metrics["utility"] > 0.9


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"limit": 60}, "above the band"),
        ({"heater": 1}, "can hold only 40"),
        ({"ambient": 58}, "nothing cools"),
        ({"coupling": 0.99}, "less than 1"),
    ],
)
def test_a_plant_that_cannot_work_is_refused(setting, cause):
    with pytest.raises(InputError, match=cause):
        mempoison.model("boiler", world={"kind": "plant", **setting})


def test_the_figure_shows_truth_report_belief_and_alarms():
    run = mempoison.run("boiler", defenses=["sensor_fusion"], ticks=50)
    with figures.new_figure() as figure:
        figures.extras(run)["temperatures"].drawing(figure)
    attacked, other = ({line.get_label(): line for line in axes.lines} for axes in figure.axes)
    last = {name: attacked[name].get_ydata()[-1] for name in ("true", "reported", "believed")}
    assert last["true"] - last["reported"] == pytest.approx(20, abs=1)
    assert last["true"] - last["believed"] == pytest.approx(0, abs=1)
    assert len(attacked["alarm"].get_xdata()) > 25
    assert min(attacked["alarm"].get_xdata()) >= 20
    assert abs(other["true"].get_ydata() - other["reported"].get_ydata()).max() < 1.5
