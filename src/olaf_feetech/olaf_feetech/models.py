"""The catalogue's servos, and how a set point becomes their registers.

A servo sets its motor's duty cycle in proportion to the position error, and has no current loop:
torque = stall torque × duty − back EMF damping × speed.
"""

import math
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, PositiveInt

from olaf_core.documents import Section
from olaf_description.catalogue import Servo, servos_of

COUNTS = 4096  # a turn, beyond which position mode does not go
CENTRE = 2048  # the count at an angle of zero
ANGLE_STEP = math.tau / COUNTS  # rad
VOLTAGE_STEP = 0.1  # V
DUTY_PER_P = 0.001 / 4 / ANGLE_STEP  # for each rad: the manual's P / 4 thousandths for each count
MAX_P = 254


class _Keys(Section):
    """A servo's `driver` section in the catalogue."""

    number: Annotated[int, Field(ge=0, le=0xFFFF)]  # its Model register
    goal_speed: Annotated[PositiveInt, Field(le=0x7FFF)]  # counts a second
    highest_voltage: Annotated[float, Field(gt=0, le=25.4)]  # V


@dataclass(frozen=True)
class Model:
    number: int
    voltage: float  # V, rated
    torque_constant: float  # N·m/A at the output, and V·s/rad
    resistance: float  # Ω
    armature: float  # kg·m²
    top_speed: int  # counts a second, at which its goal moves
    highest_voltage: float  # V, its limit from the factory

    @property
    def damping(self) -> float:
        """N·m·s/rad, whenever the torque is on."""
        return self.torque_constant**2 / self.resistance

    def stall_torque(self, voltage: float) -> float:
        """N·m at full duty, before the gears' friction."""
        return self.torque_constant * voltage / self.resistance


def _model(servo: Servo, keys: _Keys) -> Model:
    """The motor that has the catalogue's torque at stall and its speed with no load."""
    actuator, volts = servo.actuator, servo.voltage
    constant = volts / actuator.top_speed
    resistance = constant * volts / actuator.peak_torque
    return Model(
        keys.number,
        volts,
        constant,
        resistance,
        actuator.armature,
        keys.goal_speed,
        keys.highest_voltage,
    )


MODELS = {name: _model(*entry) for name, entry in servos_of("feetech", _Keys).items()}


def model_name(number: int) -> str:
    names = (name for name, model in MODELS.items() if model.number == number)
    return next(names, f"unknown model {number}")


def angle(count: float) -> float:
    return (count - CENTRE) * ANGLE_STEP
