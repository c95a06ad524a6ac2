"""The catalogue's servos, and their registers in SI units."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from olaf_core.documents import Section
from olaf_core.errors import OlafError
from olaf_description.catalogue import Servo, servos_of
from olaf_dynamixel import table
from olaf_dynamixel.table import FULL_PWM, GAINS, MAX_GAIN, MAX_GOAL

COUNTS = 4096  # a turn
CENTRE = 2048  # the count at an angle of zero
ANGLE_STEP = math.tau / COUNTS  # rad
SPEED_STEP = 0.229 * math.tau / 60  # rad/s
VOLTAGE_STEP = 0.1  # V

# The controller's output is P / p_scale × error + D / 16 × the error's change in one period.
D_SCALE = 16
CONTROL_PERIOD = 0.001  # s; assumed, since the manual gives none


class _Keys(Section):
    """A servo's `driver` section in the catalogue."""

    number: Annotated[int, Field(ge=0, le=0xFFFF)]  # its Model Number register
    stall_torque: PositiveFloat | None = None  # N·m, if not the actuator's peak_torque
    stall_current: PositiveFloat | None = None  # A; none if it reports a load and no current
    current_step: PositiveFloat = 0.00269  # A
    current_limit: Annotated[PositiveInt, Field(le=0x7FFF)] = 2047  # steps, from the factory
    p_scale: PositiveInt = 128
    senses_supply: bool = False
    over_voltage: bool = False  # its supply is above the highest limit that it can store


@dataclass(frozen=True)
class Model:
    """One model's figures. Its controller's output is a current, or else the motor's duty."""

    number: int
    stall_torque: float  # N·m, at the catalogue's voltage
    free_speed: float  # rad/s
    torque_step: float  # N·m for each step of Present Current, or of Present Load
    current_limit: int  # steps, from the factory; 0 if it has no current control
    temperature_limit: int  # °C, from the factory
    p_scale: int
    senses_supply: bool  # it measures and caps its supply's current, not its motor's
    sets_voltage: bool  # we drive it by duty, and so its back EMF damps it
    expected_errors: int  # bits of Hardware Error Status that are always set

    @property
    def mode(self) -> int:
        """The operating mode in which we drive it. Both count turns and ignore position limits."""
        return table.MULTI_TURN_MODE if self.sets_voltage else table.CAPPED_POSITION_MODE

    @cached_property
    def back_emf(self) -> float:
        """N·m·s/rad of damping, in the modes whose output is a duty."""
        return self.stall_torque / self.free_speed

    @cached_property
    def output_step(self) -> float:
        """N·m at stall for each step of the controller's output, in our mode."""
        return self.stall_torque / FULL_PWM if self.sets_voltage else self.torque_step

    @cached_property
    def kp_step(self) -> float:
        """N·m/rad for each step of the P register."""
        return self.output_step / ANGLE_STEP / self.p_scale

    @cached_property
    def kd_step(self) -> float:
        """N·m·s/rad for each step of the D register."""
        return self.output_step / ANGLE_STEP * CONTROL_PERIOD / D_SCALE

    def cap(self, torque: float, speed: float = 0.0) -> float:
        """The steps of output at which it gives this torque, in N·m, at a speed in rad/s.

        A duty must also make up for the back EMF. The supply's current is the motor's times the
        duty, and at stall both of those are in proportion to the torque. So where the supply's is
        capped, the cap goes with its square.
        """
        if self.sets_voltage:
            return (torque + self.back_emf * abs(speed)) / self.output_step
        duty = min(torque / self.stall_torque, 1) if self.senses_supply else 1
        return duty * torque / self.torque_step

    def capped_torque(self, cap: int) -> float:
        """N·m at stall, with a cap of so many steps of current."""
        torque = min(cap * self.torque_step, self.stall_torque)
        return math.sqrt(torque * self.stall_torque) if self.senses_supply else torque

    def gains(self, kp: float, kd: float) -> bytes:
        """The D, I and P registers for kp in N·m/rad and kd in N·m·s/rad, back EMF included."""
        kd = max(kd - self.back_emf, 0) if self.sets_voltage else kd
        p, d = min(kp / self.kp_step, MAX_GAIN), min(kd / self.kd_step, MAX_GAIN)
        return GAINS.pack(round(d), 0, round(p))


def _model(name: str, servo: Servo, keys: _Keys) -> Model:
    stall, amperes = keys.stall_torque or servo.actuator.peak_torque, keys.stall_current
    if not (amperes or servo.sets_voltage):
        raise OlafError(f"servo {name}: give driver.stall_current, or else sets_voltage: true")
    return Model(
        keys.number,
        stall,
        servo.actuator.top_speed,
        keys.current_step * stall / amperes if amperes else stall / table.FULL_LOAD,
        keys.current_limit if amperes else 0,
        round(servo.cut_off),
        keys.p_scale,
        keys.senses_supply,
        servo.sets_voltage,
        table.INPUT_VOLTAGE if keys.over_voltage else 0,
    )


MODELS = {name: _model(name, *entry) for name, entry in servos_of("dynamixel", _Keys).items()}


def model_name(number: int) -> str:
    names = (name for name, model in MODELS.items() if model.number == number)
    return next(names, f"unknown model {number}")


def angle(count: int) -> float:
    return (count - CENTRE) * ANGLE_STEP


def goal(position: float) -> bytes:
    """The goal position register for an angle."""
    count = min(max(position / ANGLE_STEP + CENTRE, -MAX_GOAL), MAX_GOAL)
    return round(count).to_bytes(4, "little", signed=True)
