"""What passes between a bus's process and its owner. Times are ns on the drivers' clock."""

import pickle
import socket
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from olaf_core.deadlines import STEP as STEP  # a driver ticks at its multiples on the clock

_MAX_BYTES = 65536  # of a message; a report takes about 100 for each actuator


@dataclass(frozen=True)
class Axis:
    """One actuator, with its limits and its calibration, all as at its joint."""

    joint: str
    id: int
    model: str
    body: bool  # he cannot stand without it
    lower: float  # rad
    upper: float  # rad
    kd: float  # N·m·s/rad while it is not powered
    max_torque: float  # N·m
    max_speed: float  # rad/s
    direction: int = 1
    reference: float = 0.0  # rad, its position in the reference pose
    angle: float | None = None  # rad that it read there; None if it is not calibrated
    encoder_settings: int | None = 0  # what `Bus.encoder_settings` gave then; None if not known
    ratio: float = 1.0  # turns of its shaft for one of the joint


@dataclass(frozen=True)
class BusSpec:
    name: str
    port: str
    protocol: str
    baud: int
    rate: float  # Hz
    min_rate: float  # Hz
    axes: tuple[Axis, ...]
    read_only: bool = False  # for a check: nothing is stored in the actuators

    def place(self, axis: Axis) -> str:
        return f"{axis.joint} (id {axis.id} on {self.port})"


class Follow(NamedTuple):
    """Targets for the body's axes, or for the others, in the order of `axes`."""

    body: bool
    position: Sequence[float]
    kp: Sequence[float]
    kd: Sequence[float]
    since: int  # the watchdog counts from here
    velocity: Sequence[float] = ()  # none is zero
    torque: Sequence[float] = ()


class Keep(NamedTuple):
    """The last targets are as good as if they had been sent at `since`."""

    body: bool
    since: int


class Damp(NamedTuple):
    reset: bool = False  # also clear the fault, and check the motors again


class ActuatorReport(NamedTuple):
    """Values that are not known are NaN."""

    angle: float  # rad, as read: in the actuator's own direction, from its own zero
    position: float  # rad, calibrated
    velocity: float  # rad/s
    torque: float  # N·m
    temperature: float  # °C
    voltage: float  # V
    errors: int  # reads that have been lost


class BusReport(NamedTuple):
    time: int
    cycles: int
    rate: float  # Hz, measured; zero at first
    actuators: tuple[ActuatorReport, ...]  # in the order of `axes`
    powered: bool
    unready: tuple[str, ...]  # why it may not be armed
    fault: str  # what made it damp; latched until a reset
    dropped: tuple[str, ...]  # show actuators, each with its cause
    warnings: tuple[str, ...]
    refused: str  # why the last targets were; empty if they were taken
    resets: int  # that it has been sent
    recounts: int  # times that a body joint's turns were found after they had been in doubt


class Ended(NamedTuple):
    """The last message from a bus's process or its guardian, once the stop frames are out."""

    reason: str


def send(line: socket.socket, message: object) -> None:
    """Never blocks. The other side's watchdog deals with a line that is full or closed."""
    with suppress(BlockingIOError, ConnectionError):
        line.send(pickle.dumps(message), socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL)


def receive(line: socket.socket) -> Iterator[Any]:
    """What has arrived from our own child or parent, and then None if it has hung up."""
    while True:
        try:
            data = line.recv(_MAX_BYTES, socket.MSG_DONTWAIT)
        except BlockingIOError:
            return
        except ConnectionResetError:  # it left some of ours unread; its own are still to be had
            continue
        yield pickle.loads(data) if data else None
        if not data:
            return
