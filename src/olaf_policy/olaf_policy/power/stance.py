"""How he meets the floor, judged without foot sensors: by torques, encoders and the IMU."""

import math

import numpy as np

from olaf_core import GRAVITY, TICK, Array
from olaf_core.character import Character
from olaf_core.rotations import rotate
from olaf_core.signals import Measurement, TorsoState
from olaf_motion.kinematics import Kinematics
from olaf_policy.estimator import Estimator

# Shares of his weight that the legs' torques explain. The legs' own weight is not in them, so
# standing reads about 0.8 and hanging about -0.15.
_UNLOADED, _LOADED = 0.2, 0.45
_LOAD_MEMORY = 0.2  # s, over which a kicking leg's torques cancel
_UNLOADED_FOR = 0.1  # s
_RIDGE = 1e-4 * np.eye(6)  # m²; it keeps the answer finite at a straight knee, or with five joints

MAX_ERROR = math.radians(25)  # of torso, leg or sole; a lost rotor turn is 40° or more
_DANGLING = 0.95  # share of the standing height that legs reach down when they hang
_BEYOND_RANGE = 0.15  # rad; a limp head presses a little way into its stop
_MAX_ACCELERATION = 4.0  # m/s²


class LoadWatch:
    """Whether the feet carry the robot, with hysteresis between two thresholds."""

    def __init__(self, character: Character, count: int) -> None:
        self._weight, self._legs = character.mass * GRAVITY, len(character.legs)
        self.load = np.ones(count)
        self.unloaded = np.zeros(count, dtype=bool)
        self._low = np.zeros(count)  # s

    def reset(self) -> None:
        self.load[:], self.unloaded[:], self._low[:] = 1, False, 0

    @property
    def firmness(self) -> Array:
        """From 0 in the air to 1 on his feet, with no step between."""
        return np.clip((self.load - _UNLOADED) / (_LOADED - _UNLOADED), 0, 1)

    def update(self, measured: Measurement, estimator: Estimator) -> None:
        """Estimate the floor's upward force, as a share of the weight, from the legs' torques.

        A wrench w on a sole is held by the torques τ = −Jᵀ w, which ridge regression solves for w.
        All six components are fitted: in a stumble, shear and moment would otherwise pass for lost
        weight. The sum of both vertical forces then goes through a first-order low-pass filter.
        """
        jacobian = estimator.jacobian
        torque = measured.torque[:, : self._legs].reshape(*jacobian.shape[:-1], 1)
        transposed = jacobian.swapaxes(-1, -2)
        wrench = np.linalg.solve(transposed @ jacobian + _RIDGE, transposed @ -torque)
        load = (wrench[..., :3, 0].sum(1) * estimator.state.rotation[:, 2]).sum(1) / self._weight
        self.load += (np.clip(load, -1, 2) - self.load) * TICK / _LOAD_MEMORY
        self._low = (self._low + TICK) * (self.load < _UNLOADED)
        self.unloaded = np.where(self.unloaded, self.load < _LOADED, self._low >= _UNLOADED_FOR)


class PoseCheck:
    """Whether a stand-up may start, or go on, from what is measured."""

    def __init__(self, character: Character) -> None:
        self._body, self._kinematics = character.body, Kinematics(character)
        self._hips = np.outer([0.5, -0.5], [0, character.file.stance.width, 0])
        self._dangling = _DANGLING * character.standing_height

    def objection(
        self, measured: Measurement, torso: TorsoState, robot: int, limp: bool, loaded: bool
    ) -> str:
        """What speaks against it for one robot, in words for the operator; empty if nothing."""
        angles, rotation = measured.position[robot], torso.rotation[robot]
        if beyond := self.out_of_range(measured, robot):
            return beyond
        if (lean := _angle(rotation[2, 2])) > MAX_ERROR:
            return f"the IMU has the torso {math.degrees(lean):.0f}° from upright"
        if limp and (unsteady := self.unsteady(measured, robot)):
            return unsteady
        # Driven legs in the air are wherever they are sent, and prove nothing.
        return self._disagreement(angles, rotation, limp) if limp or loaded else ""

    def out_of_range(self, measured: Measurement, robot: int) -> str:
        body, angles = self._body, measured.position[robot]
        beyond = np.maximum(body.lower - angles, angles - body.upper)
        if beyond[joint := beyond.argmax()] > _BEYOND_RANGE:
            return (
                f"{body.names[joint]} reads {angles[joint]:.2f} rad, outside its range of "
                f"{body.lower[joint]:g} to {body.upper[joint]:g}"
            )
        return ""

    def unsteady(self, measured: Measurement, robot: int) -> str:
        """For a limp robot, whose IMU should read gravity alone."""
        force = rotate(measured.orientation[robot], measured.acceleration[robot])
        if np.linalg.norm(force - [0, 0, GRAVITY]) > _MAX_ACCELERATION:
            return "the IMU does not read gravity where its orientation says: is he being moved?"
        return ""

    def _disagreement(self, angles: Array, torso: Array, limp: bool) -> str:
        """Soles lie flat on a floor. On a gantry friction holds them anyhow, but the legs hang."""
        soles = self._kinematics.soles(angles)
        legs = (soles.position - self._hips) @ torso.T
        hanging = limp and (-legs[:, 2] > self._dangling).all()
        for side, sole, leg in zip(("left", "right"), soles.rotation, legs, strict=True):
            if hanging:
                part, error, due = "leg", _angle(-leg[2] / np.linalg.norm(leg)), "plumb"
            else:
                part, error, due = "sole", _angle(torso[2] @ sole[:, 2]), "level"
            # The foot's y axis, unlike its x axis, keeps its heading however the ankle pitches.
            if error <= MAX_ERROR:
                part, error, due = "foot", abs(math.atan2(-sole[0, 1], sole[1, 1])), "straight"
            if error > MAX_ERROR:
                return (
                    f"legs and IMU disagree: they put the {side} {part} "
                    f"{math.degrees(error):.0f}° from {due}"
                )
        return ""


def _angle(cosine: float) -> float:
    return math.acos(min(max(cosine, -1), 1))
