"""Rigid-body physics for a batch of robots, on MuJoCo."""

import mjbatch
import numpy as np

from olaf_core import GRAVITY, Array
from olaf_core.character import Character, JointGroup
from olaf_core.mjcf import TORSO
from olaf_core.rotations import from_euler, to_quaternion
from olaf_core.signals import Pose
from olaf_sim.variation import Variation
from olaf_sim.world import build_world

_BOTTOM_CORNERS = np.array([[1, 1, -1], [1, -1, -1], [-1, 1, -1], [-1, -1, -1]])


class Physics:
    """Torques in, motion out. Contacts and sole heights describe the start of the last step."""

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
        self._corners = model.geom_size[self._soles][:, None] * _BOTTOM_CORNERS
        self.gravity = np.tile([0.0, 0.0, -GRAVITY], (count, 1))
        self.friction = np.zeros(count)

    def vary(self, variation: Variation, random: np.random.Generator) -> None:
        """Draw each robot's body and floor. Call it once, before the first step."""
        batch, count = self.batch, self.batch.num_sims

        def spread(half_width: float, *shape: int) -> Array:
            return random.uniform(-half_width, half_width, (count, *shape))

        armature = [actuator.armature for actuator in self._joints.actuators]
        drawn = armature * (1 + spread(variation.armature, len(armature)))
        # A real drive damps at kilohertz. Taking kd at the end of the step instead of its start
        # keeps that stable at our steps, and is the same as adding kd × timestep to the inertia.
        batch.expand("dof_armature")[:, self._dofs] = drawn + self._joints.kd * self._timestep
        scale = 1 + spread(variation.mass, self.model.nbody)
        batch.expand("body_mass")[:] *= scale
        batch.expand("body_inertia")[:] *= scale[..., None]
        batch.expand("body_ipos")[:, TORSO] += spread(variation.centre_of_mass, 3)
        self.friction[:] = random.uniform(*variation.floor_friction, count)
        batch.expand("pair_friction")[:, :, :2] = self.friction[:, None, None]
        softness = random.uniform(*variation.floor_softness, (count, 1))
        batch.expand("pair_solref")[:, :, 0] = np.maximum(softness, 2 * self._timestep)
        self.gravity[:] = -GRAVITY * from_euler(spread(variation.floor_slope, 3))[:, 2]
        batch.expand("gravity")[:] = self.gravity
        batch.set_const()

    @property
    def armature(self) -> Array:
        return self.batch.expand("dof_armature")[:, self._dofs]

    def set_armature(self, joints: slice, inertia: Array) -> None:
        self.batch.expand("dof_armature")[:, self._dofs[joints]] = inertia

    def place(self, ids: Array, pose: Pose, velocity: Array | None) -> None:
        """`pose` has every joint; `velocity` is linear (world), angular (own) and of the joints."""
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
    def torso_motion(self) -> Array:
        """Rows of quaternion, velocity in the world and angular velocity in the torso's frame."""
        return np.hstack([self.qpos[:, 3:7], self.qvel[:, :6]])

    @property
    def feet_down(self) -> Array:
        """[n, 2], whether each sole touches the floor."""
        return self._contacts[:, :2] > 0

    @property
    def legs_touch(self) -> Array:
        return self._contacts[:, 2] > 0

    @property
    def corner_heights(self) -> Array:
        """[n, 2, 4] m above the floor: for each sole, the two toe corners, then the heel's."""
        upward = self._geom_rotation[:, self._soles, 6:].swapaxes(0, 1)
        heights = (upward @ self._corners.swapaxes(1, 2)).swapaxes(0, 1)
        return heights + self._geom_position[:, self._soles, 2:]
