"""Neck temperatures in training. Episodes are too short to get hot, so temperatures are drawn."""

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.signals import Command
from olaf_motion.kinematics import Kinematics
from olaf_policy.observation import TEMPERATURE_WINDOW
from olaf_sim.robot import SimulatedRobot
from olaf_thermal.model import ThermalModel

_REDRAW_TIME = 3.0  # s, on average
_HOT = (-11.0, 3.0)  # °C around the limit
_HOT_SHARE = 0.5
_RESERVE = 1.0  # °C kept below the limit, since readings are whole degrees


class Heat:
    def __init__(
        self, character: Character, robot: SimulatedRobot, random: np.random.Generator
    ) -> None:
        self._robot, self._random = robot, random
        self._neck = slice(len(character.legs), None)
        self._model = ThermalModel.of(character.neck.thermal)
        self._limit = np.array([thermal.hold_below for thermal in character.neck.thermal])
        self._dofs = [robot.physics.model.joint(name).dofadr[0] for name in character.neck.names]
        self._weight_torque = robot.physics.batch.bind("qfrc_bias")
        self._costume_torque = robot.physics.batch.bind("qfrc_passive")
        # Of all single neck commands, the one that lowers the head the most.
        ends = np.vstack([np.zeros(len(character.neck)), *map(np.diag, character.commands.neck.T)])
        joints = np.hstack([np.tile(character.legs.home, (len(ends), 1)), ends])
        self._lowest = ends[Kinematics(character).centre_of_mass(joints)[:, 2].argmin()]
        # The paper's γ: the largest that zero torque still satisfies at the top of the window.
        over = TEMPERATURE_WINDOW[1]
        self.gain: Array = -self._model.rate(self._limit + over, np.zeros(1)) / over

    def draw(self, ids: Array) -> None:
        shape = (len(ids), len(self._limit))
        hot = self._random.random((len(ids), 1)) < _HOT_SHARE
        above = self._random.uniform(_HOT[0], _HOT[1], shape)
        self._robot.temperature[ids, self._neck] = np.where(
            hot, self._limit + above, self._model.ambient
        )

    def redraw(self) -> Array:
        """Once a tick. Returns the robots that have new temperatures."""
        ids = np.flatnonzero(self._random.random(self._robot.count) < TICK / _REDRAW_TIME)
        self.draw(ids)
        return ids

    def strain(self, command: Command, ids: Array, share: float) -> None:
        """Tell a share of the hot robots to hang their heads, since other poses teach nothing."""
        hot = self._robot.temperature[ids, self._neck] > self._limit + _HOT[0]
        ids = ids[hot.any(1) & (self._random.random(len(ids)) < share)]
        for joint in np.flatnonzero(self._lowest):
            command.neck[ids, joint] = self._lowest[joint] * self._random.uniform(0.65, 1, len(ids))

    @property
    def margin(self) -> Array:
        """°C left before the limit."""
        return self._limit - _RESERVE - self._robot.temperature[:, self._neck]

    @property
    def rate(self) -> Array:
        """°C/s over the last tick."""
        robot = self._robot
        return self._model.rate(robot.temperature[:, self._neck], robot.rms_torque[:, self._neck])

    @property
    def holding_rate(self) -> Array:
        """°C/s if the neck did no more than hold the head where it is."""
        temperature = self._robot.temperature[:, self._neck]
        holding = self._weight_torque[:, self._dofs] - self._costume_torque[:, self._dofs]
        return self._model.rate(temperature, holding)
