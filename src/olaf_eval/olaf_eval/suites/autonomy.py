"""Autonomy in closed loop with physics: the model, the scripted operator, and two ablations."""

import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from olaf_animation.library import Library
from olaf_autonomy.frames import FRAME
from olaf_autonomy.model import SHIPPED, LearntOperator, Model, find_model
from olaf_autonomy.people import Whereabouts
from olaf_autonomy.pilot import Pilot, clips_on_the_spot
from olaf_autonomy.scripted import MOODS, ScriptedOperator
from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_policy.reference import Motions
from olaf_sim.closed_loop import ticks
from olaf_sim.puppeteered import Rehearsal
from olaf_sim.visitors import SIGHT, Visitors
from olaf_training.trials.bars import Bar
from olaf_training.trials.trial import Series

BARS = {
    "facing_error_deg": Bar("≤", 35),
    "mood_accuracy": Bar("≥", 0.8),
    "closest_m": Bar("≥", 0.5),
    "falls": Bar("≤", 0),
}
MODEL, OPERATOR = "model", "operator"
ABLATIONS = ("no_diffusion", "no_person")

_TIMESTEP = 0.004  # s, as in `olaf sim`
_TICKS_A_FRAME = round(FRAME / TICK)


@dataclass(frozen=True)
class Length:
    seconds: float
    window: float  # s, from which the classifier names a mood
    robots: dict[str, int]  # in each mood, by who drives them


FULL = Length(180, 30, {MODEL: 4, OPERATOR: 2} | dict.fromkeys(ABLATIONS, 1))  # the model's hour
SHORT = Length(30, 15, {MODEL: 1, OPERATOR: 2})


class Sample(NamedTuple):
    """One frame of one robot. Places and motion are the true ones."""

    facing_error: float  # rad, from his heading to the visitor; NaN with none in sight
    distance: float  # m, to the visitor; NaN with none in sight
    visitor_still: bool
    from_origin: float  # m
    speed: float  # m/s
    turning: float  # rad/s
    clip_playing: bool
    torso_pitch: float  # this and the rest are sticks
    torso_height: float
    gaze_left: float
    gaze_up: float
    head_roll: float


class Run:
    """One robot of the batch, with one visitor."""

    def __init__(self, driver: str, mood: str, pilot: Pilot, visitors: Visitors) -> None:
        self.driver, self.mood, self.pilot, self.visitors = driver, mood, pilot, visitors
        self.samples: list[Sample] = []
        self.fell = False
        pilot.switch(mood)
        pilot.hear_permit(True)

    def column(self, name: str) -> Array:
        return np.array([getattr(sample, name) for sample in self.samples], dtype=float)


def measure_autonomy(
    character: Character,
    policies: Path | None,
    seed: int,
    length: Length = FULL,
    model: Path | None = None,
) -> dict[str, Any]:
    """The model's figures, and under their names those of the operator and the ablations."""
    models = {MODEL: Model(find_model(character.folder, model))}
    if lacking := [mood for mood in MOODS if mood not in models[MODEL].contract.moods]:
        raise OlafError(f"the script's moods are the measure, and it lacks {', '.join(lacking)}")
    models |= {name: Model(SHIPPED / f"{name}.onnx") for name in ABLATIONS if name in length.robots}
    library = Library(character)
    runs: list[Run] = []
    clips = clips_on_the_spot(library)
    for driver, count in length.robots.items():
        for mood in list(MOODS) * count:
            # The visitors of a recording have one seed under 2³², so these are others.
            draws = [2**32 + seed, len(runs)]
            kind = partial(LearntOperator, models[driver]) if driver in models else ScriptedOperator
            operator = partial(kind, random=np.random.default_rng([*draws, 1]))
            pilot = Pilot(character.commands.velocity, clips, operator)
            runs.append(Run(driver, mood, pilot, Visitors(1, draws)))

    loop = Series(Motions(character), policies, seed).trial(len(runs), _TIMESTEP, governed=True)
    rehearsal = Rehearsal(loop, range(len(runs)), library)
    for tick in ticks(length.seconds):
        _step(rehearsal, runs, new_frame=tick % _TICKS_A_FRAME == 0)
        if (tick + 1) % len(ticks(length.window)) == 0:
            print(f"{rehearsal.time:.0f} of {length.seconds:g} s done", file=sys.stderr)

    examples = [run for run in runs if run.driver == OPERATOR]
    figures = {
        driver: _figures([run for run in runs if run.driver == driver], examples, length)
        for driver in length.robots
    }
    return figures.pop(MODEL) | figures


def _step(rehearsal: Rehearsal, runs: list[Run], new_frame: bool) -> None:
    """As among the nodes, a pilot knows only its own estimate, and heads in `base_link`."""
    loop, time = rehearsal.loop, rehearsal.time
    odom, truth = loop.controller.estimate, loop.robot.torso()
    for i, (run, performer) in enumerate(zip(runs, rehearsal.performers, strict=True)):
        me, playing = Whereabouts(odom.position[i], odom.rotation[i]), performer.engine.playing
        true = Whereabouts(truth.position[i], truth.rotation[i])
        if new_frame:
            run.visitors.step(FRAME, complex(*true.position[:2]))
            heads, facing = run.visitors.heads()
            heads = (heads - true.position) @ true.rotation
            run.pilot.people.hear(time, heads, facing @ true.rotation, "base_link", me)
        puppet = run.pilot.step(time, me, playing.name if playing else "")
        performer.teleop.hear_autonomy(puppet)
        run.fell = bool(loop.fell[i])
        if new_frame:
            (visitor,) = run.visitors.each
            ahead, left = true.relative(np.array([visitor.place.real, visitor.place.imag]))
            seen = 1.0 if np.hypot(ahead, left) < SIGHT else np.nan
            sample = Sample(
                seen * abs(np.arctan2(left, ahead)),
                seen * np.hypot(ahead, left),
                not visitor.moving,
                np.hypot(*true.position[:2]),
                np.hypot(*truth.velocity[i, :2]),
                abs(truth.angular_velocity[i, 2]),
                playing is not None,
                *np.r_[puppet.posture[[1, 3]], puppet.gaze, puppet.head_roll],
            )
            run.samples.append(sample)
    rehearsal.step()


def _figures(runs: list[Run], examples: list[Run], length: Length) -> dict[str, Any]:
    facing = np.concatenate([run.column("facing_error") for run in runs if run.mood == "default"])
    still = np.concatenate(
        [run.column("distance")[run.column("visitor_still") > 0] for run in runs]
    )
    known = {run: _descriptions(run, length.window) for run in examples}
    right = []
    for run in runs:  # the operator's own runs are each named by a classifier fitted to the others
        others = [(other.mood, rows) for other, rows in known.items() if other is not run]
        right += [mood == run.mood for mood in classify(others, _descriptions(run, length.window))]
    return {
        "facing_error_deg": round(float(np.degrees(np.nanmean(facing))), 1),
        "mood_accuracy": round(float(np.mean(right)), 3),
        "closest_m": round(float(np.nanmin(still, initial=SIGHT)), 3),
        "falls": sum(run.fell for run in runs),
        "farthest_m": round(float(np.max([run.column("from_origin") for run in runs])), 2),
        "clip_share": round(float(np.mean([run.column("clip_playing") for run in runs])), 2),
        "minutes": len(runs) * length.seconds / 60,
    }


def _descriptions(run: Run, window: float) -> Array:
    """A row for each window: how he moves and holds himself, but not which clips he plays."""
    names = [name for name in Sample._fields if name not in ("visitor_still", "from_origin")]
    frames = np.ma.masked_invalid(np.column_stack([run.column(name) for name in names]))
    windows = frames.reshape(-1, round(window / FRAME), len(names))
    return np.hstack([windows.mean(axis=1).filled(0), windows.std(axis=1).filled(0)])


def classify(examples: list[tuple[str, Array]], rows: Array) -> list[str]:
    """The label of each row, by linear discriminant analysis with a diagonal covariance."""
    labels = sorted({label for label, _ in examples})
    groups = [np.vstack([each for name, each in examples if name == label]) for label in labels]
    means = np.array([group.mean(axis=0) for group in groups])
    spread = np.vstack([group - group.mean(axis=0) for group in groups]).std(axis=0) + 1e-6
    distances = np.square((rows[:, None] - means) / spread).sum(axis=-1)
    return [labels[nearest] for nearest in distances.argmin(axis=1)]
