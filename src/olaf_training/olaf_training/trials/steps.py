"""Recording the soles in a steady walk, and finding the steps in that record."""

from dataclasses import dataclass

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_motion import phase as phases
from olaf_motion.kinematics import HEEL, TOE
from olaf_sim.closed_loop import ticks
from olaf_sim.physics import Physics
from olaf_training.scale import Scale
from olaf_training.trials.trial import SETTLE, TIMESTEP, Series

STRIDE_SPEED = 0.3  # m/s, for Olaf
SHORTEST_SWING = 0.06  # s; a shorter time in the air is a bounce
HEEL_LEAD = 0.002  # m that the toe must still be above the heel, or the landing is flat


@dataclass
class Steps:
    lift: Array  # m, the peak height of the sole's lowest corner in each swing
    heel_first: Array  # bool


@dataclass
class Strides:
    """A row for every physics step."""

    timestep: float
    cycle: float  # s
    down: Array  # [time, n, 2]
    heights: Array  # [time, n, 2, 4] m, of the soles' corners
    force: Array  # [time, n] N, of the floor, upwards; NaN in Gazebo, which does not tell
    phase: Array  # [time, n]
    falls: int


def stride_speed(character: Character) -> float:
    return Scale(character).command(0, STRIDE_SPEED)


def record_strides(
    series: Series,
    count: int,
    seconds: float,
    timestep: float = TIMESTEP,
    speed: tuple[int, float] | None = None,
) -> Strides:
    """`speed` is a command's axis and value; by default he walks ahead at `stride_speed`."""
    trial = series.trial(count, timestep)
    physics = trial.robot.engine
    axis, value = speed or (0, stride_speed(trial.character))
    trial.command.walk[:], trial.command.velocity[:, axis] = True, value
    trial.run(SETTLE)
    durations = series.motions.gait.at(trial.reference.command.velocity).durations
    constraint = np.full((count, 3), np.nan)
    if isinstance(physics, Physics):
        # The rows of the torso's free joint hold the sum of all contact forces.
        constraint = physics.batch.bind("qfrc_constraint")
    rows: list[tuple[Array, ...]] = []

    def watch() -> None:
        since_tick = len(rows) % round(TICK / timestep) * timestep
        phase = phases.advance(trial.reference.phase, durations, since_tick)
        rows.append((physics.feet_down, physics.corner_heights, constraint[:, 2].copy(), phase))

    for _ in ticks(seconds):
        trial.step(watch)
    down, heights, force, phase = map(np.array, zip(*rows, strict=True))
    return Strides(timestep, durations[0].sum(), down, heights, force, phase, int(trial.fell.sum()))


def find_steps(down: Array, heights: Array, timestep: float) -> Steps:
    """From contacts [time, n, 2] and corner heights [time, n, 2, 4]: every completed swing."""
    lift, heel_first = [], []
    for robot, foot in np.ndindex(down.shape[1:]):
        touching, corners = np.flatnonzero(down[:, robot, foot]), heights[:, robot, foot]
        for index in np.flatnonzero(np.diff(touching) * timestep > SHORTEST_SWING):
            left, landed = touching[index : index + 2]
            lift.append(corners[left:landed].min(1).max())
            heel_first.append(corners[landed, TOE].min() - corners[landed, HEEL].min() > HEEL_LEAD)
    return Steps(np.array(lift), np.array(heel_first))
