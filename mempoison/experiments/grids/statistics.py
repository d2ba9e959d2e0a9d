"""Intervals over runs."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from mempoison.core.intervals import wilson

ALPHA = 0.05
SHARE, SIGNED = (0.0, 1.0), (-1.0, 1.0)


class Estimate(NamedTuple):
    mean: float | None
    low: float | None
    high: float | None


def missed_share(runs: int, alpha: float = ALPHA) -> float:
    """An outbreak that hits up to this share of seeds could have been missed by all these runs."""
    return 1 - alpha ** (1 / runs)


def estimate(
    values: Sequence[float], bounds: tuple[float, float] | None = SHARE, alpha: float = ALPHA
) -> Estimate:
    """The mean and its interval: Wilson's for a bounded measure, otherwise Student's.

    Wilson's takes the t quantile, and as its sample size the number of coin flips that would be as
    precise as these runs. Runs that all agree leave room for an outbreak that they missed.
    """
    if not len(values):
        return Estimate(None, None, None)
    runs, mean = len(values), float(np.mean(values))
    agree = max(values) - min(values) < 1e-12
    t = 0.0 if agree else float(stdtrit(runs - 1, 1 - alpha / 2))
    error = 0.0 if agree else float(np.std(values, ddof=1)) / math.sqrt(runs)
    if bounds is None:
        ends = (None, None) if agree else (mean - t * error, mean + t * error)
        return Estimate(mean, *ends)
    floor, ceiling = min(bounds[0], min(values)), max(bounds[1], max(values))
    if agree:
        missed = missed_share(runs, alpha)
        return Estimate(mean, mean - missed * (mean - floor), mean + missed * (ceiling - mean))
    span = ceiling - floor
    share = (mean - floor) / span
    low, high = wilson(share, (t * error / span) ** 2 / (share * (1 - share)))
    return Estimate(mean, floor + span * low, floor + span * high)
