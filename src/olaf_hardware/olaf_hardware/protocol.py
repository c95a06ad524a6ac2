"""What a kind of actuator must offer the driver. Entry points in `olaf.protocols` name these.

Angles, speeds and torques are of the output shaft, in the actuator's own direction and from its
own zero. Directions, calibration, limits and watchdogs are the driver's job.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from olaf_hardware.emulation.device import EmulatedBus, Shaft
from olaf_hardware.plugins import load_plugin
from olaf_hardware.port import Port

ENTRY_POINTS = "olaf.protocols"


@dataclass(frozen=True)
class Motor:
    id: int
    model: str  # one of the protocol's `models`
    max_torque: float  # N·m, for drives that can enforce a limit themselves
    damping: float  # N·m·s/rad while it is not powered


class SetPoint(NamedTuple):
    position: float  # rad
    kp: float  # N·m/rad
    kd: float  # N·m·s/rad


class Reading(NamedTuple):
    position: float  # rad
    velocity: float  # rad/s
    torque: float  # N·m
    temperature: float  # °C
    voltage: float  # V; NaN if the drive reports none
    error: str  # the drive's own complaint, in words; empty if it has none


class Bus(ABC):
    """The actuators on one open port. Lists follow the order of `motors`."""

    def __init__(self, port: Port, motors: Sequence[Motor]) -> None:
        self.port, self.motors = port, motors

    @abstractmethod
    def prepare(self) -> list[str]:
        """Check and set up each motor, with no torque: what is wrong with it, or an empty text."""

    @abstractmethod
    def exchange(self, set_points: Sequence[SetPoint | None]) -> list[Reading | None]:
        """One cycle. A motor with no set point damps, or has its torque off.

        A motor with no good reply reads None. Nothing that is not finite or that overflows a
        field may reach the wire.
        """

    @abstractmethod
    def stop_frames(self) -> list[bytes]:
        """Frames that leave every motor damping or off, in any state and with no reply needed."""

    def busy_time(self) -> float:
        """s for which one write may keep the line busy, if that is more than one short reply."""
        return 0.0


@dataclass(frozen=True)
class Protocol:
    name: str
    ids: range
    models: tuple[str, ...]  # the first is the default
    baud: int  # the default
    rate: float  # Hz, the default of a bus
    sector: float  # rad modulo which an angle is known at power-up
    reply_time: float  # s after a frame during which the line is the motor's
    open_bus: Callable[[Port, Sequence[Motor]], Bus]
    # With no torque: for each actuator found, `id`, `temperature_c` and what else it reports.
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


@cache  # the search reads the metadata of every installed package
def load_protocol(name: str) -> Protocol:
    """Or an `OlafError` that names the package at fault. No other plug-in is imported."""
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
