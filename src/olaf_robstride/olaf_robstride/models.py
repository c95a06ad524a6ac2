"""The catalogue's motors, and what a count means on each."""

from typing import Annotated, NamedTuple

from pydantic import Field, PositiveFloat

from olaf_core.documents import Section
from olaf_core.errors import OlafError
from olaf_description.catalogue import Servo, servos_of

MAX_ANGLE = 12.57  # rad either way, on every model


class _Keys(Section):
    """A motor's `driver` section in the catalogue."""

    series: Annotated[int, Field(ge=0, le=255)]  # the second number of its firmware's version
    speed_range: PositiveFloat  # rad/s either way, in a frame
    torque_range: PositiveFloat  # N·m either way, in a frame
    oldest_firmware: tuple[int, ...] = ()  # an older one is refused


class Model(NamedTuple):
    """The ends of a frame's ranges."""

    protocol: str
    series: int
    speed: float  # rad/s either way
    torque: float  # N·m either way
    kp: float  # N·m/rad
    kd: float  # N·m·s/rad
    oldest_firmware: tuple[int, ...]


def _model(name: str, servo: Servo, keys: _Keys) -> Model:
    if not (servo.max_kp and servo.max_kd):
        raise OlafError(f"servo {name}: give max_kp and max_kd, which end a frame's ranges")
    ranges = keys.speed_range, keys.torque_range, servo.max_kp, servo.max_kd
    return Model(servo.protocol, keys.series, *ranges, keys.oldest_firmware)


MODELS = {
    name: _model(name, *entry)
    for protocol in ("robstride", "robstride-rs01")
    for name, entry in servos_of(protocol, _Keys).items()
}


def models_of(protocol: str) -> tuple[str, ...]:
    return tuple(name for name, model in MODELS.items() if model.protocol == protocol)


def models_with(firmware: tuple[int, ...]) -> list[str]:
    """The names of the models that can have this firmware. An RS05's looks like an EL05's."""
    return [name for name, model in MODELS.items() if model.series == firmware[1]]
