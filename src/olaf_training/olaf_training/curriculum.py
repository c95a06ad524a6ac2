"""What changes as a policy gets older, by its total steps of training.

He first learns to step, then to catch hard pushes. Then pushes and exploration both calm down,
since falls and noise drown the small rewards for a cool neck and a soft landing.
"""

from dataclasses import dataclass

import numpy as np

from olaf_policy.observation import Kind


@dataclass(frozen=True)
class Lesson:
    hardest_push: float  # m/s
    noise_ceiling: float  # deviation of an action
    calm_share: float  # of the robots, which are never pushed


# Steps, then the fields of `Lesson`; linear in between.
_STAGES = {
    "walk": [
        (0.5e6, 0.105, 0.25, 0.05),
        (3e6, 0.7, 0.25, 0.05),
        (7e6, 0.7, 0.25, 0.05),
        (7.2e6, 0.65, 0.18, 0.5),
        (9e6, 0.65, 0.12, 0.5),
        (15e6, 0.65, 0.08, 0.5),
    ],
    "stand": [
        (0.2e6, 0.1, 0.25, 0.05),
        (1.5e6, 0.4, 0.25, 0.05),
        (2e6, 0.4, 0.25, 0.05),
        (2.2e6, 0.33, 0.2, 0.5),
        (4e6, 0.33, 0.1, 0.5),
    ],
}


def lesson(kind: Kind, steps: int) -> Lesson:
    ages, *columns = zip(*_STAGES[kind], strict=True)
    return Lesson(*(float(np.interp(steps, ages, column)) for column in columns))
