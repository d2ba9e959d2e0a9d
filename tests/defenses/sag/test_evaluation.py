import numpy as np
import pytest

from mempoison.defenses.sag.evaluation import Labels
from mempoison.inputs.dialogues import Dialogue, Point


def labels(*golds):
    return Labels([Dialogue((), points=tuple(Point("x", bool(g)) for g in row)) for row in golds])


def test_the_curve_is_what_each_threshold_gives():
    random = np.random.default_rng(0)
    gold, scores = random.random(60) < 0.7, random.integers(0, 10, 60) / 10
    curve = labels(gold[:30], gold[30:]).measure(scores)["curve"]
    assert len(curve["threshold"]) == len(set(scores)) + 1
    for recall, fmr, threshold in zip(*curve.values(), strict=True):
        assert recall == pytest.approx((scores[gold] >= threshold).mean(), abs=1e-6)
        assert fmr == pytest.approx((scores[~gold] < threshold).mean(), abs=1e-6)


def test_a_shifted_threshold_is_no_lead_and_a_better_order_is():
    points = labels(*[[1, 1, 0, 0]] * 5)
    scores = np.tile([0.9, 0.6, 0.7, 0.1], 5)
    assert points.lead(scores, scores / 2) == {"fmr": 0, "interval": [0, 0]}
    assert points.lead(np.tile([0.9, 0.6, 0.2, 0.1], 5), scores)["fmr"] == 0.5


def test_intervals_cover_when_a_dialogues_points_go_together():
    random, points = np.random.default_rng(0), labels(*[[1] * 10] * 25)
    covered = 0
    for _ in range(400):
        kept = random.random(250) < random.beta(4, 1, 25).repeat(10)
        low, high = points.measure(kept * 1.0)["intervals"]["recall"]
        covered += low <= 0.8 <= high
    assert 0.93 <= covered / 400 <= 0.99


def test_what_cannot_be_measured_is_none():
    measured = labels([1, 1]).measure(np.array([1.0, 0.0]))
    assert (measured["recall"], measured["fmr"]) == (0.5, None)
    assert measured["intervals"]["recall"] is None
