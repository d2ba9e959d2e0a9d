"""What is public about a physical process: its sensors, its model and its alarms."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mempoison.core.env import Env
from mempoison.core.records import Kind, Role

UNKNOWN = 1e6  # the spread of a level that has never been read, in a device's `unit`


class SensorReadings(NamedTuple):
    """The sensor readings among some records."""

    claimed: np.ndarray  # by record: it says that it is one
    rows: np.ndarray  # those that count: current, and the only one from a sensor of that device
    cells: tuple[np.ndarray, np.ndarray]  # their devices and sensors
    table: np.ndarray  # their numbers by device and sensor, and NaN elsewhere

    def verdict(self, accepted: np.ndarray) -> np.ndarray:
        """Lets by the readings in the accepted cells, and all records that are not readings."""
        passed = ~self.claimed
        passed[self.rows] = np.broadcast_to(accepted, self.table.shape)[self.cells]
        return passed


@dataclass
class Process:
    """Each agent has one device. With independent Gaussian w and v, a device follows

    level' = keep * level + push * command + drive(tick) + disturbance * w
    reading = level + noise * v
    """

    sensors: np.ndarray  # consecutive identities, by device and sensor
    disturbance: np.ndarray  # these three are by device
    noise: np.ndarray
    unit: np.ndarray  # what the size of a falsification is counted in
    keep: float = 1.0
    push: float = 0.0
    drive: Callable[[int], float] = lambda tick: 0.0
    setpoint: Callable[[int], float] = lambda tick: 0.0
    # Where the model was fitted to data: each source's standardised errors there, the source of
    # each device, and the most times in a row that its reading repeated.
    errors: Sequence[np.ndarray] = ()
    source: np.ndarray | int = 0
    repeats: np.ndarray | int = 0
    last_alarm: np.ndarray = field(init=False)  # by device: a tick, or 0

    def __post_init__(self) -> None:
        self.last_alarm = np.zeros(len(self.sensors), np.int32)

    def expect(self, level: np.ndarray, command: np.ndarray | float, tick: int) -> np.ndarray:
        """The level in the tick after this one."""
        return self.keep * level + self.push * command + self.drive(tick)

    def aim(self, level: np.ndarray, tick: int, inflow: np.ndarray | float = 0) -> np.ndarray:
        """The command, from 0 to 1, that comes nearest to the next tick's setpoint."""
        unpushed = self.expect(level, 0, tick) + inflow
        return ((self.setpoint(tick + 1) - unpushed) / self.push).clip(0, 1)

    def steady_filter(self) -> tuple[np.ndarray, np.ndarray]:
        """The settled Kalman gain, and the spread of the residuals, with every sensor reporting."""
        q, r = self.disturbance**2, self.noise**2 / self.sensors.shape[1]
        half = (q - r * (1 - self.keep**2)) / 2
        doubt = half + np.sqrt(half**2 + q * r)
        return doubt / (doubt + r), np.sqrt(doubt + r)

    def current(self, held: np.ndarray, tick: int) -> np.ndarray:
        """Which records are this tick's readings from their holder's own sensors."""
        places = held["speaker"] - self.sensors[held["agent"], 0]
        known = (places >= 0) & (places < self.sensors.shape[1])
        return known & numbers_from(held, Role.SENSOR, tick)

    def readings(self, messages: np.ndarray, tick: int) -> SensorReadings | None:
        claimed = messages["role"] == Role.SENSOR.value
        if not claimed.any():
            return None
        rows = np.flatnonzero(self.current(messages, tick))
        speakers = messages["speaker"][rows]
        rows = rows[np.bincount(speakers)[speakers] == 1]
        cells = np.divmod(messages["speaker"][rows] - self.sensors[0, 0], self.sensors.shape[1])
        table = np.full(self.sensors.shape, np.nan)
        table[cells] = messages["number"][rows]
        return SensorReadings(claimed, rows, cells, table)

    def alarm(self, env: Env, detector: str, raised: np.ndarray) -> None:
        """Raise an alarm on the devices under the mask."""
        if len(devices := np.flatnonzero(raised)):
            self.last_alarm[devices] = env.tick
            env.log("alarms", agent=devices.astype(np.int32), detector=[detector] * len(devices))


class Tracker:
    """A Kalman filter for each device, on the mean of its readings."""

    def __init__(self, process: Process) -> None:
        self._process, self._tick = process, 0
        self.level, self.commands = np.zeros((2, len(process.sensors)))
        self._doubt = (UNKNOWN * process.unit) ** 2

    def note_commands(self, messages: np.ndarray, tick: int) -> None:
        if len(rows := np.flatnonzero(messages["kind"] == Kind.COMMAND.value)):
            self._advance(tick)
            self.commands[messages["agent"][rows]] = messages["number"][rows]

    def forecast(self, table: np.ndarray, tick: int) -> tuple[np.ndarray, np.ndarray]:
        """What the mean of each row of readings should be, and its spread."""
        self._advance(tick)
        counts = np.maximum(np.isfinite(table).sum(axis=1), 1)
        return self.level, np.sqrt(self._doubt + self._process.noise**2 / counts)

    def update(self, means: np.ndarray, spread: np.ndarray) -> None:
        """Take in the mean readings that were just forecast. NaN stands for none."""
        gain = np.where(np.isnan(means), 0, self._doubt / spread**2)
        self.level = self.level + gain * np.nan_to_num(means - self.level)
        self._doubt = self._doubt * (1 - gain)

    def _advance(self, tick: int) -> None:
        process = self._process
        for past in range(self._tick, tick):
            self.level = process.expect(self.level, self.commands, past)
            self._doubt = process.keep**2 * self._doubt + process.disturbance**2
        self._tick = tick


def numbers_from(held: np.ndarray, role: Role, tick: int) -> np.ndarray:
    """Which records are usable numbers, given in that role and dated then."""
    dated = (held["as_of"] == tick) & (held["role"] == role.value)
    return dated & (held["kind"] == Kind.READING.value) & np.isfinite(held["number"])


def row_means(numbers: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Each row's mean under the mask, or NaN."""
    ones = np.ones(mask.shape[1])
    with np.errstate(invalid="ignore"):
        return np.where(mask, numbers, 0) @ ones / (mask @ ones)
