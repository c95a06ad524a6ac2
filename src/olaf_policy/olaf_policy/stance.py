"""How he meets the floor, judged without foot sensors: by torques, encoders and the IMU."""

import math

import numpy as np

from olaf_core import GRAVITY, TICK, Array
from olaf_core.character import Character
from olaf_core.rotations import heading, rotate
from olaf_core.signals import Measurement, TorsoState
from olaf_motion.kinematics import Kinematics

# Shares of his weight that the legs' torques explain. The legs' own weight is not in them, so
# standing reads about 0.6 and hanging about -0.15.
_UNLOADED, _LOADED = 0.1, 0.35
_LOAD_MEMORY = 0.2  # s; longer than any stumble's flight

MAX_LEAN = math.radians(20)  # of the torso, before and during a stand-up
MAX_SOLE_ERROR = math.radians(25)  # a lost rotor turn is 40° or more
_BEYOND_RANGE = 0.15  # rad; a limp head presses a little way into its stop
_MAX_ACCELERATION = 4.0  # m/s²


class LoadWatch:
    """Whether the feet carry him. Between the two thresholds the answer stays as it was."""

    def __init__(self, count: int) -> None:
        self.load = np.ones(count)
        self.unloaded = np.zeros(count, dtype=bool)

    def reset(self) -> None:
        self.load[:], self.unloaded[:] = 1, False

    def update(self, load: Array) -> None:
        self.load += (np.clip(load, -1, 2) - self.load) * TICK / _LOAD_MEMORY
        self.unloaded = self.load < np.where(self.unloaded, _LOADED, _UNLOADED)


class PoseCheck:
    """Whether a stand-up may start, or go on, from what is measured."""

    def __init__(self, character: Character) -> None:
        self._body, self._kinematics = character.body, Kinematics(character)

    def objection(self, measured: Measurement, torso: TorsoState, robot: int, limp: bool) -> str:
        """In words for the operator; empty if there is none."""
        body, angles, rotation = self._body, measured.position[robot], torso.rotation[robot]
        beyond = np.maximum(body.lower - angles, angles - body.upper)
        if beyond[joint := beyond.argmax()] > _BEYOND_RANGE:
            return (
                f"{body.names[joint]} reads {angles[joint]:.2f} rad, outside its range of "
                f"{body.lower[joint]:g} to {body.upper[joint]:g}"
            )
        if (lean := _from_level(rotation)) > MAX_LEAN:
            return f"the IMU has the torso {math.degrees(lean):.0f}° from upright"
        for side, sole in zip(
            ("left", "right"), self._kinematics.soles(angles).rotation, strict=True
        ):
            errors = {
                "from level": _from_level(rotation @ sole),
                "from straight ahead": abs(float(heading(sole))),
            }
            for what, error in errors.items():
                if error > MAX_SOLE_ERROR:
                    return (
                        f"legs and IMU disagree: they put the {side} sole "
                        f"{math.degrees(error):.0f}° {what}"
                    )
        force = rotate(measured.orientation[robot], measured.acceleration[robot])
        if limp and np.linalg.norm(force - [0, 0, GRAVITY]) > _MAX_ACCELERATION:
            return "the IMU does not read gravity where its orientation says: is he being moved?"
        return ""


def _from_level(rotation: Array) -> float:
    return math.acos(min(max(rotation[2, 2], -1), 1))
