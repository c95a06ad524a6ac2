"""The simulated robot, moved by emulated drives. The gate is in the drivers, not here."""

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_core.signals import Pose
from olaf_hardware.emulation.bench import Bench, Mount
from olaf_hardware.emulation.device import Shaft
from olaf_hardware.reference import needs_stand
from olaf_sim.actuators.geared import Geared
from olaf_sim.emulation.hand import Hand
from olaf_sim.emulation.stand import SupportStand
from olaf_sim.imu import Imu
from olaf_sim.robot import SimulatedRobot

TIMESTEP = 0.004  # s, as in `olaf sim`

_STILL = 0.02  # m/s and rad/s; slower than this and with no power, the physics is left alone
_STUCK_AFTER = 0.3  # s
_LONGEST_SETTLING = 5.0  # s


class ShaftDrivenRobot(SimulatedRobot):
    """He starts seated in the bench's reference pose, and settles there with no power.

    One who cannot sit on the floor has a stand. An actuator that is not wired only damps.
    """

    actuators: Geared

    def __init__(self, character: Character, bench: Bench, seed: int = 0) -> None:
        super().__init__(character, seed, timestep=TIMESTEP)
        if type(self.actuators) is not Geared:
            raise OlafError(
                f"the emulated drives are geared servos, and {character.name} has actuators of"
                " another kind; use `olaf sim`"
            )
        names = self.joints.names
        self._shafts = [
            bench.shafts.get(name) or Shaft(kd=kd)
            for name, kd in zip(names, self.joints.kd, strict=True)
        ]
        mounts = [bench.mounts.get(name, Mount(0.0, 1)) for name in names]
        self._zero, self._gearing = np.array(mounts).T
        variation = self._variation
        noise = (variation.position_noise, variation.velocity_noise, self._torque_noise)
        self._noise = np.array(np.broadcast_arrays(*noise))
        self._hand: Hand | None = None
        self._push_left, self._push_steps = np.zeros(3), 0  # m/s still to add, in so many steps
        self._squared, self._steps = np.zeros_like(self.rms_torque), 0
        self._quiet = 0.0  # s without power or motion

        seated = np.array([[bench.position(name) for name in character.body.names]])
        pose = Pose(np.zeros((1, 3)), np.zeros((1, 3)), seated)
        self.reset(pose)
        pose.position[0, 2] = -self.physics.corner_heights.min()
        self.reset(pose)
        self._fit_rotors(bench)
        self.stand = (
            SupportStand(self.physics, pose.position[0, 2]) if needs_stand(character) else None
        )
        self._on_stand = bool(self.stand)
        self._write_shafts()
        for _ in range(round(_LONGEST_SETTLING / TIMESTEP)):
            self.move()
            if self._quiet >= _STUCK_AFTER:
                break

    @property
    def imu(self) -> Imu:
        return self._imu

    def move(self) -> None:
        """One physics step under the shafts' control laws."""
        laws = [(s.target, s.kp, s.kd, s.feedforward, s.max_torque) for s in self._shafts]
        target, kp, kd, feedforward, limit = np.array(laws).T
        target = self._drive_delay(target[None])[0]
        self._drive_delay.forget(kp[None] == 0)  # the target of a limp drive means nothing
        if self._push_steps:
            share = self._push_left / self._push_steps
            super().push(share)
            self._push_left, self._push_steps = self._push_left - share, self._push_steps - 1
            self._quiet = 0.0
        if self._hand or kp.any() or feedforward.any():
            self._quiet = 0.0
        if self._quiet < _STUCK_AFTER:
            self._carry()
            damping = self.actuators.damping_share * kd
            asked = kp * (target - self._angle) - damping * self._speed + feedforward
            asked = self._gearing * np.minimum(np.maximum(asked, -limit), limit)
            torque = self.actuators.deliver(asked[None], self._velocity)
            if not kp.all():
                torque += self.actuators.stick(self._position, self._velocity) * (kp == 0)
            self.drivetrain.step(torque)
            self._watch_for_rest()
        self._write_shafts()
        self._imu.record(self.physics.torso_motion)
        self._imu.sample(TIMESTEP)
        self._warm()

    def push(self, velocity: Array) -> None:
        """Spread over a tick, since the IMU's driver would take one step's jolt for an outlier."""
        self._push_left, self._push_steps = self._push_left + velocity, round(TICK / TIMESTEP)

    def lift(self, height: float) -> None:
        """Pick him up by so many metres; zero puts him down where he was, and lets go."""
        if self._hand:
            self._hand.lift = height
        elif height:
            self._hand = Hand(self.physics, self.torso(), height)

    def offer_stand(self, offered: bool) -> None:
        """The operator takes it away, or slides it under him if there is room."""
        if self.stand and offered != self._on_stand:
            self._on_stand = offered and self.torso().position[0, 2] >= self.stand.top
            self.physics.load_torso(np.zeros(6))

    def _fit_rotors(self, bench: Bench) -> None:
        """A model with far too light a rotor would blow up under an actuator's own damping."""
        buses = bench.wiring.buses.values()
        known = {each.joint: each.own.armature for bus in buses for each in bus.actuators}
        rotors = np.array([known.get(name, 0.0) for name in self.joints.names])
        modelled = self.physics.armature
        self.physics.set_armature(slice(None), np.where(modelled < rotors / 2, rotors, modelled))

    def _carry(self) -> None:
        if self._hand and self._hand.done:
            self._hand = None
            self.physics.load_torso(np.zeros(6))
        if self._hand:
            self.physics.load_torso(self._hand.wrench(self.torso()))
        elif self.stand and self._on_stand:
            self.physics.load_torso(self.stand.wrench(self.torso()))

    def _watch_for_rest(self) -> None:
        still = np.abs(self.physics.qvel).max() < _STILL
        self._quiet = self._quiet + TIMESTEP if still else 0.0
        if self._quiet >= _STUCK_AFTER:
            self.physics.qvel[:] = self.actuators.torque[:] = 0

    def _write_shafts(self) -> None:
        self._position, self._velocity = self.drivetrain.read()
        gearing = self._gearing
        self._angle = self._zero + gearing * self.actuators.encoder(self._position)[0]
        self._speed = gearing * self._velocity[0]
        sensed = np.array([self._angle, self._speed, self.actuators.torque[0] / gearing])
        sensed += self._noise * self._random.standard_normal(sensed.shape)
        for shaft, state in zip(self._shafts, sensed.T.tolist(), strict=True):
            shaft.position, shaft.velocity, shaft.torque = state

    def _warm(self) -> None:
        self._squared += np.square(self.actuators.torque)
        self._steps += 1
        if self._steps == round(TICK / TIMESTEP):
            self.rms_torque = np.sqrt(self._squared / self._steps)
            self._squared[:], self._steps = 0, 0
            self._heat()
            for shaft, temperature in zip(self._shafts, self.temperature[0].tolist(), strict=True):
                shaft.temperature = temperature
