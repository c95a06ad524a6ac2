"""The servos that we know, and their registers in SI units."""

import math
from dataclasses import dataclass
from functools import cached_property

from olaf_dynamixel.table import GAINS, MAX_GAIN, MAX_GOAL

COUNTS = 4096  # a turn
CENTRE = 2048  # the count at an angle of zero
ANGLE_STEP = math.tau / COUNTS  # rad
SPEED_STEP = 0.229 * math.tau / 60  # rad/s
VOLTAGE_STEP = 0.1  # V

# The controller's output is P / p_scale × error + D / 16 × the error's change in one period.
D_SCALE = 16
CONTROL_PERIOD = 0.001  # s; assumed, since the manual gives none


@dataclass(frozen=True)
class Model:
    """One model's figures, from the maker's manual unless noted."""

    number: int
    stall_torque: float  # N·m, at the recommended voltage
    stall_current: float  # A
    free_speed: float  # rpm
    current_step: float = 0.00269  # A
    current_limit: int = 2047  # steps, from the factory
    temperature_limit: int = 80  # °C, from the factory
    p_scale: int = 128
    senses_supply: bool = False  # it measures and caps its supply's current, not its motor's

    @cached_property
    def torque_step(self) -> float:
        """N·m for each step of current."""
        return self.current_step * self.stall_torque / self.stall_current

    @cached_property
    def kp_step(self) -> float:
        """N·m/rad for each step of the P register, where the output is a current."""
        return self.torque_step / ANGLE_STEP / self.p_scale

    @cached_property
    def kd_step(self) -> float:
        """N·m·s/rad for each step of the D register."""
        return self.torque_step / ANGLE_STEP * CONTROL_PERIOD / D_SCALE

    def current_cap(self, torque: float) -> float:
        """The steps of current at which the stalled servo gives this torque, in N·m.

        The supply's current is the motor's times the duty, and at stall both of those are in
        proportion to the torque. So where the supply's is capped, the cap goes with its square.
        """
        duty = min(torque / self.stall_torque, 1) if self.senses_supply else 1
        return duty * torque / self.torque_step

    def capped_torque(self, cap: int) -> float:
        """The inverse of `current_cap`: N·m at stall, with a cap of so many steps."""
        torque = min(cap * self.torque_step, self.stall_torque)
        return math.sqrt(torque * self.stall_torque) if self.senses_supply else torque

    def gains(self, kp: float, kd: float) -> bytes:
        """The D, I and P registers for kp in N·m/rad and kd in N·m·s/rad."""
        p, d = min(kp / self.kp_step, MAX_GAIN), min(kd / self.kd_step, MAX_GAIN)
        return GAINS.pack(round(d), 0, round(p))


MODELS = {
    "XH540-V150": Model(1150, 6.4, 2.4, 60),
    "XH540-V270": Model(1140, 9.2, 2.4, 34),
    "XH540-W150": Model(1110, 7.1, 4.9, 70),
    "XH540-W270": Model(1100, 9.9, 4.9, 39),
    "XM430-W210": Model(1030, 3.0, 2.3, 77, current_limit=1193),
    "XM430-W350": Model(1020, 4.1, 2.3, 46, current_limit=1193),
    # The manual has a P scale of 128 here too, but 256 was measured on their sibling, the XL330.
    "XC330-T181": Model(1210, 0.76, 0.8, 104, 0.001, 910, 70, p_scale=256, senses_supply=True),
    "XC330-T288": Model(1220, 0.92, 0.8, 65, 0.001, 910, 70, p_scale=256, senses_supply=True),
}


def model_name(number: int) -> str:
    names = (name for name, model in MODELS.items() if model.number == number)
    return next(names, f"unknown model {number}")


def angle(count: int) -> float:
    return (count - CENTRE) * ANGLE_STEP


def goal(position: float) -> bytes:
    """The goal position register for an angle."""
    count = min(max(position / ANGLE_STEP + CENTRE, -MAX_GOAL), MAX_GOAL)
    return round(count).to_bytes(4, "little", signed=True)
