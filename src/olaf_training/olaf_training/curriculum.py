"""Curricula: how pushes, exploration and PPO's settings change with a policy's total steps.

scheduled: The policy first learns to step, then to catch hard pushes. After that some robots are
    never pushed, since falls and noise hide the small rewards for a cool neck and a soft landing.
paced: Pushes grow while robots seldom fall, and shrink while they often do. It gives a robust
    policy soonest, and suits a run without those small rewards.
quiet: Little noise and few pushes, to soften the steps of a policy that already walks.
"""

from dataclasses import astuple, dataclass, replace

import numpy as np

from olaf_policy.contract import Recipe
from olaf_policy.observation import Kind


@dataclass(frozen=True, kw_only=True)
class Stage:
    """The settings at one point of a curriculum. Noise is the standard deviation of an action."""

    max_push: float  # m/s, for a robot of `Scale` 1
    push_rate: float = 1.0  # times the usual number of pushes
    unpushed_share: float = 0.05  # of the robots
    straight_share: float = 0.0  # of the commands, which are straight ahead
    max_noise: float = 0.25
    min_leg_noise: float = 0.0  # catching a kick takes actions far from the usual ones
    min_neck_noise: float = 0.0  # and so does finding a cool pose for the neck
    recovery_noise: float = 0.0  # times the noise, added again just after a push
    epochs: float  # over each rollout, rounded
    discount: float = 0.97  # γ
    gae_lambda: float = 0.9
    kl_scale: float = 1.0  # times the usual KL divergence between successive policies


@dataclass(frozen=True)
class Ramp:
    """A value that goes linearly from `first` to `last` between `start` and `end`."""

    start: float
    end: float
    first: float
    last: float

    def at(self, x: float) -> float:
        return float(np.interp(x, (self.start, self.end), (self.first, self.last)))


_CALM_WALK = Stage(max_push=0.68, unpushed_share=0.3, epochs=2)
_CALM_STAND = Stage(max_push=0.33, unpushed_share=0.4, epochs=2)
# By total steps, and linear in between.
_SCHEDULES = {
    "walk": {
        0.5e6: Stage(max_push=0.105, epochs=4),
        3e6: Stage(max_push=0.7, epochs=4),
        7e6: Stage(max_push=0.7, epochs=4),
        7.01e6: replace(_CALM_WALK, max_noise=0.17, min_neck_noise=0.42),
        7.7e6: replace(_CALM_WALK, max_noise=0.14, min_neck_noise=0.42),
        8.6e6: replace(_CALM_WALK, max_noise=0.12),
    },
    "stand": {
        0.2e6: Stage(max_push=0.1, epochs=3),
        1.2e6: Stage(max_push=0.35, epochs=3),
        1.21e6: replace(_CALM_STAND, max_noise=0.16, min_neck_noise=0.45),
        1.9e6: replace(_CALM_STAND, max_noise=0.13, min_neck_noise=0.45),
        2.4e6: replace(_CALM_STAND, max_noise=0.1),
    },
}

_PACED_PUSH_BOUNDS = {"walk": (0.1, 1.2), "stand": (0.1, 0.35)}  # m/s
_PACED_PUSH_GROWTH = 0.5e-6  # m/s a step, while no robot falls
_PACED_FALLS_PER_MINUTE = Ramp(start=1.5e6, end=3e6, first=6.0, last=15.0)
_PACED_PUSH_RATE = Ramp(start=1.5e6, end=3e6, first=1.0, last=1.6)
_PACED_LEG_NOISE = Ramp(start=1.5e6, end=3e6, first=0.0, last=0.45)

_QUIET_NOISE = Ramp(start=8.4e6, end=18.2e6, first=0.13, last=0.06)
_QUIET_NECK_NOISE = Ramp(start=0.3, end=0.6, first=0.35, last=0.0)  # by the run's progress
_QUIET_NECK_UNTIL = 25e6  # steps; later, a noisy neck would only unsettle the feet
_QUIET_RECOVERY_NOISE = 0.3


def scheduled_stage(kind: Kind, steps: int) -> Stage:
    schedule = _SCHEDULES[kind]
    names, columns = vars(_CALM_WALK), zip(*map(astuple, schedule.values()), strict=True)
    values = (float(np.interp(steps, list(schedule), column)) for column in columns)
    return Stage(**dict(zip(names, values, strict=True)))


def quiet_stage(steps: int, progress: float, heat: bool) -> Stage:
    """Noise shakes a foot as hard as a soft landing does, so it falls with `steps`.

    It stays high just after a push. If the policy is to learn about `heat`, the neck's noise is
    also high early in the run, whose `progress` goes from 0 to 1.
    """
    noise = _QUIET_NOISE.at(steps)
    return Stage(
        max_push=0.7,
        unpushed_share=0.75,
        straight_share=0.3,
        max_noise=noise,
        min_leg_noise=noise,
        min_neck_noise=_QUIET_NECK_NOISE.at(progress) if heat and steps < _QUIET_NECK_UNTIL else 0,
        recovery_noise=_QUIET_RECOVERY_NOISE / noise - 1,
        epochs=3,
        discount=0.95,
        gae_lambda=0.8,
        kl_scale=1.5,
    )


class Curriculum:
    """The curriculum that `recipe` names, for a policy that has had `steps` of training."""

    def __init__(self, kind: Kind, steps: int, recipe: Recipe) -> None:
        self._kind, self._steps, self._name = kind, steps, recipe.curriculum
        self._heat = bool(recipe.weights.get("temperature"))
        self._push = recipe.hardest_push or scheduled_stage(kind, steps).max_push

    def stage(self, progress: float) -> Stage:
        """The settings for the next rollout, `progress` of the way through the run."""
        match self._name:
            case "scheduled":
                return scheduled_stage(self._kind, self._steps)
            case "quiet":
                return quiet_stage(self._steps, progress, self._heat)
            case "paced":
                return replace(
                    scheduled_stage(self._kind, 0),
                    max_push=self._push,
                    push_rate=_PACED_PUSH_RATE.at(self._steps),
                    min_leg_noise=_PACED_LEG_NOISE.at(self._steps),
                )

    def observe(self, falls_per_minute: float, steps: int) -> None:
        """After `steps` more: push += growth × steps × max(1 − falls / target falls, −1)."""
        self._steps += steps
        ease = max(1 - falls_per_minute / _PACED_FALLS_PER_MINUTE.at(self._steps), -1)
        push = self._push + _PACED_PUSH_GROWTH * steps * ease
        self._push = float(np.clip(push, *_PACED_PUSH_BOUNDS[self._kind]))
