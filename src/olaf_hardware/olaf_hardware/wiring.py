"""`wiring.yaml`: which actuator answers on which port, the IMU and the battery."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import (
    Field,
    NonNegativeInt,
    PositiveFloat,
    field_validator,
    model_serializer,
    model_validator,
)

from olaf_core import Array, rotations
from olaf_core.character import Character
from olaf_core.documents import Document, Section, read_document
from olaf_core.errors import OlafError, unknown_name
from olaf_description.catalogue import catalogue
from olaf_hardware.protocol import Protocol, load_protocol

WIRING_FILE = "wiring.yaml"
MIN_SHOW_RATE = 25.0  # Hz; slower eyes and arms only look worse, so little is asked of their bus

Name = Annotated[str, Field(min_length=1)]
Baud = Annotated[int, Field(gt=0, le=20_000_000)]
Rate = Annotated[float, Field(ge=20, le=10_000)]  # Hz; slower, its readings would always be late


class ActuatorEntry(Section):
    id: NonNegativeInt
    model: str | None = None  # by default the protocol's first
    direction: Literal[1, -1] | None = None  # by default as `olaf calibrate` found it


class BusEntry(Section):
    port: Name
    protocol: str
    baud: Baud | None = None
    rate: Rate | None = None
    min_rate: Rate | None = None
    actuators: Annotated[dict[str, ActuatorEntry], Field(min_length=1)]  # by joint


class ImuWiring(Section):
    port: Name | None = None  # of a WitMotion sensor
    baud: Baud = 115200
    topic: Name | None = None  # of any other, as `sensor_msgs/Imu`
    # Roll, pitch and yaw of the sensor's axes in the character's IMU frame, rad.
    rotation: tuple[float, float, float] = (0.0, 0.0, 0.0)

    @field_validator("rotation")
    @classmethod
    def _in_radians(cls, angles: tuple[float, ...]) -> tuple[float, ...]:
        if max(map(abs, angles)) > 2 * math.pi + 0.02:
            meant = [round(math.radians(angle), 4) for angle in angles]
            raise ValueError(f"is in radians; if these are degrees, write {meant}")
        return angles

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.port is None) == (self.topic is None):
            raise ValueError("give either port or topic")
        return self


class BatteryWiring(Section):
    source: Literal["servos", "topic"] = "servos"  # `topic` is another node's `battery_state`
    low: PositiveFloat  # V
    critical: PositiveFloat  # V

    @model_validator(mode="after")
    def _critical_below_low(self) -> Self:
        if self.critical >= self.low:
            raise ValueError("critical must be below low")
        return self


class WiringFile(Document):
    buses: Annotated[dict[str, BusEntry], Field(min_length=1)]
    imu: ImuWiring
    battery: BatteryWiring | None = None  # not watched, if the key is left out

    @field_validator("battery", mode="before")
    @classmethod
    def _not_empty(cls, battery: Any) -> Any:
        if battery is None:
            raise ValueError("is empty; give low and critical, or delete the key to watch none")
        return battery

    @model_serializer(mode="wrap")
    def _without_empty_keys(self, dump: Any) -> dict[str, Any]:
        return {key: value for key, value in dump(self).items() if value is not None}


class OwnFigures(NamedTuple):
    """What an actuator brings with it, whatever the character says. All are at its joint."""

    voltage: float | None  # V, rated
    damping: float | None  # N·m·s/rad that it always has, if any
    armature: float  # kg·m², given with `damping`
    top_speed: float  # rad/s beyond which it does not follow a set point


@dataclass(frozen=True)
class WiredActuator:
    joint: str
    id: int
    model: str
    direction: Literal[1, -1] | None
    body: bool  # of a leg or the neck, and not a show function
    ratio: float  # turns of its shaft for one of the joint
    own: OwnFigures


@dataclass(frozen=True)
class WiredBus:
    """A bus with its protocol's defaults filled in."""

    name: str
    port: str
    protocol: Protocol
    baud: int
    rate: float  # Hz
    min_rate: float  # Hz, below which it may not be armed
    actuators: tuple[WiredActuator, ...]
    carries_body: bool


@dataclass(frozen=True)
class Wiring:
    path: Path
    file: WiringFile
    buses: dict[str, WiredBus]
    imu: ImuWiring
    battery: BatteryWiring | None
    imu_frame: Array  # rotation matrix of the character's IMU frame in the torso's

    @property
    def mounting(self) -> Array:
        """The rotation matrix of the sensor's axes in the torso's frame."""
        return self.imu_frame @ rotations.from_euler(np.array(self.imu.rotation))

    def bus(self, name: str) -> WiredBus:
        if name not in self.buses:
            raise OlafError(f"{self.path}: {unknown_name('bus', name, self.buses)}")
        return self.buses[name]

    def bus_of(self, joint: str) -> WiredBus:
        found = {each.joint: bus for bus in self.buses.values() for each in bus.actuators}
        if joint not in found:
            raise OlafError(f"{self.path}: {unknown_name('joint', joint, found)}")
        return found[joint]

    def drivers(self) -> dict[str, tuple[str, ...]]:
        """The buses of each driver node. The body's also drives show functions on its buses."""
        body = tuple(name for name, bus in self.buses.items() if bus.carries_body)
        show = tuple(name for name in self.buses if name not in body)
        return {"body_driver": body, "show_driver": show} if show else {"body_driver": body}


def load_wiring(character: Character, path: Path | str | None = None) -> Wiring:
    """Every body joint must be wired. A show function that is left out is not driven."""
    if not (path or (character.folder / WIRING_FILE).exists()):
        raise OlafError(
            f"{character.folder / WIRING_FILE}: no such file; write one with "
            f"`olaf wire --character {character.folder} --protocol NAME`"
        )
    path = Path(path) if path else character.folder / WIRING_FILE
    file = read_document(path, WiringFile)
    buses = {}
    try:
        _check_places(file, character)
        for name, entry in file.buses.items():
            buses[name] = _wire(name, entry, character)
    except ValueError as error:
        raise OlafError(f"{path}: {error}") from None
    imu_frame = character.zero_pose().site(character.file.imu).xmat.reshape(3, 3).copy()
    return Wiring(path, file, buses, file.imu, file.battery, imu_frame)


def _check_places(file: WiringFile, character: Character) -> None:
    joints: dict[str, str] = {}
    ports = {Path(file.imu.port).resolve(): "the IMU"} if file.imu.port else {}
    for name, bus in file.buses.items():
        if "," in name:
            raise ValueError(f"buses.{name}: a name cannot hold a comma")
        if (user := ports.setdefault(Path(bus.port).resolve(), name)) != name:
            raise ValueError(f"buses.{name}.port: {bus.port} is also the port of {user}")
        for joint in bus.actuators:
            if joint not in character.joints.names:
                problem = unknown_name("joint", joint, character.joints.names)
                raise ValueError(f"buses.{name}.actuators: {problem}")
            if joints.setdefault(joint, name) != name:
                raise ValueError(f"buses.{name}.actuators: {joint} is also on {joints[joint]}")
    if missing := [joint for joint in character.body.names if joint not in joints]:
        raise ValueError(f"buses: no actuator for {', '.join(missing)}")


def _own_figures(protocol: Protocol, model: str, ratio: float) -> OwnFigures:
    """A protocol's figures are those of its first model, and the catalogue has the others'."""
    own = OwnFigures(protocol.voltage, protocol.own_damping, protocol.armature, protocol.top_speed)
    if model != protocol.models[0] and (servo := catalogue().get(model)):
        own = own._replace(voltage=servo.voltage)
        if servo.own_damping:
            motor = servo.actuator
            own = OwnFigures(servo.voltage, servo.own_damping, motor.armature, motor.top_speed)
    damping = own.damping and own.damping * ratio**2
    return OwnFigures(own.voltage, damping, own.armature * ratio**2, own.top_speed / ratio)


def _wire(name: str, entry: BusEntry, character: Character) -> WiredBus:
    try:
        protocol = load_protocol(entry.protocol)
    except OlafError as error:
        raise ValueError(f"buses.{name}.protocol: {error}") from None
    ids, models = protocol.ids, {model.lower(): model for model in protocol.models}
    actuators: dict[int, WiredActuator] = {}
    for joint, each in entry.actuators.items():
        place = f"buses.{name}.actuators.{joint}"
        if each.id not in ids:
            raise ValueError(f"{place}.id: {each.id} is not from {ids[0]} to {ids[-1]}")
        if each.id in actuators:
            raise ValueError(f"{place}.id: {each.id} is also the id of {actuators[each.id].joint}")
        model = models.get((each.model or protocol.models[0]).lower())
        if model is None:
            raise ValueError(f"{place}.model: {unknown_name('model', each.model, protocol.models)}")
        ratio, of_body = character.file.joints[joint].ratio, joint in character.body.names
        own = _own_figures(protocol, model, ratio)
        actuators[each.id] = WiredActuator(
            joint, each.id, model, each.direction, of_body, ratio, own
        )
    body = any(each.body for each in actuators.values())
    rate = entry.rate or protocol.rate
    min_rate = entry.min_rate or (rate / 2 if body else min(rate / 2, MIN_SHOW_RATE))
    if min_rate >= rate:
        raise ValueError(f"buses.{name}.min_rate: must be below the rate of {rate:g} Hz")
    baud = entry.baud or protocol.baud
    return WiredBus(name, entry.port, protocol, baud, rate, min_rate, (*actuators.values(),), body)
