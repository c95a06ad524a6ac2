"""Candidate motions, each played by a robot of its own from a pose in which he came to lie."""

from typing import NamedTuple

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.mjcf import TORSO
from olaf_core.rotations import to_euler
from olaf_core.signals import Pose, Targets
from olaf_policy.power.rest import Rest
from olaf_policy.power.rise import GATHER, UPRIGHT, Moves, Rise
from olaf_show.controller import ShowController
from olaf_sim.closed_loop import ticks
from olaf_sim.robot import SimulatedRobot
from olaf_sim.variation import training_variation
from olaf_training.rise.overlap import Overlap

_HOLD = 0.5  # s in the crouch, after a motion
_GATHERED_AFTER = GATHER + 1.5  # s
_LOOK_EVERY = 5  # ticks
_STEADY = 1.0  # rad/s, below which a robot that is upright at the end will stay so


class Outcome(NamedTuple):
    """A row for each robot."""

    lying: Array  # at the end; see `lying_poses`
    up: Array  # the vertical in the torso's frame, at the end
    risen: Array  # he crouches upright
    closeness: Array  # to standing over his soles, late in the motion: 0 lying, 1 crouching
    least_tilt: Array  # rad, of the torso
    overlap: Array  # the deepest of the body with itself, as a share of the standing height
    effort: Array  # mean squared torque, as a share of the limit's
    spin: Array  # the torso's fastest, in √(g / standing height)


def lying_poses(robot: SimulatedRobot) -> Array:
    """Rows of the torso's height, roll and pitch, and then of every joint's angle."""
    torso = robot.torso()
    return np.column_stack([torso.position[:, 2], to_euler(torso.rotation)[:, :2], robot.position])


def gather(character: Character, robot: SimulatedRobot) -> None:
    """Limp robots take the crouch where they lie, as at the start of an attempt."""
    rise, everyone = Rise(character, Rest(character, 1), robot.count), np.ones(robot.count, bool)
    rise.begin(everyone, robot.measure().position[:, : len(character.body)])
    show = _show_at_home(character, robot.count)
    for _ in ticks(_GATHERED_AFTER):
        robot.step(rise.targets().joined(show))
        rise.advance(everyone, robot.torso())


class Rollouts:
    """`count` randomised robots. Their drives are drawn afresh for each `play`."""

    def __init__(
        self, character: Character, count: int, timestep: float, seed: int, threads: int
    ) -> None:
        variation, rest = training_variation(character), Rest(character, 1)
        self.robot = robot = SimulatedRobot(
            character, seed, count=count, timestep=timestep, variation=variation, threads=threads
        )
        self._character, self._show = character, _show_at_home(character, count)
        self._rise = Rise(character, rest, count)
        self._overlap = Overlap(character, rest.path[[0, -1]], count)
        self._centres = robot.physics.batch.bind("subtree_com")
        self.steps = 0  # ticks of one robot, so far

    def play(self, starts: Array, moves: Moves) -> Outcome:
        """`starts` are rows of `lying_poses`."""
        robot, body, count = self.robot, self._character.body, self.robot.count
        position, attitude = np.zeros((2, count, 3))
        position[:, 2], attitude[:, :2] = starts[:, 0], starts[:, 1:3]
        robot.reset(Pose(position, attitude, starts[:, 3:]))
        looks, effort, spin, full = [], np.zeros(count), np.zeros(count), np.ones(count)
        length = len(ticks(moves.ends.max() + _HOLD))
        for tick in range(1, length + 1):
            position = moves.at(np.full(count, tick * TICK))
            robot.step(self._rise.holding(position, full).joined(self._show))
            effort += np.square(robot.rms_torque[:, : len(body)] / body.max_torque).mean(1)
            turning = np.linalg.norm(robot.engine.torso_motion[:, 7:], axis=1)
            spin = np.maximum(spin, turning)
            if (length - tick) % _LOOK_EVERY == 0:
                looks.append(self._look())
        self.steps += length * count
        tilt, closeness, overlap = np.array(looks).swapaxes(0, 1)
        late, height = closeness[len(closeness) // 3 :], self._character.standing_height
        return Outcome(
            lying=lying_poses(robot),
            up=robot.torso().rotation[:, 2],
            risen=(tilt[-3:].max(0) < UPRIGHT) & (turning < _STEADY),
            closeness=(late.mean(0) + late.max(0)) / 2,
            least_tilt=tilt.min(0),
            overlap=overlap.max(0) / height,
            effort=effort / length,
            spin=spin * np.sqrt(height / np.linalg.norm(robot.engine.gravity, axis=1)),
        )

    def _look(self) -> tuple[Array, Array, Array]:
        """Closeness falls with three angles from upright: of the torso, of the soles, and of the
        line from the soles to the centre of mass."""
        robot = self.robot
        corners = robot.engine.corners
        normal = np.cross(corners[:, :, 0] - corners[:, :, 2], corners[:, :, 0] - corners[:, :, 1])
        line = self._centres[:, TORSO] - corners.mean((1, 2))
        tilt = _from_upright(robot.torso().rotation[:, :, 2])
        angle = (tilt + _from_upright(normal).mean(1) + 2 * _from_upright(line)) / 4
        overlap = self._overlap.depth(robot.position[:, : len(self._character.body)])
        return tilt, 1 - angle / (np.pi / 2), overlap


def _from_upright(direction: Array) -> Array:
    return np.arctan2(np.hypot(direction[..., 0], direction[..., 1]), direction[..., 2])


def _show_at_home(character: Character, count: int) -> Targets:
    return ShowController(character).targets(np.tile(character.show.home, (count, 1)))
