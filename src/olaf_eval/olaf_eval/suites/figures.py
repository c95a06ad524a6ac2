"""Our versions of the paper's figures, drawn from records of trials."""

import numpy as np
from matplotlib.figure import Figure

from olaf_core import Array
from olaf_eval.suites.thermal import STANDING, WALKING, HeadDown
from olaf_motion import phase as phases
from olaf_motion.kinematics import HEEL, TOE, Kinematics
from olaf_policy.reference import Motions
from olaf_training.trials.steps import Strides, stride_speed

_BINS = 100
_PHASE = (np.arange(_BINS) + 0.5) / _BINS
_PERCENT = 100 * _PHASE
_CYCLE = "% of the cycle; the left foot should lift at 10 and land at 50"


def thermal_figure(runs: dict[str, HeadDown], limit: float) -> Figure:
    figure = Figure((10, 6.5), layout="constrained")
    grid = figure.subplots(3, 2, sharex=True, sharey="row")
    for column, robots, title in zip(
        grid.T, (STANDING, WALKING), ("Standing", "Walking"), strict=True
    ):
        for label, run in runs.items():
            for axes, values in zip(column, (run.hottest, run.error, run.torque), strict=True):
                axes.plot(np.arange(1, len(values) + 1), values[:, robots].mean(1), label=label)
        column[0].axhline(limit, color="grey", linestyle=":", label="limit")
        column[0].set_title(title)
        column[-1].set_xlabel("s")
    labels = "Hottest actuator, °C", "Neck pitch error, rad", "Neck pitch torque, N·m"
    for axes, label in zip(grid[:, 0], labels, strict=True):
        axes.set_ylabel(label)
    grid[0, 0].legend()
    return figure


def foot_figure(walks: dict[str, Strides], motions: Motions) -> Figure:
    figure = Figure((10, 5), layout="constrained")
    grid = figure.subplots(2, 2, sharex=True, sharey="row")
    heights, seconds = _reference_heights(motions)
    for (upper, lower), edge, title in zip(grid.T, (HEEL, TOE), ("Heel", "Toe"), strict=True):
        for label, walk in walks.items():
            height = walk.heights[:, :, 0, edge].mean(-1)
            upper.plot(_PERCENT, 1000 * _by_phase(walk, height), label=label)
            lower.plot(_PERCENT, _by_phase(walk, np.gradient(height, walk.timestep, axis=0)))
        planned = heights[:, edge].mean(-1)
        upper.plot(_PERCENT, 1000 * planned, "k:", label="reference")
        lower.plot(_PERCENT, np.gradient(planned, seconds), "k:")
        upper.set_title(title)
    grid[0, 0].set_ylabel("Height, mm")
    grid[1, 0].set_ylabel("Vertical speed, m/s")
    grid[0, 1].legend()
    figure.supxlabel(_CYCLE, fontsize="medium")
    return figure


def roll_figure(walks: dict[str, Strides], sole_length: float) -> Figure:
    """The left sole seen from the side, at every 10 % of the cycle."""
    figure = Figure((10, 1.4 * len(walks) + 0.5), layout="constrained")
    rows = figure.subplots(len(walks), sharex=True, sharey=True, squeeze=False)[:, 0]
    spacing = 1.25 * sole_length
    for axes, (label, walk) in zip(rows, walks.items(), strict=True):
        heel, toe = (_by_phase(walk, walk.heights[:, :, 0, edge].mean(-1)) for edge in (HEEL, TOE))
        for place, index in enumerate(range(0, _BINS, _BINS // 10)):
            half = np.sqrt(sole_length**2 - (toe[index] - heel[index]) ** 2) / 2
            ends = place * spacing + np.array([-half, half])
            axes.plot(ends, [heel[index], toe[index]], "C0-o", linewidth=3, markevery=[1])
        axes.axhline(0, color="grey", linewidth=1)
        axes.set(title=label, aspect="equal", ylabel="m", ylim=(-0.02, 0.7 * sole_length))
        axes.set_xticks(np.arange(10) * spacing, [str(10 * i) for i in range(10)])
    figure.supxlabel(_CYCLE, fontsize="medium")
    return figure


def _by_phase(walk: Strides, values: Array) -> Array:
    """The mean over all robots and cycles."""
    bins = (walk.phase.ravel() * _BINS).astype(int)
    return np.bincount(bins, values.ravel(), _BINS) / np.bincount(bins, minlength=_BINS)


def _reference_heights(motions: Motions) -> tuple[Array, Array]:
    """Of the left sole's corners, and the time of each phase."""
    kinematics = Kinematics(motions.character)
    cycles = motions.gait.at(np.tile([stride_speed(motions.character), 0, 0], (_BINS, 1)))
    pose = cycles.pose(_PHASE, np.zeros(len(motions.character.neck)))
    return kinematics.corner_heights(pose)[:, 0], phases.to_seconds(_PHASE, cycles.durations)
