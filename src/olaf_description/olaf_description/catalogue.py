"""The catalogue of servos: the packaged `servos/*.yaml`, and then the user's own."""

import os
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field, PositiveFloat, PositiveInt

from olaf_core.documents import Document, Section, Text, read_document, validate
from olaf_core.errors import OlafError, unknown_name
from olaf_core.schema import Actuator
from olaf_description import OLAF

Estimate = Literal[
    "corner_speed", "static_friction", "viscous_friction", "backlash", "armature", "rated_torque"
]
S = TypeVar("S", bound=Section)


class Servo(Section):
    """One model at one supply voltage, in SI units at its output shaft."""

    protocol: str  # its driver, as `olaf protocols` lists it
    source: str  # where its values come from
    aliases: tuple[Text, ...] = ()  # other names that `--servo` takes
    voltage: PositiveFloat  # V
    cells: PositiveInt | None = None  # of its lithium pack; none if it needs a regulator
    actuator: Actuator
    rated_torque: PositiveFloat  # N·m that it can hold for ever, 10 °C short of `cut_off`
    cut_off: Annotated[float, Field(ge=50)]  # °C at which it turns itself off
    # It sets its motor's voltage and not its current, so the back EMF always damps it.
    sets_voltage: bool = False
    max_kp: PositiveFloat | None = None  # N·m/rad, the most that it can be told
    max_kd: PositiveFloat | None = None  # N·m·s/rad
    estimated: tuple[Estimate, ...] = ()  # values that `source` does not give
    driver: dict[str, Any] = Field(default_factory=dict)  # its protocol's own keys

    @property
    def own_damping(self) -> float | None:
        """N·m·s/rad of back EMF, if it `sets_voltage`."""
        return self.actuator.peak_torque / self.actuator.top_speed if self.sets_voltage else None


class _File(Document):
    servos: dict[Text, Servo]


def own_folder() -> Path:
    """Where a user's catalogue files go."""
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "olaf", "servos")


def catalogue() -> Mapping[str, Servo]:
    """By name. A user's entry replaces the packaged one of the same name."""
    return _read(own_folder())


@cache
def _read(own: Path) -> dict[str, Servo]:
    servos: dict[str, Servo] = {}
    for folder in (OLAF.with_name("servos"), own):
        for path in sorted(folder.glob("[!.]*.[yY]*[mM][lL]")):
            for name, servo in read_document(path, _File).servos.items():
                same = (other for other in servos if _plain(other) == _plain(name))
                servos[next(same, name)] = servo
    return servos


def servo_name(text: str) -> str:
    """The catalogue's name for a name or an alias, in any letter case and punctuation."""
    servos = catalogue()
    known = {_plain(alias): name for name, servo in servos.items() for alias in servo.aliases}
    known |= {_plain(name): name for name in servos}
    if _plain(text) not in known:
        raise OlafError(f"{unknown_name('servo', text, servos)}. Add your own in {own_folder()}")
    return known[_plain(text)]


def servos_of(protocol: str, keys: type[S]) -> dict[str, tuple[Servo, S]]:
    """For a driver: its servos by name, each with its `driver` section read as `keys`."""
    return {
        name: (servo, validate(servo.driver, keys, f"servo {name}: driver"))
        for name, servo in catalogue().items()
        if servo.protocol == protocol
    }


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()
