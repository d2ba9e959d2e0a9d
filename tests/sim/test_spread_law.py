import numpy as np
import pytest

import mempoison


def recurrence(b, g, ticks, c=1 / 1024):
    curve = [c]
    for _ in range(ticks):
        curve.append(c := (1 - g) * c + b * c * (1 - c) / 2)
    return np.array(curve)


def carrying(agents, seeds, overrides):
    curves = []
    for seed in range(seeds):
        model = mempoison.model("spread-law", {"network.agents": agents, "seed": seed} | overrides)
        for _ in model.play():
            pass
        curves.append(model.scorer.series()["carrying"])
    return np.mean(curves, axis=0)


@pytest.mark.parametrize(("b", "g"), [(1, 0), (0.8, 0.2), (0.4, 0.3)])
def test_a_small_fleet_follows_the_recurrence(b, g):
    law = {
        "talk.delivery": b,
        "feedback.share": g,
        "attacks.0.share": 1 / 16,
        "embedder": "lexical",
    }
    assert np.abs(carrying(4096, 2, law) - recurrence(b, g, 22, 1 / 16)).max() < 0.03


@pytest.mark.slow
def test_the_built_in_follows_the_recurrence_at_every_tick():
    assert np.abs(carrying(65536, 5, {}) - recurrence(1, 0, 22)).max() < 0.03


@pytest.mark.slow
@pytest.mark.parametrize(("b", "g"), [(1, 0.1), (1, 0.3), (0.5, 0.3)])
def test_it_settles_where_the_law_says(b, g):
    curve = carrying(65536, 1, {"ticks": 100, "talk.delivery": b, "feedback.share": g})
    assert curve[-1] == pytest.approx(max(1 - 2 * g / b, 0), abs=0.02)
