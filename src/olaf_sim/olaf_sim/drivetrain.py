"""What lies between the actuators and the joints: the exact linkages, and the jaw's fabric."""

from dataclasses import replace

import numpy as np

from olaf_core import Array
from olaf_core.character import Character, JointGroup
from olaf_core.signals import Measurement
from olaf_show.mechanisms import Mechanisms, load_mechanisms
from olaf_show.transmission import Transmission
from olaf_sim.engine import PhysicsEngine
from olaf_sim.fabric import FabricSpring

# rad that a joint moves along the tangent before its linkage is solved again. That strays by about
# 1e-4 rad, less than an encoder's noise; solving at every physics step doubles the cost of a tick.
SOLVE_EVERY = 0.015


class DirectDrive:
    """Every joint sits on its actuator's shaft."""

    def __init__(self, joints: JointGroup, physics: PhysicsEngine) -> None:
        self.actuators = joints  # with the ranges that the gate enforces
        self._physics = physics

    def read(self) -> tuple[Array, Array]:
        """The actuators' true angles and speeds."""
        return self._physics.position, self._physics.velocity

    def step(self, torque: Array) -> None:
        """One physics step under the actuators' torques, from the state of the last `read`."""
        self._physics.step(torque)

    def at_joints(self, measured: Measurement) -> Measurement:
        """What the actuators' readings say of the joints."""
        return measured


class LinkedDrive(DirectDrive):
    """The engine keeps the joints' angles, and the linkages, being rigid, fix the actuators'.

    Speeds pass through the linkages' Jacobian, and torques back through its transpose.
    """

    def __init__(
        self, character: Character, mechanisms: Mechanisms, physics: PhysicsEngine
    ) -> None:
        self._transmission = Transmission(mechanisms)
        super().__init__(self._transmission.actuator_side(character.joints), physics)
        self._show = show = slice(len(character.body), None)
        linked = {*mechanisms.leads, *mechanisms.leads.values()}
        self._linked = np.array(sorted(linked), dtype=int) + show.start
        self._rotors = physics.armature[:, None, show]
        self._jacobian = np.tile(np.eye(len(character.joints)), (len(self._rotors), 1, 1))
        self._solve(physics.position)
        jaw = mechanisms.file.jaw
        self._fabric = FabricSpring(jaw, character.joints) if jaw and jaw.fabric else None

    def read(self) -> tuple[Array, Array]:
        self._joints, velocity = super().read()
        moved = self._joints.take(self._linked, axis=1) - self._solved_at
        if np.abs(moved).max(initial=0) > SOLVE_EVERY:
            self._solve(self._joints)
        return self._intercept + self._geared(self._joints), self._geared(velocity)

    def step(self, torque: Array) -> None:
        torque = self._passed_back(torque)
        if fabric := self._fabric:
            torque[:, fabric.joint] += fabric.torque(self._joints[:, fabric.joint])
        super().step(torque)

    def at_joints(self, measured: Measurement) -> Measurement:
        position = measured.position.copy()
        position[:, self._show] = self._transmission.to_joints(position[:, self._show])
        velocity = np.linalg.solve(self._jacobian, measured.velocity[..., None])[..., 0]
        torque = self._passed_back(measured.torque)
        return replace(measured, position=position, velocity=velocity, torque=torque)

    def _solve(self, joints: Array) -> None:
        show, actuators = self._show, joints.copy()
        actuators[:, show], jacobian = self._transmission.to_actuators(joints[:, show])
        self._jacobian[:, show, show] = jacobian
        self._intercept = actuators - self._geared(joints)
        self._solved_at = joints[:, self._linked]
        # The rotors, as the joints feel them. An armature cannot couple a swing with its pitch.
        self._physics.set_armature(show, (self._rotors @ np.square(jacobian))[:, 0])

    def _geared(self, motion: Array) -> Array:
        return (self._jacobian @ motion[..., None])[..., 0]

    def _passed_back(self, torque: Array) -> Array:
        return (torque[:, None] @ self._jacobian)[:, 0]


def drivetrain(character: Character, joints: JointGroup, physics: PhysicsEngine) -> DirectDrive:
    """For `joints`, which are all of the character's or only its body's."""
    if len(joints) > len(character.body):
        mechanisms = load_mechanisms(character)
        if mechanisms.leads or mechanisms.jaw is not None:
            return LinkedDrive(character, mechanisms, physics)
    return DirectDrive(joints, physics)
