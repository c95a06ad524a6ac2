"""Gears between actuators and their joints, so that the driver above them sees only joints."""

from collections.abc import Sequence

from olaf_hardware.bus_messages import BusSpec
from olaf_hardware.port import Port
from olaf_hardware.protocol import Bus, Protocol, Reading, SetPoint


def open_at_joints(protocol: Protocol, port: Port, spec: BusSpec) -> Bus:
    """`Protocol.open`, behind the gears of any axes that have them."""
    bus, ratios = protocol.open(port, spec), [axis.ratio for axis in spec.axes]
    return bus if set(ratios) <= {1} else GearedBus(bus, ratios)


class GearedBus(Bus):
    """A bus whose set points and readings are at the joints.

    With r turns of a shaft for one of its joint, the shaft has r times the angle and speed, 1 / r
    of the torque, and 1 / r² of the gains. `motors` stay as the shafts see them.
    """

    def __init__(self, shafts: Bus, ratios: Sequence[float]) -> None:
        super().__init__(shafts.port, shafts.motors)
        self._shafts, self._ratios = shafts, ratios

    def prepare(self) -> list[str]:
        problems = self._shafts.prepare()
        self.encoder_settings = self._shafts.encoder_settings
        return problems

    def exchange(self, set_points: Sequence[SetPoint | None]) -> list[Reading | None]:
        asked = [
            point and SetPoint(point.position * r, point.kp / r**2, point.kd / r**2)
            for point, r in zip(set_points, self._ratios, strict=True)
        ]
        return [
            read and Reading(read.position / r, read.velocity / r, read.torque * r, *read[3:])
            for read, r in zip(self._shafts.exchange(asked), self._ratios, strict=True)
        ]

    def stop_frames(self) -> list[bytes]:
        return self._shafts.stop_frames()

    def busy_time(self) -> float:
        return self._shafts.busy_time()
