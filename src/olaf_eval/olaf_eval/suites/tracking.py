"""`olaf eval tracking`: how well the policies follow their references and commands."""

from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from olaf_core.character import Character
from olaf_eval.suites.jobs import Job, run_jobs
from olaf_motion.style import load_style
from olaf_policy.controllers import DEFAULT, policies_under
from olaf_policy.reference import Motions
from olaf_sim import Simulator
from olaf_training.trials.bars import Bar
from olaf_training.trials.following import follow_random_commands
from olaf_training.trials.tracking import (
    AXES,
    bars_for,
    hold_speeds,
    speed_error,
    speeds_for,
    stride,
    survive_pushes,
    survive_standing,
    switch,
)
from olaf_training.trials.trial import Series

# In a simulator that it never trained in, a controller must stay up, track as well as the paper's
# did on hardware, and walk at about the speed that is asked for.
UNTRAINED_BARS = {
    "walk_error_deg": Bar("≤", 4.02),
    "falls": Bar("≤", 0),
    "speed_error": Bar("≤", 0.25),
}


@dataclass(frozen=True)
class Length:
    """How much of each trial is run."""

    followers: int  # robots for each policy
    following: float  # s
    switching: int  # robots, which switch five times each
    holding: int  # robots at each speed
    striding: int  # robots
    directions: int  # of a push
    pushes: int  # robots for each direction and phase


FULL = Length(
    followers=8, following=300, switching=20, holding=4, striding=8, directions=16, pushes=4
)
SHORT = Length(
    followers=2, following=30, switching=2, holding=1, striding=2, directions=8, pushes=1
)


def bars_for_gait(character: Character, bars: dict[str, Bar]) -> dict[str, Bar]:
    """At the character's size. A gait that is to land flat, or on the toe, owes no heel strike."""
    scaled = bars_for(character, bars)
    if all(sample.heel_strike <= 0 for sample in load_style(character).samples.values()):
        scaled.pop("heel_first", None)
    return scaled


def measure_tracking(
    character: Character,
    policies: Path | None,
    seed: int,
    sim: Simulator = "mujoco",
    length: Length = FULL,
    law: str = DEFAULT,
) -> dict[str, Any]:
    loaded = policies_under(law, character, policies)
    follow = partial(follow_random_commands, count=length.followers, seconds=length.following)
    jobs: dict[str, Job] = {
        "stand": partial(follow, walk=False),
        "walk": partial(follow, walk=True),
        "push": partial(survive_pushes, each=length.pushes, directions=length.directions),
        "stand push": partial(survive_standing, count=4 * length.pushes * length.directions),
        "switch": partial(switch, count=length.switching),
        "hold": partial(hold_speeds, each=length.holding),
        "stride": partial(stride, count=length.striding),
    }
    found = run_jobs(Series(Motions(character), policies, seed, sim=sim, law=law), jobs)
    stand, walk, switch_falls = found["stand"], found["walk"], found["switch"]
    (speeds, speed_falls), (lift, heel_first, stride_falls) = found["hold"], found["stride"]
    by_joint = {kind: found[kind].error.mean((0, 1)) for kind in ("stand", "walk")}
    return {
        "stand_error_deg": float(stand.error.mean()),
        "walk_error_deg": float(walk.error.mean()),
        "worst_joint_error_deg": float(np.max(list(by_joint.values()))),
        "falls": stand.falls + walk.falls + switch_falls + speed_falls + stride_falls,
        "contact_match": float(min(stand.contact_agrees.mean(), walk.contact_agrees.mean())),
        "foot_lift_m": lift,
        "heel_first": heel_first,
        "speed_error": speed_error(character, speeds),
        "push_survival": found["push"],
        "stand_push_survival": found["stand push"],
        "needless_steps": stand.recoveries,
        "velocity_estimate_rms": max(stand.estimate_rms, walk.estimate_rms),
        "sim": sim,
        "controller": law,
        "length": asdict(length),
        "joint_errors_deg": {
            kind: dict(zip(character.body.names, errors.round(2).tolist(), strict=True))
            for kind, errors in by_joint.items()
        },
        "speeds": {
            f"{AXES[a]} {v:g}": float(got)
            for (a, v), got in zip(speeds_for(character), speeds, strict=True)
        },
        "policies": {
            kind: policy.metadata.provenance.model_dump() for kind, policy in loaded.items()
        },
    }
