"""Simulated robots as the rest of the stack sees real ones: targets in, measurements out."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.rotations import from_quaternion
from olaf_core.signals import Measurement, Pose, Targets, TorsoState
from olaf_hardware.gate import Gate
from olaf_sim import Simulator
from olaf_sim.actuators import build_actuators
from olaf_sim.delay import DelayLine, DriveDelay
from olaf_sim.drivetrain import drivetrain
from olaf_sim.engine import PhysicsEngine
from olaf_sim.gazebo.physics import GazeboPhysics
from olaf_sim.hazards import Hazards
from olaf_sim.imu import Imu
from olaf_sim.physics import Physics
from olaf_sim.scenes.schema import Scene
from olaf_sim.surroundings import Surroundings, gravity_on
from olaf_sim.variation import SMALL_DRIVE, Variation
from olaf_thermal.housing import Housing
from olaf_thermal.model import ThermalModel


class SimulatedRobot:
    """`count` robots, each with its own draw of `variation`. Call `reset` before the first step.

    Targets and measurements are of the actuators, which linkages set apart from some show joints.
    With `body_only` the show functions are welded and only the soles meet the floor.
    A `scene` takes the place of the floor that `variation` draws.
    """

    def __init__(
        self,
        character: Character,
        seed: int = 0,
        *,
        count: int = 1,
        timestep: float = 0.002,
        variation: Variation | None = None,
        body_only: bool = False,
        threads: int = 1,
        sim: Simulator = "mujoco",
        scene: Scene | None = None,
    ) -> None:
        self._substeps = round(TICK / timestep)
        if not np.isclose(self._substeps * timestep, TICK):
            raise ValueError(f"a timestep of {timestep} s does not divide the tick of {TICK} s")
        self.count, self.timestep = count, timestep
        self.joints = joints = character.body if body_only else character.joints
        self._variation = variation = variation or Variation()
        self._random = random = np.random.default_rng(seed)
        self.engine: PhysicsEngine
        blocks = scene.blocks() if scene else []
        if sim == "mujoco":
            # `physics` is for those who need more of MuJoCo than any engine offers.
            self.engine = self.physics = Physics(
                character, joints, count, timestep, threads, blocks
            )
        elif sim == "gazebo" and not body_only:
            self.engine = GazeboPhysics(character, count, timestep, blocks)
        else:
            raise ValueError(f"no simulator '{sim}'" + (" for the body alone" if body_only else ""))
        self.engine.vary(variation, random)
        self._start_height = scene.start_height(character) if scene else 0.0
        if scene:
            floor, load = scene.floor, scene.load
            gravity = gravity_on(*np.radians([floor.slope_deg, floor.uphill_deg]))
            self.surround(gravity=gravity, friction=floor.friction, softness=floor.softness)
            self.surround(load=load.mass, load_offset=load.at)
        self._character, self._usual = character, self.surroundings[:]
        self.hazards: Hazards | None = None  # may be changed between resets
        self.drivetrain = drivetrain(character, joints, self.engine)
        self.gate = Gate(self.drivetrain.actuators, count)
        self.actuators = build_actuators(joints.actuators, count, timestep, variation, random)
        # A large drive's noise would be all of a small one's torque, and so pass for heat.
        peaks = np.array([actuator.peak_torque for actuator in joints.actuators], np.float32)
        self._torque_noise = variation.torque_noise * np.minimum(peaks / SMALL_DRIVE, 1)
        self._imu = Imu(character, self.engine.gravity, timestep, variation, random)
        self._wire = DelayLine(count, len(joints), variation.target_delay[1] + timestep, timestep)
        self.delay = np.zeros(count)  # s, of the wire
        self._drive_delay = DriveDelay(joints, count, timestep)
        self.thermal = ThermalModel.of(joints.thermal)
        self.temperature = np.tile(self.thermal.ambient, (count, 1))  # °C, true
        housing = Housing.of(joints.thermal)
        self._housing = housing if housing.matters else None
        self.housing_temperature = self.temperature.copy()  # °C
        self.rms_torque = np.zeros((count, len(joints)))  # N·m, over the last tick

    @property
    def surroundings(self) -> Surroundings:
        """Each robot's floor, load and box, to be read. `surround` changes them."""
        return self.engine.surroundings

    def surround(self, ids: Array | None = None, **changes: ArrayLike) -> None:
        """Set fields of `Surroundings` exactly, for all robots or the sorted `ids`.

        Call `reset` afterwards. The values last until they are set again, or `hazards` are drawn.
        """
        ids = np.arange(self.count) if ids is None else ids
        values = {name: np.asarray(value) for name, value in changes.items()}
        self.engine.surround(ids, replace(self.surroundings[ids], **values))

    def reset(self, pose: Pose, ids: Array | None = None, velocity: Array | None = None) -> None:
        """Put robots (all, or the sorted `ids`) in a pose, with fresh drives and sensors.

        Joints that the pose leaves out go to their home. For `velocity`, see `PhysicsEngine.place`.
        Its height counts from the top of any box or rug that the scene has at the origin.
        With `hazards`, these robots get their usual floors back, and hazards are drawn on top.
        """
        ids = np.arange(self.count) if ids is None else ids
        angles = np.tile(self.joints.home, (len(ids), 1))
        angles[:, : pose.joints.shape[1]] = pose.joints
        if self.hazards:
            around, place = self._usual[ids], np.empty((len(ids), 3))
            place[:, :2], place[:, 2] = pose.position[:, :2], pose.attitude[:, 2]
            way = np.zeros((len(ids), 2)) if velocity is None else velocity[:, :2]
            self.hazards.add_to(around, self._character, place, way, self._random)
            self.engine.surround(ids, around)
        position = pose.position + np.array([0, 0, self._start_height])
        self.engine.place(ids, Pose(position, pose.attitude, angles), velocity)
        self.actuators.reset(ids)
        self._imu.reset(ids, self.engine.torso_motion[ids])
        encoder = self.drivetrain.read()[0][ids] + self.actuators.offset[ids]
        self.gate.reset(ids, encoder)
        self.delay[ids] = self._random.uniform(*self._variation.target_delay, len(ids))
        # The gate gives the set point for the end of a step; its middle is half a step earlier.
        self._wire.reset(ids, encoder, self.delay[ids] + self.timestep / 2)
        self._drive_delay.forget(ids)
        self.temperature[ids] = self.housing_temperature[ids] = self.thermal.ambient
        self.rms_torque[ids] = 0

    def step(self, targets: Targets, watch: Callable[[], None] | None = None) -> None:
        """Advance one tick, calling `watch` after every physics step."""
        gate, drive, actuators = self.gate, self.drivetrain, self.actuators
        gate.accept(targets)
        squared = np.zeros_like(self.rms_torque)
        for _ in range(self._substeps):
            position, velocity = drive.read()
            encoder = actuators.encoder(position)
            self._wire.write(gate.advance(self.timestep))
            sent = gate.limit(self._drive_delay(self._wire.read()), encoder, velocity)
            drive.step(actuators.drive(sent.position - encoder, velocity, sent.kp, sent.kd))
            squared += np.square(actuators.motor_torque)
            self._imu.record(self.engine.torso_motion)
            if watch:
                watch()
        self._imu.sample()
        self.rms_torque = np.sqrt(squared / self._substeps)
        self._heat()

    def _heat(self) -> None:
        model = self.thermal
        if housing := self._housing:
            before = self.housing_temperature
            self.housing_temperature = housing.advance(model, before, self.temperature, TICK)
            model = housing.around(model, before, self.drivetrain.read()[1])
        self.temperature = model.advance(self.temperature, self.rms_torque, TICK)

    def measure(self) -> Measurement:
        variation, imu = self._variation, self._imu
        noise = self._random.standard_normal((3, *self.rms_torque.shape), dtype=np.float32)
        position, velocity = self.drivetrain.read()
        return Measurement(
            position=self.actuators.encoder(position) + variation.position_noise * noise[0],
            velocity=velocity + variation.velocity_noise * noise[1],
            torque=self.actuators.torque + self._torque_noise * noise[2],
            temperature=np.round(self.temperature),  # drives report whole degrees
            orientation=imu.orientation.copy(),
            gyro=imu.gyro.copy(),
            acceleration=imu.acceleration.copy(),
        )

    @property
    def position(self) -> Array:
        """The true joint angles."""
        return self.engine.position

    def torso(self) -> TorsoState:
        """The true state, which no controller may read."""
        motion = self.engine.torso_motion
        rotation = from_quaternion(motion[:, :4])
        return TorsoState(self.engine.torso_position, rotation, motion[:, 4:7], motion[:, 7:])

    def push(self, velocity: Array) -> None:
        """Add a velocity, in the world frame, to the torso and all that hangs on it."""
        self.engine.push(velocity)
