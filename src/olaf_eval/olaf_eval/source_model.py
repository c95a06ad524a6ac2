"""The policies on the MuJoCo scene that a character was imported from, rather than on its copy."""

from pathlib import Path

import mujoco
import numpy as np

from olaf_core import GRAVITY, TICK, Array
from olaf_core.character import Character
from olaf_core.signals import Command, Measurement
from olaf_hardware.gate import Gate
from olaf_policy.controller import Controller


class SourceScene:
    """A scene with a floor and a position actuator on each joint, from its first keyframe."""

    def __init__(self, path: Path) -> None:
        self.model = mujoco.MjModel.from_xml_path(str(path))
        self.data = mujoco.MjData(self.model)
        self.substeps = round(TICK / self.model.opt.timestep)
        self.reset()

    def reset(self) -> None:
        mujoco.mj_resetDataKeyframe(self.model, self.data, 0)
        mujoco.mj_forward(self.model, self.data)

    def motion(self, site: str) -> tuple[Array, Array, Array]:
        """A site's rotation, and its angular and linear velocity in the world."""
        twist, found = np.zeros(6), self.data.site(site)
        mujoco.mj_objectVelocity(
            self.model, self.data, mujoco.mjtObj.mjOBJ_SITE, found.id, twist, 0
        )
        return found.xmat.reshape(3, 3).copy(), twist[:3], twist[3:]


class Pilot:
    """Runs the policies on a scene through the gate, with the scene's own gains and no noise."""

    def __init__(
        self, scene: SourceScene, character: Character, policies: Path | None = None
    ) -> None:
        self._scene, self._character = scene, character
        self._controller = Controller(character, policies)
        joints = [scene.model.joint(name) for name in character.body.names]
        driven = scene.model.actuator_trnid[:, 0].tolist()
        self._actuators = [driven.index(joint.id) for joint in joints]
        self._angles = [joint.qposadr[0] for joint in joints]
        self._dofs = [joint.dofadr[0] for joint in joints]
        self._gate = Gate(character.body)
        self.reset()

    def reset(self) -> None:
        self._scene.reset()
        self._controller.reset()
        self._gate.reset(np.arange(1), self._scene.data.qpos[self._angles])
        self._velocity = np.zeros(3)

    def step(self, command: Command) -> None:
        """One tick."""
        model, data = self._scene.model, self._scene.data
        self._gate.accept(self._controller.step(self._measure(), command))
        for _ in range(self._scene.substeps):
            data.ctrl[self._actuators] = self._gate.advance(model.opt.timestep)[0]
            mujoco.mj_step(model, data)

    def _measure(self) -> Measurement:
        data, character = self._scene.data, self._character
        rotation, spin, velocity = self._scene.motion(character.file.imu)
        force = (velocity - self._velocity) / TICK + [0, 0, GRAVITY]
        self._velocity = velocity
        # A servo's damping is the joint's there, and the drive's here.
        torque = data.qfrc_actuator + data.qfrc_passive
        return Measurement(
            position=data.qpos[None, self._angles],
            velocity=data.qvel[None, self._dofs],
            torque=torque[None, self._dofs],
            temperature=np.array([[thermal.ambient for thermal in character.body.thermal]]),
            orientation=rotation[None],
            gyro=(spin @ rotation)[None],
            acceleration=(force @ rotation)[None],
        )
