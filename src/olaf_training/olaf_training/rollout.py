"""A stretch of experience under one policy. It needs no PyTorch, so workers start quickly."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from olaf_core import Array
from olaf_training.settings import Settings


@dataclass
class Actor:
    """A copy of the learner's policy."""

    mean: Array  # of the observation
    deviation: Array
    layers: list[tuple[Array, Array]]  # weights [in, out] and biases, with ELU between them
    noise: Array  # deviation of each action

    def __call__(self, observation: Array) -> Array:
        values = (observation - self.mean) / self.deviation
        for weight, bias in self.layers[:-1]:
            values = values @ weight + bias
            values = np.maximum(values, np.exp(np.minimum(values, 0)) - 1)
        weight, bias = self.layers[-1]
        return values @ weight + bias


@dataclass
class Rollout:
    """Arrays are [tick, robot, ...]."""

    critic: Array  # observations, which begin with the actor's; one more tick than the rest
    action: Array
    reward: Array
    fell: Array
    timed_out: Array
    pushed: Array
    counted: Array  # false where the action was not the one carried out, and so teaches nothing
    figures: dict[str, float]  # means


class VecEnv(Protocol):
    """A vectorised environment: one `Environment`, or several in `Workers`."""

    settings: Settings
    weights: dict[str, float]  # of the rewards
    legs: int  # actions; the neck's follow
    actions: int
    actor: Array  # the current observations
    critic: Array

    def roll_out(self, actor: Actor, ticks: int) -> Rollout: ...


def side_by_side(parts: Sequence[Rollout]) -> Rollout:
    figures = Counter[str]()
    for part in parts:
        figures.update(part.figures)
    arrays = {
        name: np.concatenate([getattr(part, name) for part in parts], axis=1)
        for name in vars(parts[0])
        if name != "figures"
    }
    return Rollout(**arrays, figures={name: sum_ / len(parts) for name, sum_ in figures.items()})
