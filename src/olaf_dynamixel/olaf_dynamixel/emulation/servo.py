"""One emulated servo: the rules of its control table, and its control law."""

from olaf_dynamixel import table
from olaf_dynamixel.emulation.registers import SIZE, ControlTable
from olaf_dynamixel.models import (
    ANGLE_STEP,
    CENTRE,
    COUNTS,
    SPEED_STEP,
    VOLTAGE_STEP,
    Model,
    angle,
)
from olaf_dynamixel.packet import ALERT, BAD_LENGTH, BAD_RANGE, NO_ACCESS, OVER_LIMIT
from olaf_hardware.emulation.device import Shaft

BOOT_TIME = 300_000_000  # ns of deafness after a restart; the manual gives none

_GOALS = (table.GOAL_PWM, table.GOAL_CURRENT, table.GOAL_VELOCITY, table.GOAL_POSITION)


class Servo:
    def __init__(self, model: Model, shaft: Shaft) -> None:
        self.model, self.shaft = model, shaft
        self.table = ControlTable(model)
        self.fault = ""  # silent, mute or zeros
        self.trouble = 0  # hardware error bits whose cause lasts, even through a reboot
        self.eeprom_writes = 0
        self.registered: tuple[int, bytes] | None = None  # a write that waits for an action
        self.backup: bytes | None = None
        self.awake_at = self.last_packet = 0  # ns
        self._lost_counts = 0  # whole turns between the shaft and what the servo believes
        self.restart(0)

    @property
    def id(self) -> int:
        return self.table.memory[table.ID]

    @property
    def alert(self) -> int:
        return ALERT if self.table.memory[table.HARDWARE_ERROR] else 0

    def restart(self, awake_at: int) -> None:
        self.awake_at, self.registered = awake_at, None
        self.table.reset(range(table.TORQUE_ENABLE, SIZE))
        self._enter_mode()
        self.forget_turns()
        self._hold()
        self.table[table.TORQUE_ENABLE] = self.table[table.STARTUP] & table.TORQUE_ON_AT_START
        self._drive()

    def forget_turns(self) -> None:
        self._lost_counts = self._encoder() // COUNTS * COUNTS

    def watch(self, now: int) -> None:
        """What the servo does by itself: shut down, or stop for want of packets."""
        memory = self.table.memory
        hot = self.shaft.temperature > memory[table.TEMPERATURE_LIMIT]
        if error := self.trouble | (table.OVERHEATING if hot else 0):
            memory[table.HARDWARE_ERROR] |= error
            if memory[table.TORQUE_ENABLE] and error & memory[table.SHUTDOWN]:
                memory[table.TORQUE_ENABLE] = 0
                self._drive()
        steps = memory[table.WATCHDOG]
        watching = memory[table.TORQUE_ENABLE] and 0 < steps < 128
        if watching and now - self.last_packet > steps * table.WATCHDOG_STEP:
            self.table[table.WATCHDOG] = table.TRIPPED
            if memory[table.MODE] == table.CURRENT_MODE:
                self.table[table.GOAL_CURRENT] = 0
            self._hold()  # it stops, but its torque stays on
            self._drive()

    def read(self, address: int, size: int) -> tuple[int, bytes]:
        """An error number, and the data."""
        if address + size > SIZE:
            return NO_ACCESS, b""
        if address + size > table.PRESENT:
            shaft = self.shaft
            table.STATE.pack_into(
                self.table.memory,
                table.PRESENT,
                min(max(round(self._sign * shaft.torque / self.model.torque_step), -32768), 32767),
                round(self._sign * shaft.velocity / SPEED_STEP),
                self._count(),
                round(shaft.voltage / VOLTAGE_STEP),
                min(max(round(shaft.temperature), 0), 255),
            )
        return 0, bytes(self.table.memory[address : address + size])

    def write(self, address: int, data: bytes) -> int:
        """An error number. A write that is refused in part changes nothing."""
        values, at = {}, 0
        while at < len(data):
            if not (register := self.table.registers.get(address + at)) or not register.valid:
                return NO_ACCESS
            if at + register.size > len(data):
                return BAD_LENGTH
            value = int.from_bytes(data[at : at + register.size], "little", signed=register.signed)
            if error := self._refusal(address + at, value):
                return error
            values[address + at] = value
            at += register.size
        for place, value in values.items():
            self._store(place, value)
        self._drive()
        return 0

    def _refusal(self, address: int, value: int) -> int:
        held = self.table
        if address < table.TORQUE_ENABLE and held[table.TORQUE_ENABLE]:
            return NO_ACCESS
        if value not in held.registers[address].valid:
            return BAD_RANGE
        if address in _GOALS and held[table.WATCHDOG] == table.TRIPPED:
            return BAD_RANGE
        if address == table.GOAL_CURRENT and abs(value) > held[table.CURRENT_LIMIT]:
            return OVER_LIMIT
        if address == table.GOAL_PWM and abs(value) > held[table.PWM_LIMIT]:
            return OVER_LIMIT
        if address == table.GOAL_POSITION and held[table.MODE] == table.POSITION_MODE:
            within = held[table.MIN_POSITION] <= value <= held[table.MAX_POSITION]
            return 0 if within else OVER_LIMIT
        return 0

    def _store(self, address: int, value: int) -> None:
        held = self.table
        if address == table.WATCHDOG and value and held[address] == table.TRIPPED:
            return  # only a zero clears it
        if address == table.TORQUE_ENABLE and value and not held[address]:
            if held[table.HARDWARE_ERROR] & held[table.SHUTDOWN]:
                return
            self._hold()
        if address in _GOALS and held[table.DRIVE_MODE] & table.TORQUE_ON_BY_GOAL:
            self._store(table.TORQUE_ENABLE, 1)
        held[address] = value
        self.eeprom_writes += address < table.TORQUE_ENABLE
        if address == table.MODE:
            self._enter_mode()
        elif address == table.DRIVE_MODE:
            self.forget_turns()

    def _enter_mode(self) -> None:
        held = self.table
        held.reset((table.D_GAIN, table.I_GAIN, table.P_GAIN, table.PROFILE, table.PROFILE + 4))
        if self.model.current_limit:
            held[table.GOAL_CURRENT] = held[table.CURRENT_LIMIT]
        held[table.GOAL_PWM] = held[table.PWM_LIMIT]

    @property
    def _sign(self) -> int:
        return -1 if self.table.memory[table.DRIVE_MODE] & table.REVERSED else 1

    def _encoder(self) -> int:
        return round(self._sign * self.shaft.position / ANGLE_STEP) + CENTRE

    def _count(self) -> int:
        return self._encoder() + self._offset()

    def _offset(self) -> int:
        return self.table[table.HOMING_OFFSET] - self._lost_counts

    def _hold(self) -> None:
        self.table[table.GOAL_POSITION] = self._count()

    def _drive(self) -> None:
        """Tell the shaft the control law. Velocity and PWM modes give no torque here."""
        held, shaft, model = self.table, self.shaft, self.model
        mode = held.memory[table.MODE] if held.memory[table.TORQUE_ENABLE] else None
        d, _, p = table.GAINS.unpack_from(held.memory, table.D_GAIN)
        kp, kd = p * model.kp_step / model.output_step, d * model.kd_step / model.output_step
        current = held[table.GOAL_CURRENT] if model.current_limit else 0
        feedforward, limit = 0.0, model.stall_torque * abs(held[table.GOAL_PWM]) / table.FULL_PWM
        if mode == table.CAPPED_POSITION_MODE:
            kp, kd = kp * model.torque_step, kd * model.torque_step
            limit = min(limit, model.capped_torque(abs(current)))
        elif mode in (table.POSITION_MODE, table.MULTI_TURN_MODE):
            # The output is PWM, so the motor's back EMF damps it too.
            scale = model.stall_torque / table.FULL_PWM
            kp, kd = kp * scale, kd * scale + model.back_emf
        else:
            kp = kd = 0.0
            feedforward = self._sign * current * model.torque_step * (mode == table.CURRENT_MODE)
        shaft.target = self._sign * angle(held[table.GOAL_POSITION] - self._offset())
        shaft.kp, shaft.kd, shaft.feedforward, shaft.max_torque = kp, kd, feedforward, limit
