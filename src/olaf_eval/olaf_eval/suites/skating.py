"""`olaf eval skating`: how well he glides, and what that saves against walking."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import signal

from olaf_core import GRAVITY, TICK, Array
from olaf_core.character import Character, load_character
from olaf_core.errors import OlafError
from olaf_core.rotations import heading, wrap
from olaf_description import OLAF
from olaf_eval.suites.ablations import ablation
from olaf_eval.suites.jobs import Job, run_jobs
from olaf_policy.reference import Motions
from olaf_sim.closed_loop import ticks
from olaf_training.tasks.skate.trials import SETTLE, hold_speeds, on_floors, roam
from olaf_training.trials.bars import Bar
from olaf_training.trials.trial import Series

BARS = {
    "falls": Bar("≤", 0),
    "speed_error": Bar("≤", 0.2),
    "drift_deg": Bar("≤", 10),
    "impact_reduction": Bar("≥", 0.7586),  # these two are SKATER's, arXiv 2601.04948
    "transport_reduction": Bar("≥", 0.6334),
}
TIMESTEP = 0.001  # s, of the comparison with walking
CUT_OFF = 50.0  # Hz, of the floor's force


class Length(NamedTuple):
    robots: int
    roaming: float  # s
    straight: float  # m
    steady: float  # s


FULL, SHORT = Length(10, 60.0, 10.0, 6.6), Length(2, 8.0, 1.5, 2.2)


@dataclass
class Effort:
    """Of steady travel, as means over the robots."""

    speed: float  # m/s
    impact: float  # N/s
    transport: float  # no unit
    squared_torque: float  # (N·m)², summed over the joints, which copper loss is in proportion to
    falls: int


def impact_intensity(force: Array, timestep: float) -> float:
    """The RMS of dF/dt, for a force [time, ...] that is first low-passed at `CUT_OFF`."""
    low_pass = signal.butter(2, CUT_OFF, fs=1 / timestep, output="sos")
    rate = np.diff(signal.sosfiltfilt(low_pass, force, axis=0), axis=0) / timestep
    return float(np.sqrt(np.square(rate).mean()))


def travel(series: Series, speed: float, length: Length) -> Effort:
    """The cost of transport is ∫ Σ |τ q̇| dt / (m g d), over the motors of legs and neck."""
    trial = series.trial(length.robots, TIMESTEP)
    robot, body = trial.robot, slice(len(trial.character.body))
    trial.walk(speed)
    trial.run(SETTLE)
    # The rows of the torso's free joint hold the sum of all contact forces.
    constraint, start, rows = robot.physics.batch.bind("qfrc_constraint"), robot.torso(), []

    def watch() -> None:
        torque, turning = robot.actuators.motor_torque[:, body], robot.engine.velocity[:, body]
        rows.append([constraint[:, 2].copy(), abs(torque * turning).sum(1), (torque**2).sum(1)])

    for _ in ticks(length.steady):
        trial.step(watch)
    force, power, squared = np.array(rows).swapaxes(0, 1)
    made = np.hypot(*(robot.torso().position - start.position)[:, :2].T).mean() / length.steady
    transport = power.mean() / (trial.character.mass * GRAVITY * made)
    impact, falls = impact_intensity(force, TIMESTEP), int(trial.fell.sum())
    return Effort(float(made), impact, float(transport), float(squared.mean()), falls)


def drift(series: Series, length: Length) -> tuple[float, int]:
    """Straight ahead from standing, at speeds from half the top one up: the worst robot's drift.

    That is the greater of its change of heading and the bearing of where it got to, in degrees.
    A robot that does not get there in twice the time counts as 180°.
    """
    trial = on_floors(series, length.robots)
    top = trial.character.commands.velocity[0, 1]
    trial.command.walk[:] = True
    trial.command.velocity[:, 0] = trial.random.permutation(
        np.linspace(top / 2, top, length.robots)
    )
    start, worst = trial.robot.torso(), np.full(length.robots, np.nan)
    while np.isnan(worst).any() and trial.ticks * TICK < SETTLE + 4 * length.straight / top:
        trial.step()
        torso = trial.robot.torso()
        east, north = (torso.position - start.position)[:, :2].T
        angles = np.array([heading(torso.rotation), np.arctan2(north, east)])
        arrived = np.isnan(worst) & (np.hypot(east, north) >= length.straight)
        worst[arrived] = np.abs(wrap(angles - heading(start.rotation))).max(0)[arrived]
    return float(np.degrees(np.nan_to_num(worst, nan=np.pi).max())), int(trial.fell.sum())


def measure_skating(
    character: Character, policies: Path | None, seed: int, length: Length = FULL
) -> dict[str, Any]:
    """The walks that he is compared with are Olaf's, at the top speed that both have."""
    if not character.file.skates:
        raise OlafError(f"{character.name} has no skates; docs/skating.md says how to fit them")
    walker = Motions(load_character(OLAF))
    speed = min(each.commands.velocity[0, 1] for each in (character, walker.character))

    def walk(series: Series, folder: Path | None) -> Effort:
        return travel(replace(series, motions=walker, policies=folder), speed, length)

    jobs: dict[str, Job] = {
        "roam": partial(roam, count=length.robots, seconds=length.roaming),
        "drift": partial(drift, length=length),
        "speeds": partial(hold_speeds, each=max(length.robots // 2, 2), seconds=length.steady),
        "skating": partial(travel, speed=speed, length=length),
        "no_impact": partial(walk, folder=ablation(walker.character, None, "no_impact")),
        "quiet": partial(walk, folder=None),
    }
    found = run_jobs(Series(Motions(character), policies, seed), jobs)
    held, (drifted, drift_falls), own = found["speeds"], found["drift"], found["skating"]

    def reductions(walking: Effort) -> dict[str, float]:
        kinds = ("impact", "transport", "squared_torque")
        return {f"{k}_reduction": 1 - getattr(own, k) / getattr(walking, k) for k in kinds}

    return {
        "falls": found["roam"].falls + held.falls + drift_falls + own.falls,
        "speed_error": held.error,
        "drift_deg": drifted,
        **reductions(found["no_impact"]),
        "against_quiet_walk": reductions(found["quiet"]),
        "stood": found["roam"].stood,
        "speeds": [
            {"asked": a.tolist(), "made": m.tolist()}
            for a, m in zip(held.asked, held.made, strict=True)
        ],
        "efforts": {name: vars(found[name]) for name in ("skating", "no_impact", "quiet")},
    }
