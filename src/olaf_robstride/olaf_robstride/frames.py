"""The frames of Robstride's private protocol.

An identifier holds the frame's kind in bits 28 to 24, sixteen bits of data, and the receiver's id
in bits 7 to 0. A reply has its motor's id in bits 15 to 8.
"""

import math
import struct
from enum import IntEnum
from typing import NamedTuple

from olaf_hardware.can.slcan import Frame
from olaf_hardware.protocol import SetPoint
from olaf_robstride.models import MAX_ANGLE, Model

IDS = range(1, 128)
FACTORY_ID = 127
HOST = 0xFD
TIMEOUT_COUNTS = 20_000  # a second

_WORDS = struct.Struct(">4H")
_FULL = 0xFFFF
_RUNNING = 2  # the mode in bits 23 and 22 of a state
_VERSION_ASKED, _VERSION_TOLD = b"\x00\xc4", b"\x00\xc4\x56"
_STATE_FAULTS = {
    16: "undervoltage",
    17: "overcurrent",
    18: "overheating",
    19: "an encoder fault",
    20: "overload",
    21: "an uncalibrated encoder",
}
_REPORTED_FAULTS = {
    0: "overheating",
    1: "a fault of its driver chip",
    2: "undervoltage",
    3: "overvoltage",
    4: "overcurrent",
    5: "overcurrent",
    7: "an uncalibrated encoder",
    8: "a fault in identifying its hardware",
    9: "a fault in finding its position",
    14: "overload",
    16: "overcurrent",
}


class Kind(IntEnum):
    """The manual's communication types."""

    IDENTIFY = 0
    MOVE = 1
    STATE = 2
    ENABLE = 3
    STOP = 4
    SET_ID = 7
    READ = 17
    WRITE = 18
    FAULT = 21


class Parameter(NamedTuple):
    address: int
    format: str  # for `struct`, of four bytes


STORED_ZERO = Parameter(0x2005, "<I")  # a float, of which only a change matters
RUN_MODE = Parameter(0x7005, "<B3x")
TORQUE_LIMIT = Parameter(0x700B, "<f")
VOLTAGE = Parameter(0x701C, "<f")
CAN_TIMEOUT = Parameter(0x7028, "<I")
ADDED_OFFSET = Parameter(0x702B, "<I")  # likewise


class State(NamedTuple):
    position: float  # rad
    velocity: float  # rad/s
    torque: float  # N·m
    temperature: float  # °C
    running: bool  # it is enabled, and follows its set point
    faults: str


def request(kind: Kind, id: int, data: bytes = b"", extra: int = HOST) -> Frame:
    return Frame(kind << 24 | extra << 8 | id, data.ljust(8, b"\0"))


def move(id: int, model: Model, point: SetPoint) -> Frame:
    """A set point with no speed or feedforward, cut to the model's ranges. Gains round down.

    Raises `ValueError` for a value that is not finite, or a negative gain.
    """
    position, kp, kd = point
    if not (math.isfinite(position + kp + kd) and min(kp, kd) >= 0):
        raise ValueError(f"was to be sent position {position:g}, kp {kp:g} and kd {kd:g}")
    share = min(max(position / MAX_ANGLE, -1), 1)
    gains = int(min(kp / model.kp, 1) * _FULL), int(min(kd / model.kd, 1) * _FULL)
    data = _WORDS.pack(round((share + 1) / 2 * _FULL), _FULL // 2, *gains)
    return request(Kind.MOVE, id, data, extra=_FULL // 2)


def stop(id: int, clear_faults: bool = False) -> Frame:
    """Switches the motor off, so that it neither pulls nor damps."""
    return request(Kind.STOP, id, bytes((clear_faults,)))


def ask_version(id: int) -> Frame:
    """It is a kind of stop frame, so it may switch the motor off."""
    return request(Kind.STOP, id, _VERSION_ASKED)


def set_id(id: int, new: int) -> Frame:
    return request(Kind.SET_ID, id, extra=new << 8 | HOST)


def read(id: int, parameter: Parameter) -> Frame:
    return request(Kind.READ, id, parameter.address.to_bytes(4, "little"))


def write(id: int, parameter: Parameter, value: float) -> Frame:
    """The value lasts until the motor loses its power."""
    data = parameter.address.to_bytes(4, "little") + struct.pack(parameter.format, value)
    return request(Kind.WRITE, id, data)


def kind_of(reply: Frame) -> int:
    return reply.identifier >> 24


def sender_of(reply: Frame) -> int:
    return reply.identifier >> 8 & 0xFF


def state_in(reply: Frame, model: Model) -> State | None:
    """None for another kind of frame, and for zeros, which would be every range's lower end."""
    identifier, data = reply
    if kind_of(reply) != Kind.STATE or not any(data) or data.startswith(_VERSION_TOLD):
        return None
    position, velocity, torque, temperature = _WORDS.unpack(data)
    return State(
        (2 * position / _FULL - 1) * MAX_ANGLE,
        (2 * velocity / _FULL - 1) * model.speed,
        (2 * torque / _FULL - 1) * model.torque,
        temperature / 10,
        identifier >> 22 & 3 == _RUNNING,
        _causes(identifier, _STATE_FAULTS) if identifier >> 16 & 0x3F else "",
    )


def version_in(reply: Frame) -> tuple[int, ...] | None:
    told = kind_of(reply) == Kind.STATE and reply.data.startswith(_VERSION_TOLD)
    return tuple(reply.data[3:7]) if told else None


def value_in(reply: Frame, parameter: Parameter) -> float | None:
    """None for another frame, and for a refusal, which has a zero in place of the value."""
    asked = int.from_bytes(reply.data[:2], "little") == parameter.address
    if reply.identifier >> 16 != Kind.READ << 8 or not asked:
        return None
    return struct.unpack(parameter.format, reply.data[4:])[0]


def faults_in(reply: Frame) -> str:
    """What a fault report says, which a motor sends unasked. Empty for any other frame."""
    if kind_of(reply) != Kind.FAULT or not (bits := int.from_bytes(reply.data[:4], "little")):
        return ""
    return _causes(bits, _REPORTED_FAULTS) or f"fault {bits:#x}"


def _causes(bits: int, names: dict[int, str]) -> str:
    return " and ".join(dict.fromkeys(name for bit, name in names.items() if bits >> bit & 1))
