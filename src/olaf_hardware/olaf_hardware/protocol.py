"""What a kind of actuator must offer the driver. Entry points in `olaf.protocols` name these.

Angles, speeds and torques are of the output shaft, in the actuator's own direction and from its
own zero. Directions, calibration, limits and watchdogs are the driver's job.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from typing import Any, NamedTuple

from olaf_core.errors import OlafError, unknown_name
from olaf_hardware.emulation.device import EmulatedBus, Shaft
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


@cache  # the search reads the metadata of every installed package
def load_protocol(name: str) -> Protocol:
    found = {point.name: point for point in entry_points(group=ENTRY_POINTS)}
    if name not in found:
        raise OlafError(unknown_name("protocol", name, sorted(found)))
    return found[name].load()
