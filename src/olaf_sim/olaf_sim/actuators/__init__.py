"""The actuator models. Each joint has the one that its entry in `character.yaml` describes."""

from collections.abc import Sequence

import numpy as np

from olaf_core.schema import Actuator
from olaf_sim.actuators.elastic import SeriesElastic
from olaf_sim.actuators.geared import Geared
from olaf_sim.actuators.mixed import Mixed
from olaf_sim.actuators.model import ActuatorModel, Actuators
from olaf_sim.variation import Variation


def model_of(actuator: Actuator) -> ActuatorModel:
    return SeriesElastic if actuator.elastic else Geared


def build_actuators(
    types: Sequence[Actuator],
    count: int,
    timestep: float,
    variation: Variation,
    random: np.random.Generator,
) -> Actuators:
    """One of each of `types`, for `count` robots. Call `reset` before the first step."""
    joints: dict[ActuatorModel, list[int]] = {}
    for index, actuator in enumerate(types):
        joints.setdefault(model_of(actuator), []).append(index)
    parts = [
        model([types[index] for index in own], count, timestep, variation, random)
        for model, own in joints.items()
    ]
    return parts[0] if len(parts) == 1 else Mixed(parts, list(joints.values()))
