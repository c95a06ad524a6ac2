"""What a count means on each model, from Robstride's user manuals of April 2026.

The maker's Python sample has other ranges for the RS00, RS03, RS05 and RS06. The manuals' text
and C samples agree with each other, and with the motors' rated speeds and torques.
"""

from typing import NamedTuple

MAX_ANGLE = 12.57  # rad either way, on every model


class Model(NamedTuple):
    """The ends of a frame's ranges."""

    series: int  # the second number of its firmware's version
    speed: float  # rad/s either way
    torque: float  # N·m either way
    kp: float  # N·m/rad
    kd: float  # N·m·s/rad
    # Before this firmware, the motor multiplied both gains by 1.4167.
    oldest_firmware: tuple[int, ...] = ()


MODELS = {
    "RS02": Model(2, 44.0, 17.0, 500.0, 5.0, oldest_firmware=(0, 2, 3, 6)),
    "RS00": Model(0, 33.0, 14.0, 500.0, 5.0),
    "RS01": Model(1, 44.0, 17.0, 500.0, 5.0, oldest_firmware=(0, 1, 3, 4)),
    "RS03": Model(3, 20.0, 60.0, 5000.0, 100.0),
    "RS04": Model(4, 15.0, 120.0, 5000.0, 100.0),
    "RS05": Model(5, 50.0, 5.5, 500.0, 5.0),
    "RS06": Model(6, 50.0, 36.0, 5000.0, 100.0),
    "EL05": Model(5, 50.0, 6.0, 500.0, 5.0),
}


def models_with(firmware: tuple[int, ...]) -> list[str]:
    """The names of the models that can have this firmware. An RS05's looks like an EL05's."""
    return [name for name, model in MODELS.items() if model.series == firmware[1]]
