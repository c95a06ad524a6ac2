"""Rigid-body physics for a batch of robots, on MuJoCo."""

import mjbatch
import numpy as np

from olaf_core import GRAVITY, Array
from olaf_core.character import Character, JointGroup
from olaf_core.mjcf import TORSO
from olaf_core.rotations import from_euler, to_quaternion
from olaf_core.signals import Pose
from olaf_sim.engine import BOTTOM_CORNERS, Build, Engine
from olaf_sim.variation import Variation
from olaf_sim.world import build_world


class Physics(Engine):
    """Contacts and sole heights describe the start of the last step."""

    def __init__(
        self,
        character: Character,
        joints: JointGroup,
        count: int,
        timestep: float,
        threads: int,
    ) -> None:
        self._joints, self._timestep = joints, timestep
        self.model = model = build_world(character, timestep, len(joints) < len(character.joints))
        self.batch = mjbatch.Batch(model, count, threads)
        self.qpos, self.qvel = self.batch.bind("qpos"), self.batch.bind("qvel")
        self._applied = self.batch.bind("qfrc_applied")
        self._contacts = self.batch.bind("sensordata")
        self._geom_position = self.batch.bind("geom_xpos")
        self._geom_rotation = self.batch.bind("geom_xmat")
        self._dofs = np.array([model.joint(name).dofadr[0] for name in joints.names])
        self._soles = [model.geom(leg.sole).id for leg in character.sides]
        self._corners = model.geom_size[self._soles][:, None] * BOTTOM_CORNERS
        self.gravity = np.tile([0.0, 0.0, -GRAVITY], (count, 1))
        self.friction = np.zeros(count)

    def vary(self, variation: Variation, random: np.random.Generator) -> None:
        batch, bodies = self.batch, self.model.nbody
        build = Build.draw(self._joints, bodies, batch.num_sims, self._timestep, variation, random)
        batch.expand("dof_armature")[:, self._dofs] = build.armature
        batch.expand("body_mass")[:] *= build.mass
        batch.expand("body_inertia")[:] *= build.mass[..., None]
        batch.expand("body_ipos")[:, TORSO] += build.centre_of_mass
        self.friction[:] = build.friction
        batch.expand("pair_friction")[:, :, :2] = self.friction[:, None, None]
        batch.expand("pair_solref")[:, :, 0] = np.maximum(build.softness, 2 * self._timestep)
        self.gravity[:] = batch.expand("gravity")[:] = build.gravity
        batch.set_const()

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
        return self._contacts[:, :2] > 0

    @property
    def legs_touch(self) -> Array:
        return self._contacts[:, 2] > 0

    @property
    def corner_heights(self) -> Array:
        upward = self._geom_rotation[:, self._soles, 6:].swapaxes(0, 1)
        heights = (upward @ self._corners.swapaxes(1, 2)).swapaxes(0, 1)
        return heights + self._geom_position[:, self._soles, 2:]
