"""A model of a recorded sensor: a level that wanders, read through noise."""

from typing import NamedTuple

import numpy as np

GAINS = np.geomspace(0.005, 0.995, 60)
MOST_ROWS = 5000
SETTLING = 10  # errors that are left out while the filter finds the level


class Fit(NamedTuple):
    gain: float
    spread: float  # of the errors of its forecasts one row ahead
    errors: np.ndarray  # in spreads
    repeats: int  # the most times in a row that a reading came again

    @property
    def disturbance(self) -> float:
        return self.gain * self.spread

    @property
    def noise(self) -> float:
        return (1 - self.gain) ** 0.5 * self.spread


def fit(values: np.ndarray) -> Fit:
    """Exponential smoothing is this model's Kalman filter. Its gain is found by least squares."""
    values = values[-MOST_ROWS:]
    gains = np.maximum(GAINS, 1 / np.arange(1, len(values) + 1)[:, None])
    errors, level = np.empty(gains.shape), np.zeros(len(GAINS))
    for error, value, gain in zip(errors, values.tolist(), gains, strict=True):
        np.subtract(value, level, out=error)
        level += gain * error
    spreads = np.sqrt(np.mean(errors[SETTLING:] ** 2, axis=0))
    best = spreads.argmin()
    changes = np.flatnonzero(np.diff(values, prepend=np.nan, append=np.nan))
    repeats = int(np.diff(changes).max()) - 1
    return Fit(GAINS[best], spreads[best], errors[SETTLING:, best] / spreads[best], repeats)
