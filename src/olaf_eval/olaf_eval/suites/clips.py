"""`olaf eval clips`: whether he does whole-body clips, and gets into and out of them safely."""

from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from olaf_animation.library import Library
from olaf_animation.vetting import Vetting
from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_core.rotations import turn
from olaf_eval.suites.jobs import Job, run_jobs
from olaf_policy.gaits import trained_gaits
from olaf_policy.reference import Motions
from olaf_sim import Simulator
from olaf_sim.closed_loop import ticks
from olaf_sim.puppeteered import Rehearsal
from olaf_training.scale import Scale
from olaf_training.tasks.clip.improvise import improvise
from olaf_training.trials import mishaps, plays
from olaf_training.trials.bars import Bar
from olaf_training.trials.trial import Series

BARS = plays.BARS | {
    "joint_error_deg": Bar("≤", 3.5),
    "contact_match": Bar("≥", 0.9),
    "transition_falls": Bar("≤", 0),
}
SHOVE = 0.75  # m/s, for Olaf

_REQUESTS = 20  # to each robot
_PAUSE = 1.8  # s between two, on average
_AFTER = 3.0  # s after the last request or a shove, in which he may still fall


@dataclass(frozen=True)
class RobotCounts:
    plays: int  # of each clip
    unseen: int
    requested: int  # robots that get `_REQUESTS` each
    shoved: int  # in each clip


FULL = RobotCounts(plays=50, unseen=100, requested=25, shoved=16)
SHORT = RobotCounts(plays=1, unseen=4, requested=1, shoved=1)


def measure_clips(
    character: Character,
    policies: Path | None,
    seed: int,
    length: RobotCounts = FULL,
    sim: Simulator = "mujoco",
) -> dict[str, Any]:
    library = Library(character)
    if not (names := list(library.routines)):
        raise OlafError(f"{library.folder} has no whole-body clip that {character.name} can play")
    Vetting(character, policies).require_tracker(names[0])
    jobs: dict[Any, Job] = {
        "requests": partial(requested, library=library, count=length.requested),
        "unseen": partial(unseen, count=length.unseen),
        "shoved": partial(shoved, library=library, names=names * length.shoved),
    }
    jobs |= {
        (name,): partial(perform, library=library, names=[name] * length.plays) for name in names
    }
    found = run_jobs(Series(Motions(character), policies, seed, sim=sim), jobs)
    each = {name: figures_of(found[name,]) for name in names}
    return {
        "completed": min(own["completed"] for own in each.values()),
        **{
            key: float(np.mean([own[key] for own in each.values()]))
            for key in ("joint_error_deg", "contact_match")
        },
        "unseen_completed": float(found["unseen"].completed.mean()),
        "transition_falls": found["requests"]["falls"],
        "shove_survival": float(found["shoved"].mean()),
        "details": {"clips": each, "unseen": figures_of(found["unseen"])}
        | {"transitions": found["requests"]},
        "length": asdict(length),
    }


def figures_of(played: plays.Plays) -> dict[str, float]:
    return {
        "completed": float(played.completed.mean()),
        "falls": int(played.fell.sum()),
        "joint_error_deg": float(np.degrees(played.joint_error.mean())),
        "contact_match": float(played.contact_match.mean()),
    }


def perform(series: Series, library: Library, names: list[str]) -> plays.Plays:
    """Each robot plays one clip through the animation engine, with its neck, arms and face."""
    rehearsal = _rehearsal(series, library, len(names))
    playbacks = [p.engine.play(name) for p, name in zip(rehearsal.performers, names, strict=True)]
    scorer, ended = plays.Scorer(rehearsal.loop), 0.0
    while rehearsal.time < ended + plays.AFTER:
        ended = ended if all(playback.done for playback in playbacks) else rehearsal.time
        rehearsal.step()
        scorer.watch()
    return scorer.plays(np.array([bool(playback.reason) for playback in playbacks]))


def unseen(series: Series, count: int) -> plays.Plays:
    """Improvised footwork, from a seed that is beyond any of training's."""
    random = np.random.default_rng([2**100, series.seed])
    return plays.play(series, [improvise(series.motions.character, random) for _ in range(count)])


def shoved(series: Series, library: Library, names: list[str]) -> Array:
    """Who is still up after a shove from any side, at any moment of a clip."""
    rehearsal = _rehearsal(series, library, len(names))
    playbacks = [p.engine.play(name) for p, name in zip(rehearsal.performers, names, strict=True)]
    loop, random = rehearsal.loop, np.random.default_rng([series.seed, series.stream])
    due, angles = random.uniform(0.05, 0.95, len(names)), random.uniform(-np.pi, np.pi, len(names))
    kick, last = [SHOVE * Scale(loop.character).speed, 0, 0], 0.0
    while rehearsal.time < last + _AFTER or np.isfinite(due).any():
        now = np.array([1 if each.done else each.progress for each in playbacks]) >= due
        loop.robot.push(turn(np.outer(now, kick), angles))
        due[now], last = np.inf, rehearsal.time if now.any() else last
        rehearsal.step()
    return ~loop.fell


def requested(series: Series, library: Library, count: int) -> dict[str, Any]:
    """At random moments: stand, walk, another gait, any clip, a whole-body clip, or cancel."""
    series.gaits = True
    rehearsal = _rehearsal(series, library, count)
    loop, random = rehearsal.loop, np.random.default_rng([series.seed, series.stream])
    gaits, ranges = trained_gaits(loop.character, series.policies), loop.character.commands.velocity
    kinds = [
        "stand",
        "walk",
        "walk",
        "gait",
        "clip",
        "whole body",
        "whole body",
        "cancel",
        "cancel",
    ]
    due = np.cumsum(random.exponential(_PAUSE, (count, _REQUESTS)), 1) // TICK
    due, velocity = due + np.arange(_REQUESTS), np.zeros((count, 3))  # one a tick at most
    scorer, time_in = plays.Scorer(loop), np.zeros(len(loop.reference.skills))
    for tick in ticks(due.max() * TICK + _AFTER):
        for robot, performer in enumerate(rehearsal.performers):
            kind = random.choice(kinds) if tick in due[robot] else ""
            if kind in ("stand", "walk"):
                velocity[robot] = random.uniform(*ranges.T) * (kind == "walk")
            elif kind == "gait":
                performer.teleop.hear_gait(str(random.choice(gaits)))
            elif kind == "cancel":
                performer.engine.cancel()
            elif kind:
                performer.play(
                    random.choice(library.names if kind == "clip" else [*library.routines])
                )
            performer.drive(velocity[robot])
        rehearsal.step()
        scorer.watch()
        np.add.at(time_in, loop.reference.active, TICK)
    return {
        "requests": due.size,
        "falls": int(loop.fell.sum()),
        "recoveries": int(loop.recoveries.sum()),
        "seconds_in": {
            skill.policy: round(seconds)
            for skill, seconds in zip(loop.reference.skills, time_in, strict=True)
        },
    }


def _rehearsal(series: Series, library: Library, count: int) -> Rehearsal:
    trial = mishaps.start(series, count)
    return Rehearsal(trial, trial.random.integers(2**31, size=count).tolist(), library)
