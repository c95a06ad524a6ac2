"""`olaf eval thermal` and `olaf eval soak`: whether he stays below his temperature limits."""

import sys
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_core.rotations import heading, turn
from olaf_eval.suites.ablations import ablation
from olaf_eval.suites.jobs import Job, run_jobs
from olaf_policy.reference import Motions
from olaf_sim.closed_loop import ticks
from olaf_sim.variation import Variation
from olaf_training.trials.bars import Bar
from olaf_training.trials.following import RandomCommands, follow_random_commands
from olaf_training.trials.steps import stride_speed
from olaf_training.trials.trial import Series

BARS = {
    "baseline_seconds_to_100c": Bar("≤", 60),
    "policy_peak_c": Bar("≤", 80),
    "governed_peak_c": Bar("≤", 80),
    "hot_head_down_rad": Bar("≥", 0.25),
    "hot_speed_error": Bar("≤", 0.15),
    "falls": Bar("≤", 0),
    "cool_neck_error_deg": Bar("≤", 3),
}
SOAK_BARS = {"least_margin_c": Bar("≥", 0), "falls": Bar("≤", 0)}

HEAD_DOWN = 0.65  # rad
START = 50.0  # °C
COOL = 70.0  # °C
EXTRA_HEATING = 1.3
STANDING, WALKING = slice(0, 2), slice(2, 4)  # robots


@dataclass
class HeadDown:
    """A row a second, and a column a robot."""

    hottest: Array  # °C, the peak of any actuator
    error: Array  # rad, mean absolute, of the neck's pitch joint
    torque: Array  # N·m, RMS, of that joint
    head_pitch: Array  # rad, mean, below the horizon
    speed: Array  # m/s, mean, forward
    falls: int


def pitch_joint(character: Character) -> int:
    """The place in the neck of the joint whose axis is the most sideways."""
    if not character.neck.names or not character.file.gaze:
        raise OlafError(f"{character.name} has no neck and gaze site, so he cannot look down")
    data = character.zero_pose()
    return int(np.argmax([abs(data.joint(name).xaxis[1]) for name in character.neck.names]))


def look_down(
    series: Series, seconds: int, governed: bool = False, heating: float = 1, start: float = START
) -> HeadDown:
    """Two robots stand and two walk, all asked to look down. The simulator has no cut-off."""
    trial = series.trial(4, governed=governed)
    character, robot = trial.character, trial.robot
    in_neck = pitch_joint(character)
    joint, gaze = len(character.legs) + in_neck, robot.physics.model.site(character.file.gaze).id
    sideways = character.zero_pose().joint(character.neck.names[in_neck]).xaxis[1]
    sites = robot.physics.batch.bind("site_xmat")
    robot.thermal = replace(robot.thermal, heating=robot.thermal.heating * heating)
    robot.temperature[:] = START
    robot.temperature[:, joint] = start
    trial.command.neck[:, in_neck] = HEAD_DOWN * np.sign(sideways)
    trial.walk(stride_speed(character), WALKING)
    rows = []
    for _ in range(seconds):
        second = []
        for _ in ticks(1):
            trial.step()
            torso = robot.torso()
            second.append(
                (
                    robot.temperature.max(1),
                    np.abs(robot.position[:, joint] - trial.command.neck[:, in_neck]),
                    robot.rms_torque[:, joint] ** 2,
                    -np.arcsin(sites[:, gaze, 6]),
                    turn(torso.velocity, -heading(torso.rotation))[:, 0],
                )
            )
        rows.append([np.max(second, axis=0)[0], *np.mean(second, axis=0)[1:]])
    hottest, error, squared, pitch, speed = np.array(rows).swapaxes(0, 1)
    return HeadDown(hottest, error, np.sqrt(squared), pitch, speed, int(trial.fell.sum()))


def cool_neck_error(series: Series) -> float:
    """The worse of standing and walking, over the ticks at which every actuator is cool."""
    neck, errors = slice(len(series.motions.character.legs), None), []
    for walk in (False, True):
        run = follow_random_commands(series, walk, 10, 30)
        errors.append(run.error[run.temperature.max(-1) < COOL][:, neck].mean())
    return float(max(errors))


def measure_thermal(
    character: Character, policies: Path | None, seed: int, seconds: int = 600
) -> dict[str, Any]:
    pitch_joint(character)
    baseline = ablation(character, policies, "no_thermal")

    def governor_alone(series: Series) -> HeadDown:
        return look_down(replace(series, policies=baseline), seconds, True, EXTRA_HEATING)

    def undefended(series: Series) -> HeadDown:
        """This shows the trial to be as hard as the paper's, which a lighter head would hide."""
        return look_down(replace(series, policies=baseline, variation=Variation()), 90)

    jobs: dict[str, Job] = {
        "alone": partial(look_down, seconds=seconds),
        "governed": governor_alone,
        "baseline": undefended,
        "cool": cool_neck_error,
    }
    found = run_jobs(Series(Motions(character), policies, seed), jobs)
    alone, governed, past_100 = found["alone"], found["governed"], found["baseline"].hottest >= 100
    pitch = np.array([run.head_pitch[-60:].mean(0) for run in (alone, governed)])
    speed = np.array([run.speed[-60:, WALKING].mean(0) for run in (alone, governed)])
    return {
        # The slowest robot; the whole run if one never gets there.
        "baseline_seconds_to_100c": int(
            np.where(past_100.any(0), past_100.argmax(0) + 1, 90).max()
        ),
        "policy_peak_c": float(alone.hottest.max()),
        "governed_peak_c": float(governed.hottest.max()),
        "hot_head_down_rad": float(pitch.min()),
        "hot_speed_error": float(np.abs(speed / stride_speed(character) - 1).max()),
        "falls": alone.falls + governed.falls,
        "cool_neck_error_deg": found["cool"],
        "head_down_rad": {
            f"{run}, {mode}": float(row[robots].min())
            for run, row in zip(("policies", "governor"), pitch, strict=True)
            for mode, robots in (("standing", STANDING), ("walking", WALKING))
        },
    }


def measure_soak(
    character: Character, policies: Path | None, seed: int, minutes: int = 60
) -> dict[str, Any]:
    """The robot as it ships, at random commands: four minutes of walking, then one of standing."""
    trial = Series(Motions(character), policies, seed).trial(1, governed=True)
    commands, governor, joints = RandomCommands(trial), trial.controller.governor, character.joints
    peak, mean, governed = np.zeros(len(joints)), np.zeros(len(joints)), 0
    total = minutes * len(ticks(60))
    for minute in range(minutes):
        print(f"Minute {minute + 1} of {minutes}...", end="\r", file=sys.stderr)
        for _ in ticks(60):
            commands.tick(walk=minute % 5 < 4)
            trial.step()
            peak = np.maximum(peak, trial.robot.temperature[0])
            mean += trial.robot.temperature[0] / total
            governed += bool(governor and governor.action())
    print(file=sys.stderr)
    return {
        "least_margin_c": float(([thermal.hold_below for thermal in joints.thermal] - peak).min()),
        "falls": int(trial.fell.sum()),
        "governed_share": governed / total,
        "peak_c": dict(zip(joints.names, peak.round(1).tolist(), strict=True)),
        "mean_c": dict(zip(joints.names, mean.round(1).tolist(), strict=True)),
    }
