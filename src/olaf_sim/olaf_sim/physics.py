"""Rigid-body physics for a batch of robots, on MuJoCo."""

from collections.abc import Sequence

import mjbatch
import numpy as np

from olaf_core import Array
from olaf_core.character import Character, JointGroup
from olaf_core.rotations import from_euler, to_quaternion
from olaf_core.signals import Pose
from olaf_sim.engine import BOTTOM_CORNERS, Build, PhysicsEngine
from olaf_sim.surroundings import FixedBox, Surroundings
from olaf_sim.variation import Variation
from olaf_sim.world import BOX, FLOOR, LOAD, box_geoms, build_world

_LEVEL_ENOUGH = 0.5  # upward part of a contact's normal, above which a sole stands on it


class Physics(PhysicsEngine):
    """Contacts and sole heights describe the start of the last step."""

    def __init__(
        self,
        character: Character,
        joints: JointGroup,
        count: int,
        timestep: float,
        threads: int,
        blocks: Sequence[FixedBox] = (),
    ) -> None:
        self._character, self._joints, self._timestep = character, joints, timestep
        reduced = len(joints) < len(character.joints)
        self.model = model = build_world(character, timestep, reduced, blocks)
        self._blocks = np.array([block.box for block in blocks])
        self.batch = mjbatch.Batch(model, count, threads)
        self.qpos, self.qvel = self.batch.bind("qpos"), self.batch.bind("qvel")
        self._applied = self.batch.bind("qfrc_applied")
        self._contacts = self.batch.bind("sensordata")
        self._geom_position = self.batch.bind("geom_xpos")
        self._geom_rotation = self.batch.bind("geom_xmat")
        self._dofs = np.array([model.joint(name).dofadr[0] for name in joints.names])
        self._soles = [model.geom(leg.sole).id for leg in character.sides]
        self._corners = model.geom_size[self._soles][:, None] * BOTTOM_CORNERS
        self._box, self._load = model.geom(BOX).id, model.body(LOAD).id
        # All pairs are as the floor, but for those of the scene's blocks, which follow its geom.
        geoms, floor = np.array([model.pair_geom1, model.pair_geom2]), model.geom(FLOOR).id
        self._as_floor = np.flatnonzero(~((floor < geoms) & (geoms <= floor + len(blocks))).any(0))

    def vary(self, variation: Variation, random: np.random.Generator) -> None:
        batch, count = self.batch, self.batch.num_sims
        build = Build.draw(
            self._character, self._joints, self._load, count, self._timestep, variation, random
        )
        batch.expand("dof_armature")[:, self._dofs] = build.armature
        build.apply(batch.expand)
        self.surroundings = Surroundings.bare(build.gravity, build.friction, build.softness)
        self.surround(np.arange(count), self.surroundings)
        batch.set_const()

    def surround(self, ids: Array, surroundings: Surroundings) -> None:
        field, before = self.batch.expand, self.surroundings[ids]
        self.surroundings[ids] = surroundings
        now, rows, pairs = self.surroundings[ids], ids[:, None], self._as_floor
        field("gravity")[ids] = now.gravity
        field("pair_friction")[rows, pairs, :2] = now.friction[:, None, None]
        field("pair_solref")[rows, pairs, 0] = np.maximum(now.softness, 2 * self._timestep)[:, None]
        if (now.box != before.box).any():  # a field that is never expanded costs no time
            at, (position, turn, size) = (ids, self._box), box_geoms(now.box)
            field("geom_pos")[at], field("geom_quat")[at] = position, turn
            field("geom_size")[at], field("geom_rbound")[at] = size, np.linalg.norm(size, axis=1)
        field("body_mass")[ids, self._load] = now.load
        field("body_ipos")[ids, self._load] = now.load_offset
        if len(loaded := ids[(now.load > 0) | (before.load > 0)]):
            self.batch.set_const(loaded)

    @property
    def armature(self) -> Array:
        return self.batch.expand("dof_armature")[:, self._dofs]

    def set_armature(self, joints: slice, inertia: Array) -> None:
        self.batch.expand("dof_armature")[:, self._dofs[joints]] = inertia

    def place(self, ids: Array, pose: Pose, velocity: Array | None) -> None:
        self.batch.reset(ids)
        self.qpos[ids, :3] = pose.position
        self.qpos[ids, 3:7] = to_quaternion(from_euler(pose.attitude))
        self.qpos[ids[:, None], self._dofs + 1] = pose.joints
        if velocity is not None:
            self.qvel[ids, :6] = velocity[:, :6]
            self.qvel[ids[:, None], self._dofs] = velocity[:, 6:]
        self.batch.forward(ids)

    def step(self, torque: Array) -> None:
        self._applied[:, self._dofs] = torque
        self.batch.step()

    def push(self, velocity: Array) -> None:
        self.qvel[:, :3] += velocity

    def close(self) -> None:
        """MuJoCo is all in this process."""

    def load_torso(self, wrench: Array) -> None:
        """From now on, an outside force (world frame) and torque (own frame) act on the torso."""
        self._applied[:, :6] = wrench

    @property
    def position(self) -> Array:
        return self.qpos.take(self._dofs + 1, axis=1)

    @property
    def velocity(self) -> Array:
        return self.qvel.take(self._dofs, axis=1)

    @property
    def torso_position(self) -> Array:
        return self.qpos[:, :3].copy()

    @property
    def torso_motion(self) -> Array:
        return np.hstack([self.qpos[:, 3:7], self.qvel[:, :6]])

    @property
    def feet_down(self) -> Array:
        return (self._contacts[:, :2] > 0) | (np.abs(self._contacts[:, 5::3]) > _LEVEL_ENOUGH)

    @property
    def legs_touch(self) -> Array:
        return self._contacts[:, 2] > 0

    @property
    def corners(self) -> Array:
        axes = self._geom_rotation[:, self._soles].swapaxes(0, 1).reshape(2, -1, 3)
        offsets = (axes @ self._corners.swapaxes(1, 2)).reshape(2, -1, 3, 4).transpose(1, 0, 3, 2)
        return offsets + self._geom_position[:, self._soles, None]
