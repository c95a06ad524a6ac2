"""What a kind of actuator must offer the driver. Entry points in `olaf.protocols` name these.

Angles, speeds and torques are of the output shaft, in the actuator's own direction and from its
own zero. Directions, calibration, limits and watchdogs are the driver's job.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from types import MappingProxyType
from typing import Any, NamedTuple

from olaf_hardware.bus_messages import BusSpec
from olaf_hardware.can.ports import open_can_port
from olaf_hardware.clock import Clock
from olaf_hardware.emulation.device import EmulatedBus, Shaft
from olaf_hardware.plugins import load_plugin
from olaf_hardware.port import Port

ENTRY_POINTS = "olaf.protocols"


@dataclass(frozen=True)
class Motor:
    """One actuator on a bus, as the wiring file and the calibration describe it."""

    id: int
    model: str  # one of the protocol's `models`
    max_torque: float  # N·m, for drives that can enforce a limit themselves
    damping: float  # N·m·s/rad while it is not powered
    rest_angle: float | None = None  # rad that it read when it was calibrated, if it has been
    encoder_settings: int | None = None  # its entry in `Bus.encoder_settings` then, if known

    def calibration_problem(self, encoder_settings: int) -> str:
        """Why its calibration does not hold with these stored settings, or an empty text."""
        if self.encoder_settings in (None, encoder_settings):
            return ""
        return "has another stored offset or direction than at its calibration; calibrate it again"


class SetPoint(NamedTuple):
    """Asks a drive for the torque kp × (position − its angle) − kd × its velocity."""

    position: float  # rad
    kp: float  # N·m/rad
    kd: float  # N·m·s/rad


class Reading(NamedTuple):
    """One reply of a drive, in SI units."""

    position: float  # rad
    velocity: float  # rad/s
    torque: float  # N·m
    temperature: float  # °C
    voltage: float  # V; NaN if the drive reports none
    error: str  # the drive's own complaint, in words; empty if it has none


class Bus(ABC):
    """A driver for the actuators on one open port. Lists follow the order of `motors`.

    The stack calls `stop_frames` once, then `prepare`, and then `exchange` at the bus's rate.
    While no motor has torque it calls `prepare` again, after a reset or if a motor had a problem.
    """

    # True under `olaf doctor`: `prepare` must then store nothing, and no set point will come.
    read_only = False
    # By id, a number for the stored settings that move the encoder's zero or reverse it: 0 with
    # none. If the motors have such settings, `prepare` sets this, and `olaf calibrate` records it.
    encoder_settings: Mapping[int, int] = MappingProxyType({})

    def __init__(self, port: Port, motors: Sequence[Motor]) -> None:
        self.port, self.motors = port, motors

    @abstractmethod
    def prepare(self) -> list[str]:
        """Check and set up each motor, giving it no torque.

        Returns for each what is wrong with it, in words that follow its name ("does not answer"),
        or an empty text. A motor with a problem forbids arming.
        """

    @abstractmethod
    def exchange(self, set_points: Sequence[SetPoint | None]) -> list[Reading | None]:
        """One cycle: send each motor its set point, and return each one's state.

        A motor with no set point damps, or has its torque off. A motor with no valid reply reads
        None. Nothing that is not finite or that overflows a field may reach the wire.
        """

    @abstractmethod
    def stop_frames(self) -> list[bytes]:
        """Frames that leave every motor damping or off, in any state and with no reply needed."""

    def busy_time(self) -> float:
        """Seconds for which replies to one write may go on, if longer than one short reply.

        The stop frames are repeated after this time, in case they collided with a reply.
        """
        return 0.0


@dataclass(frozen=True)
class Protocol:
    """A kind of actuator: its constants, and how to drive, find and emulate it."""

    name: str
    ids: range  # that an actuator can have
    models: tuple[str, ...]  # the first is the default
    baud: int  # the default
    rate: float  # Hz, the default of a bus
    sector: float  # rad modulo which an angle is known at power-up
    reply_time: float  # s after a frame during which the line is the motor's
    open_bus: Callable[[Port, Sequence[Motor]], Bus]
    # With no torque: for each actuator found, `id`, `temperature_c` and what else it reports.
    # `olaf doctor` shows `would_store`: by name, each value that `prepare` would store in it.
    scan: Callable[[Port], list[dict[str, Any]]]
    emulate: Callable[[int, Mapping[int, tuple[str, Shaft]]], EmulatedBus]  # baud; by id, model
    bauds: tuple[int, ...] = ()  # all that an actuator can be set to, if it has a choice
    voltage: float | None = None  # V of the usual supply, if the actuators report theirs
    travel: tuple[float, float] = (-math.inf, math.inf)  # rad between which set points can lie
    own_damping: float | None = None  # N·m·s/rad, if they always damp so, whatever kd is asked
    armature: float = 0.0  # kg·m², of the rotor at the output; give it with `own_damping`
    top_speed: float = math.inf  # rad/s, beyond which they do not follow a set point
    measures_torque: bool = True  # a reading's torque comes from a measured current
    # For `olaf servo`, with no torque: store another id; store the present angle as zero.
    renumber: Callable[[Port, int, int], None] | None = None
    centre: Callable[[Port, int], None] | None = None
    factory_id: int = 1  # of a new actuator
    # It is on a CAN bus: `baud` is the bit rate, and its port carries `olaf_hardware.can.slcan`.
    can: bool = False

    def open_port(self, name: str, baud: int, clock: Clock, exclusive: bool = True) -> Port:
        """The serial port or CAN adapter of this name. Raises `OlafError` if it will not open."""
        return (open_can_port if self.can else Port)(name, baud, clock, exclusive)

    def open(self, port: Port, spec: BusSpec) -> Bus:
        """The driver for the shafts of the axes of `spec`, not yet prepared."""
        motors = [
            Motor(
                axis.id,
                axis.model,
                axis.max_torque / axis.ratio,
                axis.kd / axis.ratio**2,
                axis.angle and axis.angle * axis.ratio,
                axis.encoder_settings,
            )
            for axis in spec.axes
        ]
        bus = self.open_bus(port, motors)
        bus.read_only = spec.read_only
        return bus


@cache  # the search reads the metadata of every installed package
def load_protocol(name: str) -> Protocol:
    """Import the protocol of this name, and no other plug-in.

    Raises an `OlafError` if there is none, or one that names its package if it is broken.
    """
    protocol = load_plugin(ENTRY_POINTS, "protocol", name, _flaw)
    # A bus's process finds it again by its name.
    return protocol if protocol.name == name else replace(protocol, name=name)


def _flaw(protocol: object) -> str:
    if not isinstance(protocol, Protocol):
        return f"it is a {type(protocol).__name__}, and not an olaf_hardware.protocol.Protocol"
    rules = {
        "ids must hold some": len(protocol.ids) > 0,
        "models must be a tuple of names": protocol.models and not isinstance(protocol.models, str),
        "baud must be positive": protocol.baud > 0,
        "rate must be above 20 Hz, and at most 10000": 20 < protocol.rate <= 10_000,
        "sector must be positive and finite": 0 < protocol.sector < math.inf,
        "reply_time must be from 0 to 0.1 s": 0 <= protocol.reply_time <= 0.1,
        "open_bus, scan and emulate must be functions": all(
            map(callable, (protocol.open_bus, protocol.scan, protocol.emulate))
        ),
    }
    return "; ".join(rule for rule, kept in rules.items() if not kept)
