"""The servos that we know, and how a set point becomes their registers.

A servo sets its motor's duty cycle in proportion to the position error, and has no current loop:
torque = stall torque × duty − back EMF damping × speed.
"""

import math
from dataclasses import dataclass

COUNTS = 4096  # a turn, beyond which position mode does not go
CENTRE = 2048  # the count at an angle of zero
ANGLE_STEP = math.tau / COUNTS  # rad
VOLTAGE_STEP = 0.1  # V
DUTY_PER_P = 0.001 / 4 / ANGLE_STEP  # for each rad: the manual's P / 4 thousandths for each count
MAX_P = 254


@dataclass(frozen=True)
class Model:
    number: int
    voltage: float  # V, rated
    torque_constant: float  # N·m/A at the output, and V·s/rad
    resistance: float  # Ω
    armature: float  # kg·m²
    top_speed: int  # counts a second, at which its goal moves

    @property
    def damping(self) -> float:
        """N·m·s/rad, whenever the torque is on."""
        return self.torque_constant**2 / self.resistance

    def stall_torque(self, voltage: float) -> float:
        """N·m at full duty, before the gears' friction."""
        return self.torque_constant * voltage / self.resistance


# The motor's constants are those that Rhoban's BAM project identified on a 7.4 V servo.
MODELS = {"STS3215": Model(777, 7.4, 1.21, 2.68, 0.028, 3400)}


def model_name(number: int) -> str:
    names = (name for name, model in MODELS.items() if model.number == number)
    return next(names, f"unknown model {number}")


def angle(count: float) -> float:
    return (count - CENTRE) * ANGLE_STEP
