"""What changes as a policy gets older, by its total steps of training.

He first learns to step, then to catch hard pushes. Then some robots are left in peace,
since falls and noise drown the small rewards for a cool neck and a soft landing.
"""

from dataclasses import dataclass

import numpy as np

from olaf_policy.observation import Kind


@dataclass(frozen=True)
class Lesson:
    hardest_push: float  # m/s
    noise_ceiling: float  # deviation of an action
    neck_noise: float  # its least for the neck, which must stray far to find a cool pose
    calm_share: float  # of the robots, which are never pushed
    trace_decay: float  # GAE's λ; a landing has nearer causes than a fall
    epochs: float  # over each rollout, rounded; small steps need few


# Steps, then the fields of `Lesson`; linear in between.
_STAGES = {
    "walk": [
        (0.5e6, 0.105, 0.25, 0, 0.05, 0.95, 4),
        (3e6, 0.7, 0.25, 0, 0.05, 0.95, 4),
        (7e6, 0.7, 0.25, 0, 0.05, 0.95, 4),
        (7.01e6, 0.68, 0.17, 0.42, 0.3, 0.9, 2),
        (7.7e6, 0.68, 0.14, 0.42, 0.3, 0.9, 2),
        (8.6e6, 0.68, 0.12, 0, 0.3, 0.9, 2),
    ],
    "stand": [
        (0.2e6, 0.1, 0.25, 0, 0.05, 0.95, 3),
        (1.2e6, 0.35, 0.25, 0, 0.05, 0.95, 3),
        (1.21e6, 0.33, 0.16, 0.45, 0.4, 0.9, 2),
        (1.9e6, 0.33, 0.13, 0.45, 0.4, 0.9, 2),
        (2.4e6, 0.33, 0.1, 0, 0.4, 0.9, 2),
    ],
}


def lesson(kind: Kind, steps: int) -> Lesson:
    ages, *columns = zip(*_STAGES[kind], strict=True)
    return Lesson(*(float(np.interp(steps, ages, column)) for column in columns))
