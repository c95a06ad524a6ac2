"""A log made ready to simulate: the load on an even grid, and readings in unbroken stretches."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import median_filter

from olaf_core import Array
from olaf_core.errors import OlafError
from olaf_thermal.fitting.log import Log

MIN_READINGS = 30
_MIN_STRETCH = 10  # readings; a shorter stretch would hardly leave its starting point
_GAP_STEPS, _GAP_SECONDS = 20, 5.0  # a pause longer than both hides too much of the load
_POSSIBLE = (-60.0, 250.0)  # °C
_MIXED = 2.0  # °C between rows of one time, which no single sensor gives
_SPIKE = 10.0  # °C from the neighbours, at the least


@dataclass(frozen=True)
class Trace:
    """Times are in s of logging: gaps are cut out."""

    step: float  # s, of the grid
    load: Array  # mean squared torque in each step
    speed: Array | None  # mean absolute speed in each step
    time: Array  # of each reading
    temperature: Array  # °C
    stretch: Array  # to which each reading belongs
    start_time: Array  # of each stretch
    start_temperature: Array  # °C
    resolution: float  # °C, of the sensor

    def readings(self, which: slice) -> "Trace":
        """The same, with only some of the readings."""
        time, temperature = self.time[which], self.temperature[which]
        return replace(self, time=time, temperature=temperature, stretch=self.stretch[which])


def make_trace(log: Log) -> Trace:
    rows = np.flatnonzero(np.isfinite(log.time))
    if np.sign(np.diff(log.time[rows])).sum() < 0:
        rows = rows[::-1]  # newest first
    clock, stretch = _cut_gaps(log.time[rows], np.isfinite(log.torque[rows]))
    temperature = log.temperature[rows]
    kept = _believable(temperature)
    kept = kept[np.bincount(stretch[kept])[stretch[kept]] >= _MIN_STRETCH]
    moments = len(np.unique(clock[kept]))
    if moments < MIN_READINGS:
        raise OlafError(
            f"only {moments} usable readings, and a fit needs {MIN_READINGS}: with a torque, at "
            f"rising times, from {_POSSIBLE[0]:g} to {_POSSIBLE[1]:g} °C, and {_MIN_STRETCH} or "
            "more between gaps"
        )
    at_once = np.abs(np.diff(temperature[kept]))[np.diff(clock[kept]) == 0]
    if len(at_once) > len(kept) / 3 and at_once.mean() > _MIXED:
        raise OlafError("rows of one time disagree in temperature; keep one actuator's rows only")
    grid = np.linspace(0, clock[-1], np.count_nonzero(np.diff(clock)) + 1)
    time, temperature = clock[kept], temperature[kept]
    _, starts, numbered = np.unique(stretch[kept], return_index=True, return_inverse=True)
    levels = np.unique(temperature)
    return Trace(
        step=float(grid[1]),
        load=_means(grid, clock, log.torque[rows] ** 2),
        speed=None if log.speed is None else _means(grid, clock, np.abs(log.speed[rows])),
        time=time,
        temperature=temperature,
        stretch=numbered,
        start_time=time[starts],
        start_temperature=temperature[starts],
        resolution=float(np.diff(levels).min()) if len(levels) > 1 else 1.0,
    )


def _cut_gaps(time: Array, loaded: Array) -> tuple[Array, Array]:
    """A clock that stands still in gaps and where time went back, and each row's stretch."""
    steps = np.diff(time[loaded])
    usual = float(np.median(steps[steps > 0])) if (steps > 0).any() else 0.0
    last_load = np.maximum.accumulate(np.where(loaded, np.arange(len(time)), 0))
    steps = np.diff(time)
    blind = time[1:] - time[last_load[:-1]] > max(_GAP_STEPS * usual, _GAP_SECONDS)
    broken = blind | (steps < 0)
    return np.r_[0, np.cumsum(np.where(broken, 0, steps))], np.r_[0, np.cumsum(broken)]


def _believable(temperature: Array) -> Array:
    """The rows that hold a reading, without the spikes of failed ones."""
    rows = np.flatnonzero((temperature >= _POSSIBLE[0]) & (temperature <= _POSSIBLE[1]))
    if len(rows) < MIN_READINGS:
        return rows
    values = temperature[rows]
    spike = max(_SPIKE, 4 * np.quantile(np.abs(np.diff(values)), 0.9))
    return rows[np.abs(values - median_filter(values, 5, mode="mirror")) <= spike]


def _means(grid: Array, clock: Array, values: Array) -> Array:
    """The mean in each step of values that are held from one row to the next."""
    known = np.isfinite(values)
    if not known.any():
        return np.zeros(len(grid) - 1)
    # A coarse clock gives several rows one time.
    times, moment = np.unique(clock[known], return_inverse=True)
    held = np.bincount(moment, values[known]) / np.bincount(moment)
    edges = np.r_[0, times[1:], grid[-1] + grid[1]]
    total = np.r_[0, np.cumsum(held * np.diff(edges))]
    return np.diff(np.interp(grid, edges, total)) / grid[1]
