"""What changes as a policy gets older, by its total steps of training.

He first learns to step, then to catch hard pushes. Then some robots are left in peace,
since falls and noise drown the small rewards for a cool neck and a soft landing.
"""

from dataclasses import dataclass, replace

import numpy as np

from olaf_policy.observation import Kind


@dataclass(frozen=True)
class Lesson:
    hardest_push: float  # m/s, for a robot of `Scale` 1
    noise_ceiling: float  # deviation of an action
    neck_noise: float  # its least for the neck, which must stray far to find a cool pose
    calm_share: float  # of the robots, which are never pushed
    trace_decay: float  # GAE's λ; a landing has nearer causes than a fall
    epochs: float  # over each rollout, rounded; small steps need few
    push_rate: float = 1.0  # times the usual number of pushes
    leg_noise: float = 0.0  # least deviation for the legs, which must stray far to catch a kick
    recovery_noise: float = 0.0  # times the noise that is added again just after a push
    straight_share: float = 0.0  # of the commands, which are straight ahead
    discount: float = 0.97  # γ
    boldness: float = 1.0  # times the usual step between policies


# Steps, then the fields of `Lesson`; linear in between.
_STAGES = {
    "walk": [
        (0.5e6, 0.105, 0.25, 0, 0.05, 0.9, 4),
        (3e6, 0.7, 0.25, 0, 0.05, 0.9, 4),
        (7e6, 0.7, 0.25, 0, 0.05, 0.9, 4),
        (7.01e6, 0.68, 0.17, 0.42, 0.3, 0.9, 2),
        (7.7e6, 0.68, 0.14, 0.42, 0.3, 0.9, 2),
        (8.6e6, 0.68, 0.12, 0, 0.3, 0.9, 2),
    ],
    "stand": [
        (0.2e6, 0.1, 0.25, 0, 0.05, 0.9, 3),
        (1.2e6, 0.35, 0.25, 0, 0.05, 0.9, 3),
        (1.21e6, 0.33, 0.16, 0.45, 0.4, 0.9, 2),
        (1.9e6, 0.33, 0.13, 0.45, 0.4, 0.9, 2),
        (2.4e6, 0.33, 0.1, 0, 0.4, 0.9, 2),
    ],
}
_PUSHES = {"walk": (0.1, 1.2), "stand": (0.1, 0.35)}  # m/s, bounds of the hardest
_HARDENING = (1.5e6, 3e6)  # steps, between which the next three change
_FALLS = (6.0, 15.0)  # a minute
_PUSH_RATE = (1.0, 1.6)
_LEG_NOISE = (0.0, 0.45)
_GROWTH = 0.5e-6  # m/s a step, while nobody falls
_QUIETENING = (8.4e6, 18.2e6)  # steps, between which the next changes
_QUIET_NOISE = (0.13, 0.06)
_NECK_TAUGHT = 25e6  # steps; later, a straying neck would only unsettle the feet
_RECOVERY_NOISE = 0.3


def lesson(kind: Kind, steps: int) -> Lesson:
    ages, *columns = zip(*_STAGES[kind], strict=True)
    return Lesson(*(float(np.interp(steps, ages, column)) for column in columns))


def quiet_lesson(steps: int, progress: float, heat: bool) -> Lesson:
    """For `--rewards quiet`, by total steps and the share of the run that is done.

    Noise shakes the feet as hard as a soft landing does, so it falls. Only a robot that was just
    pushed strays far, and with a reward for `heat`, for a while the neck.
    """
    noise = float(np.interp(steps, _QUIETENING, _QUIET_NOISE))
    straying = heat and steps < _NECK_TAUGHT
    neck = float(np.interp(progress, (0.3, 0.6), (0.35, 0))) if straying else 0.0
    return Lesson(
        hardest_push=0.7,
        noise_ceiling=noise,
        neck_noise=neck,
        calm_share=0.75,
        trace_decay=0.8,
        epochs=3,
        leg_noise=noise,
        recovery_noise=_RECOVERY_NOISE / noise - 1,
        straight_share=0.3,
        discount=0.95,
        boldness=1.5,
    )


class Teacher:
    """The lessons. If `paced`, pushes are as hard as this robot can learn from, and no more.

    They then start at `push`, or where `lesson` has them, grow while he seldom falls, and shrink
    while he often does. That is for a run with no rewards for heat or quiet.
    """

    def __init__(self, kind: Kind, steps: int, paced: bool, push: float | None = None) -> None:
        self._kind, self._steps, self._paced = kind, steps, paced
        self._push = push or lesson(kind, steps).hardest_push

    def lesson(self) -> Lesson:
        if not self._paced:
            return lesson(self._kind, self._steps)
        return replace(
            lesson(self._kind, 0),
            hardest_push=self._push,
            push_rate=self._hardened(_PUSH_RATE),
            leg_noise=self._hardened(_LEG_NOISE),
        )

    def observe(self, falls_per_minute: float, steps: int) -> None:
        """After `steps` more steps."""
        self._steps += steps
        ease = max(1 - falls_per_minute / self._hardened(_FALLS), -1)
        self._push = float(np.clip(self._push + _GROWTH * steps * ease, *_PUSHES[self._kind]))

    def _hardened(self, ends: tuple[float, float]) -> float:
        return float(np.interp(self._steps, _HARDENING, ends))
