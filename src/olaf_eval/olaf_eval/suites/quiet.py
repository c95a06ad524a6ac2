"""`olaf eval quiet`: simulated proxies for the sound of footsteps. Neither is a sound level."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import signal

from olaf_core import Array
from olaf_core.character import Character
from olaf_eval.suites.ablations import ablation
from olaf_policy.reference import Motions
from olaf_training.footfalls import edge_heights
from olaf_training.trials.bars import Bar
from olaf_training.trials.steps import Strides, record_strides
from olaf_training.trials.trial import Series

BARS = {
    "landing_reduction_db": Bar("≥", 13.5),
    "force_reduction_db": Bar("≥", 5),
    "falls": Bar("≤", 0),
}
TIMESTEP = 0.001  # s
AUDIBLE = 50.0  # Hz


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


def measure_quiet(character: Character, policies: Path | None, seed: int) -> dict[str, Any]:
    folders = policies, ablation(character, policies, "no_impact")
    motions = Motions(character)
    walks = [record_strides(Series(motions, folder, seed), 16, 10, TIMESTEP) for folder in folders]
    quiet, loud = map(noise_of, walks)
    return {
        "landing_reduction_db": float(10 * np.log10(loud.landing / quiet.landing)),
        "force_reduction_db": float(10 * np.log10(loud.force / quiet.force)),
        "falls": sum(walk.falls for walk in walks),
        "with_impact_reward": vars(quiet),
        "without_impact_reward": vars(loud),
    }
