"""The actuators' second temperature limit, past which the robot rests."""

from collections.abc import Iterable

from olaf_core.character import JointGroup

CONFIRMATIONS = 3  # readings in a row, so that one garbled reading does not end a show


class HeatWatch:
    """It reads the drives' own readings, so it needs no other node to be alive."""

    def __init__(self, joints: JointGroup) -> None:
        self._limits = {
            name: t.rest_at for name, t in zip(joints.names, joints.thermal, strict=True)
        }
        self._arm_below = {
            name: t.hold_below for name, t in zip(joints.names, joints.thermal, strict=True)
        }
        self._warm: dict[str, float] = {}
        self._over: dict[str, tuple[int, float]] = {}  # readings in a row, and the last one

    def read(self, readings: Iterable[tuple[str, float]]) -> None:
        """Pairs of an actuator's name and °C."""
        for name, celsius in readings:
            if name in self._arm_below and celsius > self._arm_below[name]:
                self._warm[name] = celsius
            else:
                self._warm.pop(name, None)
            if name in self._limits and celsius >= self._limits[name]:
                self._over[name] = (self._over.get(name, (0, 0))[0] + 1, celsius)
            else:
                self._over.pop(name, None)

    @property
    def overheated(self) -> str:
        for name, (count, celsius) in self._over.items():
            if count >= CONFIRMATIONS:
                return f"{name} is at {celsius:.0f} °C, and must rest at {self._limits[name]:g} °C"
        return ""

    @property
    def caution(self) -> str:
        """Why he may not be armed, short of `overheated`: he would only have to rest again."""
        if self.overheated or not self._warm:
            return ""
        name, celsius = next(iter(self._warm.items()))
        return f"{name} is at {celsius:.0f} °C, and must cool to {self._arm_below[name]:g} °C"
