"""Standing poses: feet side by side, with the centre of pressure midway between them."""

from itertools import combinations_with_replacement

import numpy as np

from olaf_core import Array
from olaf_core.character import CHARACTER_FILE, Character
from olaf_core.errors import OlafError
from olaf_core.rotations import from_euler
from olaf_core.signals import Pose
from olaf_motion.inverse_kinematics import MAX_MISS, balance, step_towards
from olaf_motion.kinematics import Kinematics, Soles

_DEGREE = 3
_SAMPLES = 2000


def _soles(character: Character, count: int) -> Soles:
    feet = np.outer([0.5, -0.5], [0, character.file.stance.width, 0])
    splay = character.file.skates.splay if character.file.skates else 0.0
    turned = from_euler(np.outer([1, -1], [0, 0, splay]))
    return Soles(np.broadcast_to(feet, (count, 2, 3)), np.broadcast_to(turned, (count, 2, 3, 3)))


def try_standing(
    character: Character, torso: Array, neck: Array, limited: bool = True
) -> tuple[Pose, Array]:
    """`balance` in the path frame, for rows of torso (roll, pitch, yaw, height) and neck."""
    count = len(torso)
    position = np.zeros((count, 3))
    position[:, 2] = character.standing_height + torso[:, 3]
    joints = np.hstack([np.tile(character.legs.home, (count, 1)), neck])
    start = Pose(position, torso[:, :3], joints)
    return balance(character, start, _soles(character, count), np.zeros((count, 2)), limited)


def solve_standing(character: Character, torso: Array, neck: Array) -> Pose:
    """`try_standing`, raising `OlafError` if a sole misses the floor by more than `MAX_MISS`."""
    pose, miss = try_standing(character, torso, neck)
    if miss.max() > MAX_MISS:
        roll, pitch, yaw, height = torso[miss.argmax()]
        raise OlafError(
            f"{character.folder / CHARACTER_FILE}: the legs miss the floor by {miss.max():.3f} m at"
            f" torso roll {roll:.2f}, pitch {pitch:.2f}, yaw {yaw:.2f} and height {height:.3f};"
            " change stance.height or narrow commands.torso"
        )
    return pose


def neutral_pose(character: Character) -> Pose:
    """Upright and looking ahead, as a batch of one."""
    return solve_standing(character, np.zeros((1, 4)), np.zeros((1, len(character.neck))))


class StandingPoses:
    """`solve_standing` at a fixed, small cost: a fitted guess and one exact step."""

    def __init__(self, character: Character) -> None:
        self._character = character
        self._kinematics = Kinematics(character)
        ranges = np.vstack([character.commands.torso, character.commands.neck])
        self._middle, self._span = ranges.mean(1), np.maximum(np.ptp(ranges, axis=1), 1e-9)
        factors = combinations_with_replacement(range(len(ranges) + 1), _DEGREE)
        self._factors = np.array(list(factors)).T
        # Denser towards the ends of each range, where a fit is otherwise at its worst.
        spread = np.random.default_rng(0).uniform(0, np.pi, (_SAMPLES, len(ranges)))
        commands = self._middle + self._span / 2 * np.cos(spread)
        exact = solve_standing(character, commands[:, :4], commands[:, 4:])
        solved = np.hstack([exact.position[:, :2], exact.joints[:, : len(character.legs)]])
        self._coefficients = np.linalg.lstsq(self._monomials(commands), solved, rcond=None)[0]

    def pose(self, torso: Array, neck: Array) -> Pose:
        """In the path frame, for rows of torso (roll, pitch, yaw in rad, height in m) and neck."""
        legs = self._character.legs
        fitted = self._monomials(np.hstack([torso, neck])) @ self._coefficients
        pose = Pose(
            position=np.hstack([fitted[:, :2], self._character.standing_height + torso[:, 3:]]),
            attitude=torso[:, :3].copy(),
            joints=np.hstack([fitted[:, 2:], neck]),
        )
        step, _ = step_towards(self._kinematics, pose, _soles(self._character, len(torso)))
        pose.joints[:, : len(legs)] = np.clip(fitted[:, 2:] + step, legs.lower, legs.upper)
        return pose

    def _monomials(self, commands: Array) -> Array:
        terms = np.vstack([np.ones(len(commands)), ((commands - self._middle) / self._span).T])
        return terms[self._factors].prod(0).T
