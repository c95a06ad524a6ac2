"""The few messages that are read without ROS, straight from their CDR bytes."""

import struct
from typing import NamedTuple

SECOND = 1_000_000_000  # ns

# The float64 arrays that follow the names, in each type that has a value for every joint.
JOINT_FIELDS = {
    "olaf_msgs/msg/ActuatorStates": ("position", "velocity", "effort", "temperature"),
    "olaf_msgs/msg/JointTargets": ("position", "kp", "kd"),
}
_ORIGIN = 4  # bytes that say the encoding; alignment counts from their end


class Malformed(ValueError):
    """Bytes that are not a message of their type."""


class Status(NamedTuple):
    stamp: int  # ns
    mode: str
    reason: str


class JointValues(NamedTuple):
    stamp: int  # ns
    epoch: int  # 0 for targets
    names: tuple[str, ...]
    fields: list[tuple[float, ...]]  # as in `JOINT_FIELDS`, each with a value for every name


class _Cursor:
    def __init__(self, data: bytes) -> None:
        if len(data) < _ORIGIN or data[0] or data[1] > 1:
            raise Malformed("it is not plain CDR")
        self._data, self._at, self._order = data, _ORIGIN, "<" if data[1] else ">"

    def numbers(self, code: str, size: int, count: int = 1) -> tuple:
        start = self._at + (_ORIGIN - self._at) % size
        self._advance(start + size * count)
        return struct.unpack_from(f"{self._order}{count}{code}", self._data, start)

    def count(self) -> int:
        return self.numbers("I", 4)[0]

    def string(self) -> str:
        length = self.count()  # with a closing zero
        self._advance(self._at + length)
        return self._data[self._at - length : self._at - 1].decode(errors="replace")

    def doubles(self) -> tuple[float, ...]:
        count = self.count()
        return self.numbers("d", 8, count) if count else ()  # an empty one is not aligned

    def header(self) -> int:
        stamp = self.numbers("i", 4)[0] * SECOND + self.count()
        self.string()
        return stamp

    def _advance(self, to: int) -> None:
        if to > len(self._data):
            raise Malformed("it ends too soon")
        self._at = to


def read_stamp(data: bytes) -> int:
    """ns, of any message that begins with a header."""
    return _Cursor(data).header()


def read_status(data: bytes) -> Status:
    cursor = _Cursor(data)
    return Status(cursor.header(), cursor.string(), cursor.string())


def read_joint_values(kind: str, data: bytes) -> JointValues:
    cursor = _Cursor(data)
    stamp = cursor.header()
    epoch = cursor.count() if kind.endswith("ActuatorStates") else 0
    names = tuple(cursor.string() for _ in range(cursor.count()))
    fields = [cursor.doubles() for _ in JOINT_FIELDS[kind]]
    if any(len(values) != len(names) for values in fields):
        raise Malformed(f"its arrays do not each have {len(names)} values")
    return JointValues(stamp, epoch, names, fields)
