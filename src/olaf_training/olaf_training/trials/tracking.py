"""Trials of how well the policies follow their references and commands."""

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.rotations import heading, turn, wrap
from olaf_sim.closed_loop import ticks
from olaf_training.sampling import assign, uniform_commands
from olaf_training.scale import Scale
from olaf_training.trials.bars import Bar
from olaf_training.trials.steps import find_steps, record_strides
from olaf_training.trials.trial import SETTLE, Series

BARS = {
    "stand_error_deg": Bar("≤", 2.5),
    "walk_error_deg": Bar("≤", 2.5),
    "worst_joint_error_deg": Bar("≤", 4),
    "falls": Bar("≤", 0),
    "contact_match": Bar("≥", 0.85),
    "foot_lift_m": Bar("≥", 0.02),
    "heel_first": Bar("≥", 0.8),
    "speed_error": Bar("≤", 0.15),
    "push_survival": Bar("≥", 0.85),
    "stand_push_survival": Bar("≥", 0.95),
    "needless_steps": Bar("≤", 0),
    "velocity_estimate_rms": Bar("≤", 0.06),
}
AXES = ("forward", "left", "turn")
SPEEDS = (
    (0, 0.05),
    (0, 0.3),
    (0, -0.15),
    (1, 0.12),
    (1, -0.12),
    (2, 0.7),
    (2, -0.7),
)  # axis and value, for Olaf
KICK = 0.5  # m/s, for Olaf
STOP_TIME = 2.5  # s from the end of a command to walk until he must stand


def bars_for(character: Character, bars: dict[str, Bar] = BARS) -> dict[str, Bar]:
    """Lengths and speeds are scaled to the character's size."""
    scale = Scale(character)
    factors = {"foot_lift_m": scale.length, "velocity_estimate_rms": scale.speed}
    return {name: Bar(bar.relation, bar.bound * factors.get(name, 1)) for name, bar in bars.items()}


def speeds_for(character: Character) -> list[tuple[int, float]]:
    """`SPEEDS`, as the same shares of the character's ranges, without those that it lacks."""
    scaled = [(axis, Scale(character).command(axis, value)) for axis, value in SPEEDS]
    return [(axis, value) for axis, value in scaled if value]


def speed_error(character: Character, speeds: Array) -> float:
    """The worst relative error in the result of `hold_speeds`."""
    return float(np.abs(speeds / [value for _, value in speeds_for(character)] - 1).max())


def switch(series: Series, count: int = 20, times: int = 5, stop_time: float = STOP_TIME) -> int:
    """Stand, walk and stand, at random commands. A switch that comes late counts as a fall."""
    trial = series.trial(count)
    for _ in range(times):
        assign(
            trial.command,
            np.arange(count),
            uniform_commands(trial.character, False, count, trial.random),
        )
        trial.run(1.0)
        stop, walked = trial.random.integers(50, 125, count), np.zeros(count, dtype=bool)
        for tick in ticks(2.5 + stop_time):
            trial.command.walk = tick < stop
            trial.step()
            walked |= trial.controller.walking
        trial.fell |= ~walked | trial.controller.walking
    return int(trial.fell.sum())


def hold_speeds(series: Series, each: int = 4, seconds: float = 10) -> tuple[Array, int]:
    """The mean true speed, along the robot's own axes, at each of `speeds_for`; and the falls."""
    speeds = speeds_for(series.motions.character)
    axes, asked = (np.repeat(column, each) for column in zip(*speeds, strict=True))
    trial, robots = series.trial(len(axes)), np.arange(len(axes))
    trial.command.walk[:] = True
    trial.command.velocity[robots, axes] = asked
    trial.run(SETTLE)
    travel = np.zeros((len(axes), 3))
    for _ in ticks(seconds):
        before = trial.robot.torso()
        trial.step()
        after = trial.robot.torso()
        travel[:, :2] += turn(after.position - before.position, -heading(before.rotation))[:, :2]
        travel[:, 2] += wrap(heading(after.rotation) - heading(before.rotation))
    return travel[robots, axes].reshape(-1, each).mean(1) / seconds, int(trial.fell.sum())


def stride(series: Series, count: int = 8, seconds: float = 8) -> tuple[float, float, int]:
    """Mean foot lift, the share of heel-first landings, and the falls."""
    walk = record_strides(series, count, seconds)
    steps = find_steps(walk.down, walk.heights, walk.timestep)
    # A step that he should have taken and did not counts as flat, with no lift.
    total = max(len(steps.lift), 2 * count * (int(seconds / walk.cycle) - 1))
    return float(steps.lift.sum() / total), float(steps.heel_first.sum() / total), walk.falls


def survive_pushes(
    series: Series, speed: float = KICK, each: int = 4, directions: int = 16
) -> float:
    """Walking at 0.1 m/s, kicked from all round at 4 phases: the share still up 3 s later.

    The walk is scaled to the character's range, and the kick to its size.
    """
    scale = Scale(series.motions.character)
    compass = np.arange(directions) * 2 * np.pi / directions
    angles, phases = (grid.ravel() for grid in np.meshgrid(compass, np.arange(4) / 4))
    angles, phases = np.tile(angles, each), np.tile(phases, each)
    trial = series.trial(len(angles))
    trial.walk(scale.command(0, 0.1))
    trial.run(SETTLE)
    waiting = np.ones(len(angles), dtype=bool)
    while (waiting & ~trial.fell).any():
        before = trial.reference.phase
        trial.step()
        now = waiting & ((phases - before) % 1 <= (trial.reference.phase - before) % 1)
        kick = np.outer(now * speed * scale.speed, [1, 0, 0])
        trial.robot.push(turn(kick, angles + heading(trial.robot.torso().rotation)))
        waiting &= ~now
    trial.run(3.0)
    return float(1 - trial.fell.mean())


def survive_standing(series: Series, speed: float = KICK, count: int = 256) -> float:
    """Standing in random poses, kicked from all round: the share still up 3 s later."""
    trial, angles = series.trial(count), np.arange(count) * 2 * np.pi / count
    poses = uniform_commands(trial.character, False, count, trial.random)
    assign(trial.command, np.arange(count), poses)
    trial.run(1.0)
    kick = np.outer(np.full(count, speed * Scale(trial.character).speed), [1, 0, 0])
    trial.robot.push(turn(kick, angles))
    trial.run(3.0)
    return float(1 - trial.fell.mean())
