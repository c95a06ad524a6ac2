"""One emulated servo: its memory table, its protection and its control law."""

import math

from olaf_feetech import table
from olaf_feetech.models import (
    ANGLE_STEP,
    CENTRE,
    COUNTS,
    DUTY_PER_P,
    VOLTAGE_STEP,
    Model,
)
from olaf_feetech.packet import signed, unsigned
from olaf_feetech.table import word
from olaf_hardware.clock import SECOND
from olaf_hardware.emulation.device import Shaft

BOOT_TIME = 300_000_000  # ns of deafness after a restart; the manual gives none

_OFFSET_SIGN = 11  # a bit
_CURRENT_STEP = 0.0065  # A
_WRITABLE = frozenset((*range(table.ID, table.PRESENT), 85, 86))
# From Feetech's table, and from register dumps of 7.4 V servos where it leaves a value to the
# model. The table has no return delay, but LeRobot reports 250, which is the harder case.
_FACTORY_BYTES = {
    table.FIRMWARE: 3,
    table.FIRMWARE + 1: 10,
    table.ID: 1,
    table.RETURN_DELAY: 250,
    table.REPLY_LEVEL: 1,
    table.MAX_TEMPERATURE: 70,
    table.MIN_VOLTAGE: 40,
    table.PHASE: 12,
    table.UNLOAD: table.OVERHEATING | table.OVERCURRENT | table.OVERLOAD,
    table.P_GAIN: 32,
    table.D_GAIN: 32,
    table.DEAD_BANDS: 1,
    table.DEAD_BANDS + 1: 1,
    table.RESOLUTION: 1,
    table.HOLDING_DUTY: 20,
    table.OVERLOAD_TIME: 200,
    table.OVERLOAD_DUTY: 80,
    table.LOCK: 1,
}


class Servo:
    """It has no watchdog: its last goal holds for ever."""

    def __init__(self, model: Model, shaft: Shaft) -> None:
        self.model, self.shaft = model, shaft
        self.stored = bytearray(table.SIZE)  # what it powers up with
        for address, value in _FACTORY_BYTES.items():
            self.stored[address] = value
        self.stored[table.MAX_VOLTAGE] = round(model.highest_voltage / VOLTAGE_STEP)
        words = {table.MODEL: model.number, table.MAX_ANGLE: COUNTS - 1, table.MAX_DUTY: 1000}
        for address, value in words.items():
            self.stored[address : address + 2] = value.to_bytes(2, "little")
        self.fault = ""  # silent, mute or zeros
        self.trouble = 0  # status bits whose cause lasts
        self.eeprom_writes = 0
        self._now = 0  # ns
        self.restart(0)

    @property
    def id(self) -> int:
        return self.memory[table.ID]

    @property
    def status(self) -> int:
        return self.memory[table.STATUS]

    def restart(self, awake_at: int) -> None:
        self.awake_at, self.registered = awake_at, b""
        self.memory = self.stored.copy()
        self._turns_at_start = self._unwrapped() // COUNTS
        self._put(table.DUTY_LIMIT, word(self.memory, table.MAX_DUTY))
        self._pursued = 0.0  # the count on its way to the goal, which the control law follows
        self._duty = 0.0
        self._eased_at = self._now  # when it last was not straining
        self._overloaded = False
        self._drive()

    def advance(self, now: int) -> None:
        memory, shaft = self.memory, self.shaft
        seconds, self._now = (now - self._now) / SECOND, now
        if abs(self._duty) * 100 <= memory[table.OVERLOAD_DUTY]:
            self._eased_at = now
        elif now - self._eased_at > memory[table.OVERLOAD_TIME] * SECOND // 100:
            self._overloaded = True
        status = self.trouble | table.OVERLOAD * self._overloaded
        if shaft.temperature > memory[table.MAX_TEMPERATURE]:
            status |= table.OVERHEATING
        decivolts = round(shaft.voltage / VOLTAGE_STEP)
        if not memory[table.MIN_VOLTAGE] <= decivolts <= memory[table.MAX_VOLTAGE]:
            status |= table.VOLTAGE_FAULT
        memory[table.STATUS] = status
        if status & memory[table.UNLOAD] & ~table.OVERLOAD:
            memory[table.TORQUE] = table.OFF
        if memory[table.TORQUE]:
            asked = word(memory, table.SPEED) * table.speed_unit(memory[table.PHASE])
            reach = min(asked or self.model.top_speed, self.model.top_speed) * seconds
            self._pursued += min(max(self._goal() - self._pursued, -reach), reach)
        self._drive()

    def read(self, address: int, size: int) -> bytes:
        memory, shaft = self.memory, self.shaft
        if address + size > table.PRESENT:
            speed = round(shaft.velocity / ANGLE_STEP / 50) * 50  # whatever its unit
            table.STATE.pack_into(
                memory,
                table.PRESENT,
                unsigned(math.floor(self._count() + 0.5)),
                unsigned(speed // table.speed_unit(memory[table.PHASE])),
                unsigned(round(-self._duty * table.FULL_DUTY), table.DUTY_SIGN),
                min(round(shaft.voltage / VOLTAGE_STEP), 255),
                min(max(round(shaft.temperature), 0), 255),
            )
            memory[table.REGISTERED], memory[table.MOVING] = bool(self.registered), bool(speed)
            amperes = abs(shaft.torque) / self.model.torque_constant
            self._put(table.CURRENT, unsigned(round(amperes / _CURRENT_STEP)))
        return bytes(memory[address : address + size]).ljust(size, b"\0")

    def write(self, address: int, data: bytes) -> None:
        """Nothing is refused: a status has no bit to say so."""
        memory, was_on = self.memory, self.memory[table.TORQUE]
        for at, value in enumerate(data, address):
            if at == table.TORQUE and value == table.CENTRE_HERE:
                offset = round(self.shaft.position / ANGLE_STEP + CENTRE) % COUNTS - CENTRE
                self.write(table.OFFSET, unsigned(offset, _OFFSET_SIGN).to_bytes(2, "little"))
            elif at in _WRITABLE:
                memory[at] = value
                if not memory[table.LOCK] and not table.TORQUE <= at <= table.LOCK:
                    self.stored[at] = value
                    self.eeprom_writes += 1
        if address <= table.GOAL < address + len(data):
            memory[table.TORQUE] = table.ON  # as users report, and the maker's examples rely on
        if not memory[table.TORQUE]:
            self._overloaded = False
        elif not was_on:
            self._pursued = self._count()
        self._drive()

    def _put(self, address: int, value: int) -> None:
        self.memory[address : address + 2] = value.to_bytes(2, "little")

    def _count(self) -> float:
        """The encoder knows one turn. With the multi-turn bit, the servo counts on from there."""
        if self.memory[table.PHASE] & table.MULTI_TURN:
            return self._unwrapped() - self._turns_at_start * COUNTS - 0.5
        return self._unwrapped() % COUNTS - 0.5

    def _unwrapped(self) -> float:
        """The shaft's angle in counts, from the lower edge of count 0."""
        offset = signed(word(self.memory, table.OFFSET), _OFFSET_SIGN)
        return self.shaft.position / ANGLE_STEP + CENTRE - offset + 0.5

    def _goal(self) -> int:
        memory = self.memory
        low, high = word(memory, table.MIN_ANGLE), word(memory, table.MAX_ANGLE) or COUNTS - 1
        return min(max(signed(word(memory, table.GOAL)), low), high)

    def _drive(self) -> None:
        """Tell the shaft the control law. Other modes than position give no torque here."""
        memory, shaft = self.memory, self.shaft
        if not memory[table.TORQUE] or memory[table.MODE] != table.POSITION_MODE:
            shaft.kp = shaft.kd = self._duty = 0.0
            return
        limit = min(word(memory, table.DUTY_LIMIT) / table.FULL_DUTY, 1)
        if self.status & memory[table.UNLOAD] & table.OVERLOAD:
            limit = min(limit, memory[table.HOLDING_DUTY] / 100)
        gain = memory[table.P_GAIN] * DUTY_PER_P
        # The limit cuts the duty and not the back EMF, so it goes into the target.
        duty = gain * (self._pursued - self._count()) * ANGLE_STEP
        self._duty = min(max(duty, -limit), limit)
        shaft.target = shaft.position + (self._duty / gain if gain else 0.0)
        shaft.kp, shaft.kd = gain * self.model.stall_torque(shaft.voltage), self.model.damping
