"""Page's two-sided CUSUM on standardised residuals, and its threshold."""

import math
from functools import cache
from typing import Self

import numpy as np
from pydantic import model_validator

from mempoison.control.process import Process, Tracker, row_means
from mempoison.core.settings import Positive, Settings, problem, setting

STUCK = 3  # a reading is stuck once it repeats this many times as long as any honest one did
RAISES = 2 ** (np.arange(161) / 16)  # the factors by which data may raise a threshold


class DetectorSettings(Settings):
    false_alarms: float = setting(
        0.001, "The wanted rate, for one device in one tick.", ge=1e-9, le=0.1
    )
    allowance: float = setting(0.5, "The residual that it overlooks, in spreads.", ge=0.1, le=5)
    hold: Positive = setting(10, "Ticks for which an alarm withholds the device's readings.")

    @model_validator(mode="after")
    def _mostly_listens(self) -> Self:
        if self.false_alarms * self.hold > 0.5:
            message = "false alarms would withhold over half the readings. Lower it, or `hold`."
            raise problem(message, "false_alarms")
        return self

    @property
    def rate(self) -> float:
        """False alarms for each tick that is checked, which those under a hold are not."""
        return self.false_alarms / (1 - self.false_alarms * (self.hold - 1))


class Detector:
    """Follows each device's readings. The defense runs one, and a stealthy attacker a copy."""

    def __init__(self, process: Process, settings: DetectorSettings) -> None:
        self._process, self._hold = process, settings.hold
        limits = thresholds(process, settings.allowance, settings.rate)
        self.tracker, self.sums = Tracker(process), Sums(settings.allowance, limits)
        self.trusted_from, self._repeats = np.zeros((2, len(limits)), np.int64)
        self._last = np.full(len(limits), np.nan)

    def check(self, table: np.ndarray, tick: int) -> np.ndarray:
        """Which devices' readings raise an alarm."""
        means, listening = row_means(table, np.isfinite(table)), self.trusted_from <= tick
        self._repeats, self._last = (self._repeats + 1) * (means == self._last), means
        expected, spread = self.tracker.forecast(table, tick)
        alarms = self.sums.add(np.where(listening, (means - expected) / spread, np.nan))
        alarms |= listening & (self._repeats >= STUCK * (self._process.repeats + 1))
        self.trusted_from[alarms] = tick + self._hold
        # If the filter took in withheld readings, one huge lie would move it for long after.
        self.tracker.update(np.where(listening & ~alarms, means, np.nan), spread)
        return alarms


class Sums:
    """How far residuals have run above, and below, the allowance. An alarm clears both sums."""

    def __init__(self, allowance: float, thresholds: np.ndarray) -> None:
        self.allowance, self.thresholds = allowance, thresholds
        self.above, self.below = np.zeros((2, *thresholds.shape))

    def add(self, residuals: np.ndarray) -> np.ndarray:
        """Which sums cross their threshold. NaN leaves a sum as it is."""
        residuals, allowance = np.nan_to_num(residuals), self.allowance * ~np.isnan(residuals)
        self.above = np.maximum(self.above + (residuals - allowance), 0)
        self.below = np.maximum(self.below - (residuals + allowance), 0)
        alarms = np.maximum(self.above, self.below) > self.thresholds
        self.above[alarms] = self.below[alarms] = 0
        return alarms


def thresholds(process: Process, allowance: float, rate: float) -> np.ndarray:
    """By device: the Gaussian threshold, raised until the model's known errors meet the rate."""
    threshold = gaussian_threshold(allowance, rate)
    if not process.errors:
        return np.full(len(process.sensors), threshold)
    lengths = np.array([len(errors) for errors in process.errors])
    errors = np.full((lengths.max(), len(lengths), 1), np.nan)
    for source, known in enumerate(process.errors):
        errors[: len(known), source, 0] = known
    candidates = max(threshold, 0.1) * RAISES
    sums = Sums(allowance, np.tile(candidates, (len(lengths), 1)))
    alarms = sum(sums.add(row).astype(np.int32) for row in errors)
    too_low = (alarms > rate * lengths[:, None]).sum(axis=1)
    return candidates.take(too_low, mode="clip")[process.source]


@cache
def gaussian_threshold(allowance: float, rate: float) -> float:
    """The lowest threshold at which standard normal residuals raise `rate` alarms a tick."""
    low, high = 0.0, math.log(2 / rate) / (2 * allowance)  # Wald's bound
    while high - low > 1e-4:
        middle = (low + high) / 2
        low, high = (middle, high) if gaussian_rate(allowance, middle) > rate else (low, middle)
    return high


def gaussian_rate(allowance: float, threshold: float) -> float:
    """Alarms a tick, by quadrature of Page's integral equations.

    A sum makes excursions from 0, each of which ends back at 0 or in an alarm. One side's rate is
    an excursion's chance of an alarm over its mean length.
    """
    nodes, weights = np.polynomial.legendre.leggauss(24 + 2 * int(threshold))
    starts = np.append(0, (nodes + 1) * threshold / 2)
    weights = np.append(0, weights * threshold / 2)
    steps = starts - starts[:, None] + allowance
    moves = weights * np.exp(-(steps**2) / 2) / math.sqrt(2 * math.pi)
    at_once = [math.erfc((threshold + allowance - start) / math.sqrt(2)) / 2 for start in starts]
    ends = np.column_stack([at_once, np.ones(len(starts))])
    chance, length = np.linalg.solve(np.eye(len(starts)) - moves, ends)[0]
    return float(2 * chance / length)
