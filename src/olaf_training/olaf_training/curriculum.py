"""What changes during a stage: its schedule, the pushes, and the weights that adapt to targets."""

import math

import numpy as np

from olaf_training.recipe import Stage
from olaf_training.settings import Settings

_PUSH_GROWTH = 0.5e-6  # m/s a step, while no robot falls
_WEIGHT_GROWTH = 1e-6  # of a weight's logarithm, a step, while its figure is twice its target
_MEMORY = 150_000  # steps, over which a target's figure is averaged


class Curriculum:
    """`steps` of the stage are done, and `weights` and `push` are where they had got to."""

    def __init__(self, stage: Stage, steps: int, weights: dict[str, float], push: float) -> None:
        self._stage, self._steps = stage, steps
        self._schedule = stage.schedule or (Settings(),)
        self._means: dict[str, float] = {}
        self.weights = dict(weights)
        self.push = _within(push, self._scheduled())

    @property
    def settings(self) -> Settings:
        """For the next rollout."""
        return self._scheduled().model_copy(update={"max_push": self.push})

    def observe(self, figures: dict[str, float], steps: int) -> None:
        """After a rollout of so many steps.

        Each weight w moves like a Lagrange multiplier, in logarithms, for its figure's mean x:

            log w += growth × steps × clip(x / target − 1, −1, 1)

        and the pushes by growth × steps × max(1 − falls / `push_falls`, −1).
        """
        self._steps += steps
        scheduled = self._scheduled()
        ease = max(1 - figures["tracking/falls_per_minute"] / scheduled.push_falls, -1)
        self.push = _within(self.push + _PUSH_GROWTH * steps * ease, scheduled)
        for name, target in self._stage.targets.items():
            value = figures[f"tracking/{name}"]
            mean = self._means.get(name, value)
            self._means[name] = mean = mean + (value - mean) * min(steps / _MEMORY, 1)
            change = math.exp(_WEIGHT_GROWTH * steps * min(mean / target.at_most - 1, 1))
            self.weights[target.weight] = float(
                np.clip(self.weights[target.weight] * change, *target.between)
            )

    def unmet_targets(self) -> list[str]:
        """A sentence for each target whose figure is still too high."""
        return [
            f"{name} is {mean:.3g}, over its target of {target.at_most:g}, with {target.weight} at "
            f"{self.weights[target.weight]:.0f} of at most {target.between[1]:g}."
            for name, target in self._stage.targets.items()
            if (mean := self._means.get(name, 0)) > target.at_most
        ]

    def _scheduled(self) -> Settings:
        places = [point.at for point in self._schedule]
        values = {
            name: float(np.interp(self._steps, places, [getattr(p, name) for p in self._schedule]))
            for name in Settings.model_fields
        }
        return Settings.model_construct(None, **values)


def _within(push: float, settings: Settings) -> float:
    return min(max(push, settings.min_push), settings.max_push)
