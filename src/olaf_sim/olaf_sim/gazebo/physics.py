"""Rigid-body physics for a batch of robots, on Gazebo."""

from collections.abc import Sequence
from copy import copy

import mujoco
import numpy as np

from olaf_core import GRAVITY, Array
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_core.mjcf import TORSO, joints_to
from olaf_core.rotations import from_euler, from_quaternion, to_quaternion
from olaf_core.sdf import SOLES, link_of, sdf_model
from olaf_core.signals import Pose
from olaf_core.urdf import ROOT
from olaf_sim.engine import BOTTOM_CORNERS, Build, PhysicsEngine
from olaf_sim.gazebo.installation import find_gazebo
from olaf_sim.gazebo.rotors import Rotors
from olaf_sim.gazebo.server import Server
from olaf_sim.gazebo.world import origins, own_model, robot_name, write_world
from olaf_sim.surroundings import FixedBox, Surroundings
from olaf_sim.variation import Variation
from olaf_sim.world import LOAD, build_world

TOUCHING = 1e-4  # m; Gazebo's Python cannot read contacts, so a sole this low counts as down

_DOWN = np.array([0, 0, -GRAVITY])


class GazeboPhysics(PhysicsEngine):
    """Robots are placed all at once and at rest, which starts Gazebo anew. Floors are hard.

    MuJoCo only says where the joints' axes point, and what forces a push, a slope and the costume
    amount to. A push takes effect during the next step.
    """

    def __init__(
        self, character: Character, count: int, timestep: float, blocks: Sequence[FixedBox] = ()
    ) -> None:
        if character.passive:
            raise OlafError(f"{character.name} has passive joints, which only MuJoCo simulates")
        self._gazebo, self._model = find_gazebo(), sdf_model(character)
        self._character, self._count, self._timestep = character, count, timestep
        self.server: Server | None = None
        self._scene, self._blocks = blocks, np.array([block.box for block in blocks])
        self._twin = model = build_world(character, timestep, False)
        names = character.joints.names
        self._data = mujoco.MjData(model)
        self._ids = np.array([model.joint(name).id for name in names])
        self._addresses, self._dofs = model.jnt_qposadr[self._ids], model.jnt_dofadr[self._ids]
        chains = [joints_to(model, body) for body in model.jnt_bodyid[self._ids]]
        chains = [chain[: chain.index(name) + 1] for name, chain in zip(names, chains, strict=True)]
        self._carries = np.array([[name in chain for chain in chains] for name in names], float)
        self._origins = origins(count)
        self._corners = np.array([self._sole_corners(side) for side in range(2)])
        self._soles = np.zeros((count, 2, 7))  # position and quaternion of their links
        self._torso, self._motion = np.zeros((count, 3)), np.zeros((count, 10))
        self._position = np.tile(model.qpos0[self._addresses], (count, 1))
        self._velocity = np.zeros_like(self._position)
        self._spin, self._push = np.zeros((count, 3)), np.zeros((count, 3))  # world frame

    def vary(self, variation: Variation, random: np.random.Generator) -> None:
        character, count = self._character, self._count
        bodies = character.model.nbody
        build = Build.draw(
            character, character.joints, bodies, count, self._timestep, variation, random
        )
        self._twins = twins = [copy(self._twin) for _ in range(count)]  # each robot's own model
        fields: dict[str, Array] = {}
        build.apply(
            lambda name: fields.setdefault(name, np.array([getattr(twin, name) for twin in twins]))
        )
        for name, rows in fields.items():
            for twin, row in zip(twins, rows, strict=True):
                getattr(twin, name)[:] = row
        self._armature = build.armature
        self.surroundings = Surroundings.bare(build.gravity, build.friction, build.softness)

    def surround(self, ids: Array, surroundings: Surroundings) -> None:
        self.surroundings[ids] = surroundings

    @property
    def armature(self) -> Array:
        return self._armature.copy()

    def set_armature(self, joints: slice, inertia: Array) -> None:
        self._armature[:, joints] = inertia

    def place(self, ids: Array, pose: Pose, velocity: Array | None) -> None:
        if len(ids) != self._count or velocity is not None:
            raise ValueError("Gazebo's robots are placed all at once, and at rest")
        self.close()
        self._torso[:], self._position[:] = pose.position, pose.joints
        self._motion[:] = self._velocity[:] = self._spin[:] = self._push[:] = 0
        attitude = np.broadcast_to(pose.attitude, self._torso.shape)
        self._motion[:, :4] = to_quaternion(from_euler(attitude))
        self._soles[:] = np.nan  # until Gazebo has placed them
        discs, pose = self.armature, Pose(self._torso, attitude, self._position)
        self._rotors = Rotors(discs, self._carries, self._timestep)
        around = self.surroundings
        for twin, load, offset in zip(self._twins, around.load, around.load_offset, strict=True):
            twin.body(LOAD).mass, twin.body(LOAD).ipos = load, offset
            mujoco.mj_setConst(twin, self._data)
        # A contact takes the lesser friction. In a scene all floors are alike, and its blocks
        # may grip better than they do.
        grip = np.maximum(around.friction, max((each.friction for each in self._scene), default=0))
        robots = [
            own_model(self._character, self._model, *own)
            for own in zip(self._twins, grip, discs, strict=True)
        ]
        world = write_world(robots, self._timestep, pose, around, self._scene)
        layout = {
            "links": [ROOT, *(link_of(self._model, sole).get("name") for sole in SOLES)],
            "joints": self._character.joints.names,
            "robots": {robot_name(i): row.tolist() for i, row in enumerate(self._position)},
        }
        self.server = Server(self._gazebo, world, layout)

    def step(self, torque: Array) -> None:
        if self.server is None:
            raise ValueError("place the robots before the first step")
        count, joints = torque.shape
        axes, forces = np.empty((count, joints, 3)), np.zeros((count, 6 + joints))
        # Gazebo's gravity is the same for all robots, so the rest of a slope's is a force.
        accelerations = self._push / self._timestep + self.gravity - _DOWN
        self._push[:] = 0
        for robot, twin in enumerate(self._twins):
            axes[robot] = self._kinematics(robot).xaxis[self._ids]
            if accelerations[robot].any():
                forces[robot] = self._accelerating(twin, accelerations[robot])
            if self._character.file.costume:
                forces[robot, 6:] += self._costume(twin, self._velocity[robot])
        on_torso, on_joints = self._rotors.torques(self._armature, axes, self._velocity, self._spin)
        forces[:, 3:6] += on_torso
        forces[:, 6:] += torque + on_joints

        state = self.server.step(forces)
        self._spin[:], self._torso[:] = state[:, 3:6], state[:, 6:9] - self._origins
        self._motion[:, :4], self._motion[:, 4:7] = state[:, 9:13], state[:, :3]
        self._motion[:, 7:] = (self._spin[:, None] @ from_quaternion(state[:, 9:13]))[:, 0]
        self._soles[:] = state[:, 13:27].reshape(count, 2, 7)
        self._position[:], self._velocity[:] = state[:, 27:-joints], state[:, -joints:]

    def push(self, velocity: Array) -> None:
        self._push += velocity

    def close(self) -> None:
        if self.server:
            self.server.close()
        self.server = None

    @property
    def position(self) -> Array:
        return self._position.copy()

    @property
    def velocity(self) -> Array:
        return self._velocity.copy()

    @property
    def torso_position(self) -> Array:
        return self._torso.copy()

    @property
    def torso_motion(self) -> Array:
        return self._motion.copy()

    @property
    def feet_down(self) -> Array:
        return self.corner_heights.min(-1) < TOUCHING

    @property
    def corners(self) -> Array:
        offsets = self._corners @ from_quaternion(self._soles[..., 3:]).swapaxes(-1, -2)
        return offsets + (self._soles[..., :3] - self._origins[:, None])[:, :, None]

    def _kinematics(self, robot: int) -> mujoco.MjData:
        """With the torso at the origin."""
        data = self._data
        data.qpos[:3], data.qpos[3:7] = 0, self._motion[robot, :4]
        data.qpos[self._addresses] = self._position[robot]
        mujoco.mj_kinematics(self._twins[robot], data)
        mujoco.mj_comPos(self._twins[robot], data)
        return data

    def _costume(self, model: mujoco.MjModel, speeds: Array) -> Array:
        """The costume's torques on the joints, in the pose of the last `_kinematics`."""
        self._data.qvel[self._dofs] = speeds
        mujoco.mj_tendon(model, self._data)
        mujoco.mj_fwdVelocity(model, self._data)
        return self._data.qfrc_passive[self._dofs]

    def _accelerating(self, model: mujoco.MjModel, acceleration: Array) -> Array:
        """The forces that accelerate every link alike, in the pose of the last `_kinematics`."""
        data, bodies = self._data, model.jnt_bodyid[self._ids]
        levers = data.subtree_com[bodies] - data.xanchor[self._ids]
        moments = np.cross(levers, acceleration) * model.body_subtreemass[bodies, None]
        force = model.body_subtreemass[TORSO] * acceleration
        on_joints = (moments * data.xaxis[self._ids]).sum(-1)
        return np.concatenate([force, np.cross(data.subtree_com[TORSO], force), on_joints])

    def _sole_corners(self, side: int) -> Array:
        """In the frame of the sole's link."""
        frame = self._model.findtext(f"frame[@name='{SOLES[side]}']/pose", "")
        pose = np.array(frame.split(), dtype=float)
        size = self._character.model.geom(self._character.sides[side].sole).size
        return pose[:3] + (size * BOTTOM_CORNERS * [1, 1, 0]) @ from_euler(pose[3:]).T
