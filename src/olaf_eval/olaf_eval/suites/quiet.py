"""`olaf eval quiet`: simulated proxies for the sound of footsteps. Neither is a sound level."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import signal

from olaf_core import Array
from olaf_core.character import Character
from olaf_eval.suites.ablations import ablation
from olaf_eval.suites.jobs import run_jobs
from olaf_policy.reference import Motions
from olaf_training.footfalls import edge_heights
from olaf_training.trials.bars import Bar
from olaf_training.trials.steps import Strides, record_strides, stride_speed
from olaf_training.trials.tracking import AXES, speeds_for
from olaf_training.trials.trial import Series

BARS = {
    "force_reduction_db": Bar("≥", 7.5),
    "worst_force_reduction_db": Bar("≥", 5),
    "landing_reduction_db": Bar("≥", 10),
    "falls": Bar("≤", 0),
}
TIMESTEP = 0.001  # s
AUDIBLE = 50.0  # Hz
FULL, SHORT = (16, 10.0), (4, 3.0)  # robots and seconds, at each speed


@dataclass
class Noise:
    landing: float  # m²/s² a robot and second
    force: float  # N², mean square


def landing_energy(heights: Array, timestep: float) -> float:
    """The sum of squared downward speeds of heel and toe as each meets the floor.

    `heights` are the soles' corners, [time, ..., 4]. An edge lands with its lower corner.
    """
    edges = edge_heights(heights)
    meets = (edges[:-1] > 0) & (edges[1:] <= 0)
    return float(np.square(np.diff(edges, axis=0)[meets] / timestep).sum())


def audible_power(force: Array, timestep: float) -> float:
    """The mean square of `force` [time, ...] above 50 Hz."""
    frequencies, density = signal.periodogram(force, 1 / timestep, "hann", axis=0)
    return float(density[frequencies > AUDIBLE].sum(0).mean() * frequencies[1])


def noise_of(strides: Strides) -> Noise:
    steps, robots = strides.force.shape
    landing = landing_energy(strides.heights, strides.timestep) / (
        robots * steps * strides.timestep
    )
    return Noise(landing, audible_power(strides.force, strides.timestep))


def listen(
    series: Series, folder: Path | None, speed: tuple[int, float], length: tuple[int, float]
) -> tuple[Noise, int]:
    """The noise and the falls of a walk. Every policy gets the same robots and floors."""
    walk = record_strides(replace(series, policies=folder, stream=0), *length, TIMESTEP, speed)
    return noise_of(walk), walk.falls


def measure_quiet(
    character: Character, policies: Path | None, seed: int, length: tuple[int, float] = FULL
) -> dict[str, Any]:
    folders = {"quiet": policies, "loud": ablation(character, policies, "no_impact")}
    speeds, usual = speeds_for(character), (0, stride_speed(character))
    jobs = {
        (name, speed): partial(listen, folder=folder, speed=speed, length=length)
        for name, folder in folders.items()
        for speed in speeds
    }
    found = run_jobs(Series(Motions(character), seed=seed), jobs)

    def reduction(kind: str, speed: tuple[int, float]) -> float:
        quiet, loud = (getattr(found[name, speed][0], kind) for name in folders)
        return float(10 * np.log10(np.divide(loud, quiet)))

    by_speed = {
        f"{AXES[axis]} {value:g}": reduction("force", (axis, value)) for axis, value in speeds
    }
    return {
        "force_reduction_db": reduction("force", usual),
        "worst_force_reduction_db": float(np.min(list(by_speed.values()))),
        "landing_reduction_db": reduction("landing", usual),
        "falls": sum(falls for _, falls in found.values()),
        "force_reductions_db": by_speed,
        "with_impact_reward": vars(found["quiet", usual][0]),
        "without_impact_reward": vars(found["loud", usual][0]),
    }
