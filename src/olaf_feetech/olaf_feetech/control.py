"""One servo's side of a cycle: registers from a set point, and a reading from registers."""

import math
from dataclasses import dataclass

from olaf_feetech import table
from olaf_feetech.models import (
    ANGLE_STEP,
    CENTRE,
    COUNTS,
    DUTY_PER_P,
    MAX_P,
    VOLTAGE_STEP,
    Model,
    angle,
)
from olaf_feetech.packet import Packet, signed
from olaf_hardware.protocol import Reading, SetPoint

NOT_SET_UP = "is not set up yet"

_SAME_GAIN = (0.9, 1.03)  # of kp over what P gives, within which P is not written again
_MOST_PULL = 1.3  # stall torques; enough to keep the duty full while the shaft moves for a cycle


@dataclass
class Control:
    """What we believe of one servo."""

    id: int
    model: Model
    max_torque: float  # N·m
    trouble: str = NOT_SET_UP  # why it gets no goal until it is prepared again
    speed_unit: int = 1  # counts a second
    p: int = 0  # its P register; zero if that is to be written again
    powered: bool = False
    _goal: int = 0
    _last: Reading | None = None

    def can_follow(self, point: SetPoint) -> bool:
        sound = math.isfinite(point.position) and 0 <= point.kp < math.inf
        return sound and self._last is not None and not self.trouble

    def command(self, point: SetPoint) -> bytes:
        """The registers from GOAL on; it also sets `p`. The servo's own damping stands for kd."""
        last, model = self._last, self.model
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
        pull = min(max(pull, braking - self.max_torque), braking + self.max_torque)
        # The servo moves to a goal at a limited speed, and a far one would be slow to take back.
        pull = min(max(pull, -_MOST_PULL * stall), _MOST_PULL * stall)
        goal = round((last.position + pull / stiffness) / ANGLE_STEP) + CENTRE
        self._goal = min(max(goal, 0), COUNTS - 1)
        # The servo keeps to this by itself, against a blow or after the host has gone.
        duty = min(self.max_torque + max(braking * math.copysign(1, pull), 0), stall)
        speed = model.top_speed // self.speed_unit
        return table.COMMAND.pack(self._goal, 0, speed, int(duty / stall * table.FULL_DUTY))

    def read(self, reply: Packet) -> Reading | None:
        count, speed, load, decivolts, celsius = table.STATE.unpack(reply.parameters)
        count, duty = signed(count), abs(signed(load, table.DUTY_SIGN)) / table.FULL_DUTY
        if duty > 1 or not decivolts:  # one damaged frame in 256 has a sound sum
            return None
        if reply.code and not self.trouble:
            self.trouble = table.causes(reply.code)
        velocity, voltage = signed(speed) * self.speed_unit * ANGLE_STEP, decivolts * VOLTAGE_STEP
        torque = 0.0
        if self.powered:
            # The manual does not say which way the duty's sign bit points, but the goal does.
            pull = math.copysign(duty * self.model.stall_torque(voltage), self._goal - count)
            torque = pull - self.model.damping * velocity
        self._last = Reading(angle(count), velocity, torque, float(celsius), voltage, self.trouble)
        return self._last
