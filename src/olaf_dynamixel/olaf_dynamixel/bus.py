"""A bus of X-series servos, in position mode with a cap on the current or on the duty.

A sync write gets no reply, so each cycle also reads back the settings of one servo in turn. That
mends a lost write and a tripped watchdog, and finds a servo that has restarted.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from olaf_dynamixel import packet, table
from olaf_dynamixel.line import Line
from olaf_dynamixel.models import MODELS, SPEED_STEP, VOLTAGE_STEP, Model, angle, goal
from olaf_dynamixel.packet import ALERT, sync_write
from olaf_dynamixel.preparation import NO_ANSWER, WATCHDOG_STEPS, SetupError, check, set_up
from olaf_dynamixel.state_reader import StateReader
from olaf_hardware.clock import SECOND
from olaf_hardware.port import Port
from olaf_hardware.protocol import Bus, Motor, Reading, SetPoint

_NOT_SET_UP = "is not set up yet"
_RESTARTED = "restarted and lost its gains, as after a brown-out"
_LONG_PAUSE = (WATCHDOG_STEPS - 1) * table.WATCHDOG_STEP  # ns after which they may have tripped
# At most, with every setting written: the packets' framing, and each servo's data and reply.
_CYCLE_BYTES, _SERVO_BYTES = 9 * 14, 64
_ADAPTER_DELAY = 2_000_000  # ns before a write is on the wire


@dataclass
class _Servo:
    """The host's record of one servo: how it is set up, and what it was last sent."""

    id: int
    model: Model
    problem: str = _NOT_SET_UP  # why it gets no torque until it is prepared
    homing_offset: int = 0  # counts
    limit: int = 0  # the highest cap that it takes
    cap: bytes = bytes(2)  # its Goal PWM register if it sets a voltage, or else its Goal Current
    speed: float = 0.0  # rad/s, as last read
    gains: bytes = bytes(table.GAINS.size)
    powered: bool = False
    needs_rewrite: bool = False  # its settings are to be written again
    restarted: bool = False  # while powered
    cause: str = ""  # of its alert


class DynamixelBus(Bus):
    def __init__(self, port: Port, motors: Sequence[Motor]) -> None:
        super().__init__(port, motors)
        self._servos = [_Servo(motor.id, MODELS[motor.model]) for motor in motors]
        self._line = Line(port)
        self._reader = StateReader(self._line, (motor.id for motor in motors))
        self._turn = 0  # whose settings were read last
        self._last_sent = 0  # ns

    def prepare(self) -> list[str]:
        """A servo that has shut down is rebooted, and passes a later call if the cause is gone."""
        self.port.write(b"".join(self.stop_frames()))
        for index, motor in enumerate(self.motors):
            servo = self._servos[index]
            if servo.problem or servo.cause or motor.id not in self._reader.present:
                servo = self._servos[index] = _Servo(motor.id, servo.model)
                try:
                    eeprom = check(self._line, motor)
                    if self.read_only:
                        delay = eeprom.return_delay * table.RETURN_DELAY_STEP
                        self._line.return_delay = max(self._line.return_delay, delay)
                    else:
                        servo.limit = set_up(self._line, motor, eeprom)
                    servo.homing_offset, servo.problem = eeprom.homing_offset, ""
                except SetupError as reason:
                    servo.problem = str(reason)
            servo.powered = servo.restarted = False
        self.encoder_settings = {s.id: s.homing_offset for s in self._servos if not s.problem}
        absent = [servo.id for servo in self._servos if servo.problem == NO_ANSWER]
        present = [servo.id for servo in self._servos if servo.id not in absent]
        self._reader = StateReader(self._line, present, absent)
        return [servo.problem for servo in self._servos]

    def exchange(self, set_points: Sequence[SetPoint | None]) -> list[Reading | None]:
        replies = self._reader.read(self._writes(set_points))
        self._read_back(replies)
        readings = [
            _reading(servo, replies[servo.id]) if servo.id in replies else None
            for servo in self._servos
        ]
        for servo, reading in zip(self._servos, readings, strict=True):
            servo.speed = reading.velocity if reading else 0.0
        return readings

    def stop_frames(self) -> list[bytes]:
        return [sync_write(table.TORQUE_ENABLE, {motor.id: b"\0" for motor in self.motors})]

    def busy_time(self) -> float:
        """After a sync read, every servo answers in turn whatever the host does."""
        wire = self.port.wire_time(_CYCLE_BYTES + _SERVO_BYTES * len(self.motors))
        return (wire + _ADAPTER_DELAY) / SECOND

    def _writes(self, set_points: Sequence[SetPoint | None]) -> bytes:
        if self.read_only:  # in some drive modes, even writing the cap turns the torque on
            return b"".join(self.stop_frames())
        now = self.port.clock.now()
        paused, self._last_sent = now - self._last_sent > _LONG_PAUSE, now
        off, on, gains, goals = {}, {}, {}, {}
        duties: dict[int, bytes] = {}
        currents: dict[int, bytes] = {}
        watched = []
        for servo, motor, point in zip(self._servos, self.motors, set_points, strict=True):
            id, caps = servo.id, duties if servo.model.sets_voltage else currents
            steps = min(servo.model.cap(motor.max_torque, servo.speed), servo.limit)
            if (cap := int(steps).to_bytes(2, "little")) != servo.cap:
                caps[id] = servo.cap = cap
            if point is None or not _usable(point):
                servo.restarted, point = False, None
            if point is None or servo.problem or servo.restarted or servo.cause:
                off[id], servo.powered = b"\0", False
            else:
                goals[id] = goal(point.position)
                if (wanted := servo.model.gains(point.kp, point.kd)) != servo.gains:
                    gains[id] = servo.gains = wanted
                if servo.needs_rewrite or paused or not servo.powered:
                    on[id], servo.powered = b"\1", True
            if servo.needs_rewrite or id in on:
                caps[id], gains[id], servo.needs_rewrite = servo.cap, servo.gains, False
                watched.append(id)
        # Cap and gains come before the torque, and the goal after, since that resets it.
        return (
            sync_write(table.TORQUE_ENABLE, off)
            + sync_write(table.WATCHDOG, dict.fromkeys(watched, b"\0"))
            + sync_write(table.WATCHDOG, dict.fromkeys(watched, bytes((WATCHDOG_STEPS,))))
            + sync_write(table.GOAL_PWM, duties)
            + sync_write(table.GOAL_CURRENT, currents)
            + sync_write(table.D_GAIN, gains)
            + sync_write(table.TORQUE_ENABLE, on)
            + sync_write(table.GOAL_POSITION, goals)
        )

    def _read_back(self, replies: dict[int, bytes]) -> None:
        """Read one servo's settings: first those with a new alert, and otherwise each in turn."""
        heard = [servo for servo in self._servos if servo.id in replies and not servo.problem]
        if not heard:
            return
        self._turn += 1
        quiet = [servo for servo in heard if not servo.model.expected_errors]  # others always alert
        news = [servo for servo in quiet if bool(replies[servo.id][0]) != bool(servo.cause)]
        due = news or heard
        servo, size = due[self._turn % len(due)], table.SETTINGS.size
        request = packet.read(servo.id, table.TORQUE_ENABLE, size)
        if not (reply := self._line.ask(request, size, (servo.id,)).get(servo.id)):
            return
        torque, error, gains, watchdog, duty, current = table.SETTINGS.unpack_from(reply, 1)
        cap = duty if servo.model.sets_voltage else current
        servo.cause = table.causes(error & ~servo.model.expected_errors)
        if servo.powered and not torque and not watchdog and gains != servo.gains:
            servo.restarted = True
        believed = (servo.powered, servo.gains, WATCHDOG_STEPS, servo.cap)
        servo.needs_rewrite = (torque, gains, watchdog, cap) != believed


def _usable(point: SetPoint) -> bool:
    return math.isfinite(point.position) and 0 <= point.kp < math.inf and 0 <= point.kd < math.inf


def _reading(servo: _Servo, reply: bytes) -> Reading:
    current, velocity, position, voltage, temperature = table.STATE.unpack_from(reply, 1)
    if servo.problem:
        error = _NOT_SET_UP if servo.problem == NO_ANSWER else servo.problem
    elif reply[0] & ALERT and (servo.cause or not servo.model.expected_errors):
        error = servo.cause or "a hardware error"
    else:
        error = _RESTARTED if servo.restarted else ""
    return Reading(
        angle(position),
        velocity * SPEED_STEP,
        current * servo.model.torque_step,
        float(temperature),
        voltage * VOLTAGE_STEP,
        error,
    )
