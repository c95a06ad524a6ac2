"""The sticks and buttons of a pad, as far as they can be trusted."""

import math
from collections.abc import Iterable, Sequence

from olaf_teleop.gamepad_map import controls_of
from olaf_teleop.layout import AXES, BUTTONS, PAIRS


def flaw(axes: Sequence[float], buttons: Sequence[int]) -> str:
    """Why these arrays are not a pad's, if they are not."""
    if len(axes) < len(AXES) or len(buttons) < len(BUTTONS):
        return (
            f"{len(axes)} axes and {len(buttons)} buttons, where game_controller_node "
            f"sends {len(AXES)} and at least {len(BUTTONS)}"
        )
    for name, value in zip(AXES, axes, strict=False):
        if not math.isfinite(value):
            return f"{name} is {value}"
    return ""


class Controls:
    """A control counts only once it has been seen at rest.

    So a trigger that starts half pressed moves nothing, and nor does a stick that was held
    while the pad was away.
    """

    def __init__(self, dead_zone: float) -> None:
        self._dead_zone = dead_zone
        self._values = dict.fromkeys(AXES + BUTTONS, 0.0)
        self._ignored = set(self._values)

    @property
    def ignored(self) -> list[str]:
        return [name for name in self._values if name in self._ignored]

    def read(self, axes: Sequence[float], buttons: Sequence[int]) -> list[str]:
        """Take arrays that have no `flaw`. Returns the buttons that have just gone down."""
        before = self._values
        travel = {name: float(value) for name, value in zip(AXES, axes, strict=False)}
        travel |= {name: max(-travel[name], 0.0) for name in PAIRS["triggers"]}
        values = {name: self._live(value) for name, value in travel.items()}
        values |= {name: float(down != 0) for name, down in zip(BUTTONS, buttons, strict=False)}
        self._ignored = {name for name in self._ignored if values[name]}
        self._values = values | dict.fromkeys(self._ignored, 0.0)
        return [name for name in BUTTONS if self._values[name] > before[name]]

    def ignore(self, names: Iterable[str] = AXES + BUTTONS) -> None:
        """Until each is next seen at rest."""
        self._ignored.update(control for name in names for control in controls_of(name))
        self._values |= dict.fromkeys(self._ignored, 0.0)

    def __getitem__(self, name: str) -> float:
        """A stick of the map, from -1 to 1, or a button, as 0 or 1."""
        parts = zip((1, -1), controls_of(name), strict=False)
        value = sum(sign * self._values[control] for sign, control in parts)
        return float(-value if name.startswith("-") else value)

    def _live(self, travel: float) -> float:
        """Starts from zero at the edge of the dead zone, so that leaving it makes no step."""
        beyond = (min(abs(travel), 1.0) - self._dead_zone) / (1 - self._dead_zone)
        return math.copysign(beyond, travel) if beyond > 0 else 0.0
