import numpy as np
import pytest
from scipy import stats

from mempoison.experiments.grids.statistics import estimate
from mempoison.experiments.grids.summary import _compare

RANDOM = np.random.default_rng(0)
TRIALS = (4000, 10)


@pytest.mark.parametrize(
    ("samples", "truth"),
    [
        (RANDOM.beta(5, 5, TRIALS), 0.5),
        (RANDOM.beta(2, 8, TRIALS), 0.2),
        (RANDOM.integers(2, size=TRIALS), 0.5),
    ],
    ids=["beta(5,5)", "beta(2,8)", "50/50"],
)
def test_intervals_cover_at_about_the_t_intervals_width(samples, truth):
    _, low, high = np.array([estimate(row.tolist()) for row in samples]).T
    coverage = np.mean((low <= truth) & (truth <= high))
    width = np.mean(high - low) / np.mean(2 * stats.t.ppf(0.975, 9) * stats.sem(samples, axis=1))
    print(f"coverage {coverage:.3f}, width {width:.2f}")
    assert coverage >= 0.93 and width <= 1.25


def test_identical_runs_leave_room_for_a_missed_outbreak():
    assert estimate([0.0] * 10) == pytest.approx((0, 0, 0.259), abs=0.001)
    assert estimate([0.4]) == pytest.approx((0.4, 0.02, 0.97))
    assert estimate([7, 7], bounds=None) == (7, None, None)


def runs(values):
    return [{"harm": value} for value in values]


def test_pairing_finds_a_small_steady_change_among_large_differences_between_seeds():
    control = np.linspace(0.2, 0.8, 10)
    helped = control - 0.02 + np.random.default_rng(1).normal(0, 0.002, 10)
    assert _compare("harm", runs(helped), runs(control), 0.01)["verdict"] == "better"
    assert _compare("harm", runs(control), runs(helped), 0.01)["verdict"] == "worse"
    assert _compare("harm", runs(control), runs(control), 0.01)["verdict"] == "not distinguishable"


def test_among_eight_useless_defenses_a_false_verdict_is_rare():
    families = np.random.default_rng(2).beta(5, 5, (400, 9, 10))
    verdicts = [
        {_compare("harm", runs(arm), runs(f[0]), 0.05 / 8)["verdict"] for arm in f[1:]}
        for f in families
    ]
    assert np.mean([found != {"not distinguishable"} for found in verdicts]) < 0.07
