"""One motor's firmware, as chapter 4 of its user manual describes it.

Where the manual is silent it does what is worst for a host: it keeps its last set point while it
is off, and only frames with its own id feed its time-out.
"""

import math
import struct
from typing import NamedTuple

from olaf_hardware.can.slcan import Frame
from olaf_hardware.clock import SECOND
from olaf_hardware.emulation.device import Shaft
from olaf_robstride.models import MODELS


class Datasheet(NamedTuple):
    firmware: tuple[int, int, int, int]
    v_max: float  # rad/s
    t_max: float  # N·m
    kp_max: float  # N·m/rad
    kd_max: float  # N·m·s/rad
    cut_off: float  # °C
    known_within: float = math.tau  # rad of the output, at power-up


DATASHEETS = {
    "RS00": Datasheet((0, 0, 3, 27), 33, 14, 500, 5, 145),
    "RS01": Datasheet((0, 1, 3, 14), 44, 17, 500, 5, 103, math.tau / 7.75),
    "RS02": Datasheet((0, 2, 3, 32), 44, 17, 500, 5, 135),
    "RS03": Datasheet((0, 3, 1, 41), 20, 60, 5000, 100, 145),
    "RS04": Datasheet((0, 4, 1, 29), 15, 120, 5000, 100, 145),
    "RS05": Datasheet((0, 5, 0, 13), 50, 5.5, 500, 5, 135),
    "RS06": Datasheet((0, 6, 0, 11), 50, 36, 5000, 100, 135),
    "EL05": Datasheet((0, 5, 0, 4), 50, 6, 500, 5, 135),
}
P_MAX = 12.57  # rad
OVERHEATED, UNDERVOLTAGE, OVERVOLTAGE, STALLED = 1 << 0, 1 << 2, 1 << 3, 1 << 14
MECH_OFFSET, RUN_MODE, LIMIT_TORQUE, CAN_TIMEOUT = 0x2005, 0x7005, 0x700B, 0x7028

_MECH_POS, _MECH_VEL, _VBUS, _ZERO_STA, _ADD_OFFSET = 0x7019, 0x701B, 0x701C, 0x7029, 0x702B
_WHOLE_NUMBERS = (RUN_MODE, CAN_TIMEOUT, _ZERO_STA)  # the other parameters are floats
# By bit of a state's identifier, the bits of the fault word that set it.
_STATE_BITS = {16: UNDERVOLTAGE, 17: 0x10030, 18: OVERHEATED, 20: STALLED, 21: 1 << 7}
_VOLTS = 12.0, 60.0  # between which it has no fault
_BROADCAST = 0xFE


class EmulatedMotor:
    def __init__(self, id: int, model: str, shaft: Shaft, serial_number: int) -> None:
        self.id, self.shaft, self.sheet = id, shaft, _datasheet(model)
        self.firmware: tuple[int, ...] | None = self.sheet.firmware  # None if too old to tell
        self._chip = serial_number.to_bytes(8, "little")
        self._stored_zero = 0.0  # rad
        self.power_up()

    def power_up(self) -> None:
        """It starts off, with the factory's parameters, and at an angle from 0 to one turn."""
        position = self.shaft.position
        self._zero = position - (position - self._stored_zero) % self.sheet.known_within
        self.parameters: dict[int, float] = {
            RUN_MODE: 0,
            LIMIT_TORQUE: self.sheet.t_max,
            CAN_TIMEOUT: 0,
            _ZERO_STA: 0,
            _ADD_OFFSET: 0.0,
        }
        self.enabled = False
        self.faults = self._reported = 0
        self._set_point = (0.0,) * 5  # rad, rad/s, kp, kd, N·m
        self._host, self._heard = 0, 0
        self._drive()

    def hear(self, frame: Frame, now: int) -> Frame | None:
        """Obey a frame with this motor's id, and reply."""
        kind, extra = frame.identifier >> 24, frame.identifier >> 8 & 0xFFFF
        data, self._heard = frame.data.ljust(8, b"\0"), now
        address = int.from_bytes(data[:2], "little")
        if kind != 1:
            self._host = extra & 0xFF
        if kind in (0, 7):
            self.id = extra >> 8 if kind == 7 else self.id
            return Frame(self.id << 8 | _BROADCAST, self._chip)
        if kind == 17:
            return self._parameter(address)
        if kind == 1:
            self._take_set_point(extra, *struct.unpack(">4H", data))
        elif kind == 3:
            self.enabled = not self.faults
        elif kind == 4:
            self.enabled = False
            if data[0] == 1:
                self.faults = self._reported = 0
        elif kind == 6 and data[0] == 1:
            self._zero = self._stored_zero = self.shaft.position
            self._set_point = (0.0, *self._set_point[1:])
        elif kind == 18 and address in self.parameters:
            (self.parameters[address],) = struct.unpack(_format(address), data[4:])
        elif kind not in (18, 22):
            return None
        self._drive()
        if kind == 4 and data[1] == 0xC4 and self.firmware:
            return self._status(bytes((0, 0xC4, 0x56, *self.firmware, 0)))
        return self._state()

    def advance(self, now: int) -> Frame | None:
        """Its protections, and the report of a new fault."""
        shaft, timeout = self.shaft, self.parameters.get(CAN_TIMEOUT, 0) * SECOND / 20_000
        self.faults |= (
            OVERHEATED * (shaft.temperature > self.sheet.cut_off)
            | UNDERVOLTAGE * (shaft.voltage < _VOLTS[0])
            | OVERVOLTAGE * (shaft.voltage > _VOLTS[1])
        )
        if self.enabled and (self.faults or 0 < timeout <= now - self._heard):
            self.enabled = False
            self._drive()
        if self.faults == self._reported:
            return None
        self._reported = self.faults
        return Frame(21 << 24 | self.id << 8 | self._host, struct.pack("<II", self.faults, 0))

    def _take_set_point(self, torque: int, position: int, speed: int, kp: int, kd: int) -> None:
        sheet = self.sheet
        self._set_point = (
            _signed(position, P_MAX),
            _signed(speed, sheet.v_max),
            kp * sheet.kp_max / 65535,
            kd * sheet.kd_max / 65535,
            _signed(torque, sheet.t_max),
        )

    def _drive(self) -> None:
        """t_ref = Kd (v_set − v) + Kp (p_set − p) + t_ff. The other modes are not emulated."""
        shaft, on = self.shaft, self.enabled and self.parameters[RUN_MODE] == 0
        position, speed, shaft.kp, shaft.kd, torque = self._set_point if on else (0.0,) * 5
        shaft.target, shaft.feedforward = self._zero + position, torque + shaft.kd * speed
        shaft.max_torque = min(self.parameters[LIMIT_TORQUE], self.sheet.t_max)

    def _state(self) -> Frame:
        shaft, sheet = self.shaft, self.sheet
        counts = (
            _count(math.remainder(shaft.position - self._zero, 2 * P_MAX), P_MAX),
            _count(shaft.velocity, sheet.v_max),
            _count(shaft.torque, sheet.t_max),
            max(round(shaft.temperature * 10), 0),
        )
        return self._status(struct.pack(">4H", *counts))

    def _status(self, data: bytes) -> Frame:
        bits = 2 << 22 if self.enabled else 0
        if self.faults:
            bits |= sum(1 << bit for bit, causes in _STATE_BITS.items() if self.faults & causes)
        return Frame(2 << 24 | bits | self.id << 8 | self._host, data)

    def _parameter(self, address: int) -> Frame:
        shaft = self.shaft
        values = self.parameters | {
            MECH_OFFSET: self._stored_zero,
            _MECH_POS: shaft.position - self._zero,
            _MECH_VEL: shaft.velocity,
            _VBUS: shaft.voltage,
        }
        identifier = 17 << 24 | (address not in values) << 16 | self.id << 8 | self._host
        value = struct.pack(_format(address), values.get(address, 0))
        return Frame(identifier, address.to_bytes(4, "little") + value)


def _datasheet(name: str) -> Datasheet:
    """A model that a user has added has only its entry in the catalogue."""
    model = MODELS[name]
    firmware = 0, model.series, 255, 255
    return DATASHEETS.get(name) or Datasheet(
        firmware, model.speed, model.torque, model.kp, model.kd, 135
    )


def _format(address: int) -> str:
    return "<I" if address in _WHOLE_NUMBERS else "<f"


def _count(value: float, limit: float) -> int:
    return int((min(max(value, -limit), limit) + limit) * 65535 / (2 * limit))


def _signed(count: int, limit: float) -> float:
    """Zero lies between two counts, and half a count is less than the motor can resolve."""
    return 0.0 if count in (32767, 32768) else count * 2 * limit / 65535 - limit
