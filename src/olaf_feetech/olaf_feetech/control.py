"""One servo's side of a cycle: registers from a set point, and a reading from registers."""

import math
from dataclasses import dataclass, field

from olaf_feetech import table
from olaf_feetech.models import (
    ANGLE_STEP,
    CENTRE,
    COUNTS,
    DUTY_PER_P,
    MAX_P,
    MODELS,
    VOLTAGE_STEP,
    angle,
)
from olaf_feetech.packet import Packet, signed
from olaf_hardware.protocol import Motor, Reading, SetPoint

NOT_SET_UP = "is not set up yet"
PAST_THE_END = (
    "has crossed the end of its encoder's turn; move it back, or put it mid-range, "
    "run olaf servo --centre, and calibrate it again"
)

_SAME_GAIN = (0.9, 1.03)  # of kp over what P gives, within which P is not written again
_MOST_PULL = 1.3  # stall torques; enough to keep the duty full while the shaft moves for a cycle


@dataclass
class Control:
    """The host's record of one servo: how it is set up, and what it was last sent."""

    motor: Motor
    trouble: str = NOT_SET_UP  # why it gets no goal until it is prepared again
    speed_unit: int = 1  # counts a second
    highest_voltage: int = 0  # tenths of a volt
    settings: dict[int, bytes] = field(default_factory=dict)  # by address; a restart undoes them
    encoder_settings: int = 0  # its stored offset and direction
    p: int = 0  # its P register; zero if that is to be written again
    powered: bool = False
    _goal: int = 0
    _last: Reading | None = None

    @property
    def id(self) -> int:
        return self.motor.id

    def can_follow(self, point: SetPoint) -> bool:
        """Whether the set point is valid, and the servo is set up and has been read."""
        sound = math.isfinite(point.position) and 0 <= point.kp < math.inf
        return sound and self._last is not None and not self.trouble

    def command(self, point: SetPoint) -> bytes:
        """The registers from GOAL on; it also sets `p`. The servo's own damping stands for kd."""
        last, model, max_torque = self._last, MODELS[self.motor.model], self.motor.max_torque
        assert last
        stall = model.stall_torque(last.voltage)
        step = stall * DUTY_PER_P  # N·m/rad
        low, high = _SAME_GAIN
        if not (self.p and low * self.p <= point.kp / step <= high * self.p):
            self.p = max(math.ceil(min(point.kp / step, MAX_P)), 1)
        stiffness, braking = self.p * step, model.damping * last.velocity
        # P is coarse, so the goal makes up the difference, and keeps to the torque limit.
        error = min(max(point.position - last.position, -math.tau), math.tau)
        pull = min(point.kp, high * stiffness) * error
        pull = min(max(pull, braking - max_torque), braking + max_torque)
        # The servo moves to a goal at a limited speed, and a far one would be slow to take back.
        pull = min(max(pull, -_MOST_PULL * stall), _MOST_PULL * stall)
        goal = round((last.position + pull / stiffness) / ANGLE_STEP) + CENTRE
        self._goal = min(max(goal, 0), COUNTS - 1)
        # The servo keeps to this by itself, against a blow or after the host has gone.
        duty = min(max_torque + max(braking * math.copysign(1, pull), 0), stall)
        speed = model.top_speed // self.speed_unit
        return table.COMMAND.pack(self._goal, 0, speed, int(duty / stall * table.FULL_DUTY))

    def read(self, reply: Packet) -> Reading | None:
        """The state in a reply, or None if it holds what no servo can report."""
        model = MODELS[self.motor.model]
        count, speed, load, decivolts, celsius = table.STATE.unpack(reply.parameters)
        duty = abs(signed(load, table.DUTY_SIGN)) / table.FULL_DUTY
        if count >= COUNTS or duty > 1 or not decivolts:  # 1 damaged frame in 256 has a valid sum
            return None
        if reply.code and not self.trouble:
            self.trouble = table.causes(reply.code, decivolts, self.highest_voltage)
        error = self.trouble
        if not error and self._last and abs(angle(count) - self._last.position) > math.pi:
            error = PAST_THE_END
            if self.powered:  # it would go to its goal the long way round
                self.trouble = error
        velocity, voltage = signed(speed) * self.speed_unit * ANGLE_STEP, decivolts * VOLTAGE_STEP
        torque = 0.0
        if self.powered:
            # The manual does not say which way the duty's sign bit points, but the goal does.
            pull = math.copysign(duty * model.stall_torque(voltage), self._goal - count)
            torque = pull - model.damping * velocity
        self._last = Reading(angle(count), velocity, torque, float(celsius), voltage, error)
        return self._last
