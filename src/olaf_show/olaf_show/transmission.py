"""The exact relation between the show functions' joints and their actuators."""

import copy

import numpy as np

from olaf_core import Array
from olaf_core.character import JointGroup
from olaf_show.loop import Loop
from olaf_show.mechanisms import Mechanisms


class Transmission:
    """Angles are [robots, show functions]."""

    def __init__(self, mechanisms: Mechanisms) -> None:
        self._mechanisms = mechanisms
        self._loop = Loop.stack([linkage.loop for linkage in mechanisms.linkages])
        self._driven = np.array([linkage.joint for linkage in mechanisms.linkages], dtype=int)
        self._leads = np.array([linkage.lead for linkage in mechanisms.linkages], dtype=int)

    def to_joints(self, actuators: Array) -> Array:
        joints = actuators.copy()
        lead, motor = actuators[:, self._leads], actuators[:, self._driven]
        joints[:, self._driven] = self._loop.joint(lead, motor)
        for at, table in self._mechanisms.tables.items():
            joints[:, at] = table.joint(actuators[:, at])
        return joints

    def to_actuators(self, joints: Array) -> tuple[Array, Array]:
        """Their angles, and the Jacobian [robots, actuator, joint]."""
        driven, leads = self._driven, self._leads
        lead, joint = joints[:, leads], joints[:, driven]
        actuators = joints.copy()
        actuators[:, driven] = motor = self._loop.motor(lead, joint)
        by_lead, by_motor, by_joint = self._loop.slopes(lead, motor, joint)
        jacobian = np.eye(joints.shape[1])[None].repeat(len(joints), axis=0)
        jacobian[:, driven, leads] = -by_lead / by_motor  # for a four-bar, the next line's place
        jacobian[:, driven, driven] = -by_joint / by_motor
        for at, table in self._mechanisms.tables.items():
            actuators[:, at] = table.actuator(joints[:, at])
            jacobian[:, at, at] = table.slope(joints[:, at])
        return actuators, jacobian

    def actuator_side(self, joints: JointGroup) -> JointGroup:
        """`joints` with the ranges and homes of their actuators, as a driver's gate needs them."""
        side = copy.copy(joints)
        side.lower, side.upper, side.home = (a.copy() for a in (side.lower, side.upper, side.home))
        for linkage in self._mechanisms.linkages:
            at = joints.names.index(linkage.name)
            lead = at - linkage.joint + linkage.lead
            reach = linkage.loop.motor(*linkage.grid(41))
            side.lower[at], side.upper[at] = reach.min(), reach.max()
            side.home[at] = linkage.loop.motor(joints.home[lead], joints.home[at])
        for name, table in zip(
            self._mechanisms.file.tables, self._mechanisms.tables.values(), strict=True
        ):
            at = joints.names.index(name)
            reach = table.actuator(np.array([joints.lower[at], joints.upper[at]]))
            side.lower[at], side.upper[at] = reach.min(), reach.max()
            side.home[at] = table.actuator(joints.home[at])
        if jaw := self._mechanisms.file.jaw:
            # Its feedforward travels as a target beyond the angle that is meant.
            at = joints.names.index(jaw.joint)
            side.lower[at] -= joints.max_torque[at] / joints.kp[at]
            side.upper[at] += joints.max_torque[at] / joints.kp[at]
        return side
