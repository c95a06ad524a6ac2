"""`olaf eval tracking`: how well the policies follow their references and commands."""

import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from olaf_core.character import Character
from olaf_policy.policy import load_policies
from olaf_policy.reference import Motions
from olaf_sim import Simulator
from olaf_training.trials.bars import Bar
from olaf_training.trials.following import follow_random_commands
from olaf_training.trials.tracking import (
    AXES,
    hold_speeds,
    speed_error,
    speeds_for,
    stride,
    survive_pushes,
    survive_standing,
    switch,
)
from olaf_training.trials.trial import Series

# In a simulator that they never trained in, the policies must stay up, track as well as the paper's
# did on hardware, and walk at about the speed that is asked for.
GAZEBO_BARS = {
    "walk_error_deg": Bar("≤", 4.02),
    "falls": Bar("≤", 0),
    "speed_error": Bar("≤", 0.25),
}


@dataclass(frozen=True)
class Length:
    """How much of each trial is run."""

    following: float  # s, for each of two robots a policy
    switching: int  # robots, which switch five times each
    holding: int  # robots at each speed
    striding: int  # robots
    directions: int  # of a push
    pushes: int  # robots for each direction and phase


FULL = Length(following=300, switching=20, holding=4, striding=8, directions=16, pushes=4)
SHORT = Length(following=30, switching=2, holding=1, striding=2, directions=8, pushes=1)


def measure_tracking(
    character: Character,
    policies: Path | None,
    seed: int,
    sim: Simulator = "mujoco",
    length: Length = FULL,
) -> dict[str, Any]:
    loaded = load_policies(character, policies)
    series = Series(Motions(character), policies, seed, sim=sim)
    print("Following random commands...", file=sys.stderr)
    stand, walk = (
        follow_random_commands(series, walking, 2, length.following) for walking in (False, True)
    )
    print("Switching between standing and walking...", file=sys.stderr)
    switch_falls = switch(series, length.switching)
    print("Holding speeds...", file=sys.stderr)
    speeds, speed_falls = hold_speeds(series, length.holding)
    lift, heel_first, stride_falls = stride(series, length.striding)
    print("Pushing...", file=sys.stderr)
    return {
        "stand_error_deg": float(stand.error.mean()),
        "walk_error_deg": float(walk.error.mean()),
        "falls": stand.falls + walk.falls + switch_falls + speed_falls + stride_falls,
        "contact_match": float(min(stand.contact_agrees.mean(), walk.contact_agrees.mean())),
        "foot_lift_m": lift,
        "heel_first": heel_first,
        "speed_error": speed_error(character, speeds),
        "push_survival": survive_pushes(series, each=length.pushes, directions=length.directions),
        "stand_push_survival": survive_standing(
            series, count=4 * length.pushes * length.directions
        ),
        "needless_steps": stand.recoveries,
        "velocity_estimate_rms": max(stand.estimate_rms, walk.estimate_rms),
        "sim": sim,
        "length": asdict(length),
        "speeds": {
            f"{AXES[a]} {v:g}": float(got)
            for (a, v), got in zip(speeds_for(character), speeds, strict=True)
        },
        "policies": {
            kind: policy.metadata.provenance.model_dump() for kind, policy in loaded.items()
        },
    }
