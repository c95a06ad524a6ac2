"""The actuators' second temperature limit, past which the robot rests."""

from collections.abc import Iterable

from olaf_core.character import JointGroup

CONFIRMATIONS = 3  # readings in a row, so that one garbled reading does not end a show
CUT_OFF_MARGIN = 2.0  # °C; at its cut-off a drive goes limp by itself


class HeatWatch:
    """Each actuator's temperature against its limits."""

    def __init__(self, joints: JointGroup) -> None:
        self._limits = {name: joints.thermal[i] for i, name in enumerate(joints.names)}
        self._celsius: dict[str, float] = {}
        self._over: dict[str, int] = {}  # readings in a row

    def read(self, readings: Iterable[tuple[str, float]]) -> None:
        """Pairs of an actuator's name and °C."""
        for name, celsius in readings:
            if name in self._limits:
                self._celsius[name] = celsius
                over = celsius >= self._limits[name].rest_at
                self._over[name] = self._over.get(name, 0) + 1 if over else 0

    @property
    def overheated(self) -> str:
        for name, count in self._over.items():
            if count >= CONFIRMATIONS:
                return f"{self._reads(name)}, and must rest at {self._limits[name].rest_at:g} °C"
        return ""

    @property
    def critical(self) -> bool:
        """Whether an overheated actuator is about to switch itself off."""
        return any(
            self._celsius[name] >= self._limits[name].cut_off - CUT_OFF_MARGIN
            for name, count in self._over.items()
            if count >= CONFIRMATIONS
        )

    @property
    def caution(self) -> str:
        """Why he may not be armed, short of `overheated`: he would only have to rest again."""
        for name, celsius in self._celsius.items():
            if celsius > (limit := self._limits[name].hold_below) and not self.overheated:
                return f"{self._reads(name)}, and must cool to {limit:g} °C"
        return ""

    def _reads(self, name: str) -> str:
        return f"{name} is at {self._celsius[name]:.0f} °C"
