"""Reading actuators that are moved by hand. Nothing here ever sends a set point."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from statistics import median

from olaf_commissioning.ports import open_port
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_hardware.bus_spec import bus_spec
from olaf_hardware.calibration import Calibration
from olaf_hardware.clock import SECOND, Clock
from olaf_hardware.gears import open_at_joints
from olaf_hardware.protocol import Bus, Reading
from olaf_hardware.wiring import WiredBus, Wiring

_ENOUGH = 3  # readings, whose median hides jitter
_MOST_READS = 10
_PAUSE = SECOND // 100  # ns between reads


class Encoders:
    """The `needed` joints must answer; the others on their buses are read if they do."""

    def __init__(self, buses: list[tuple[WiredBus, Bus]], needed: Collection[str]) -> None:
        self._buses, self._needed = buses, needed
        self.settings: dict[str, int | None] = {}  # by joint, for `Zero.encoder_settings`
        for wired, bus in buses:
            for at, problem in enumerate(bus.prepare()):
                self._require(wired, at, problem)
            self.settings |= {a.joint: bus.encoder_settings.get(a.id) for a in wired.actuators}

    def angles(self, after: float = 0.0) -> dict[str, float]:
        """rad by joint, so many seconds from now, in each actuator's own direction and zero."""
        angles, clock = {}, self._buses[0][1].port.clock
        clock.wait(clock.now() + round(after * SECOND))
        for wired, bus in self._buses:
            for at, heard in enumerate(_listen(bus)):
                problem = heard[-1].error if len(heard) >= _ENOUGH else "stopped answering"
                self._require(wired, at, problem)
                if not problem:
                    angles[wired.actuators[at].joint] = median(
                        reading.position for reading in heard
                    )
        return angles

    def _require(self, bus: WiredBus, at: int, problem: str) -> None:
        actuator = bus.actuators[at]
        if problem and actuator.joint in self._needed:
            place = f"{actuator.joint} (id {actuator.id} on {bus.port})"
            raise OlafError(f"{place}: {problem}; `olaf doctor` may say more")


def _listen(bus: Bus) -> list[list[Reading]]:
    heard: list[list[Reading]] = [[] for _ in bus.motors]
    clock = bus.port.clock
    for _ in range(_MOST_READS):
        for readings, reading in zip(heard, bus.exchange([None] * len(heard)), strict=True):
            readings += [reading] if reading else []
        if min(map(len, heard)) >= _ENOUGH:
            break
        clock.wait(clock.now() + _PAUSE)
    return heard


@contextmanager
def open_encoders(
    character: Character, wiring: Wiring, joints: Collection[str], clock: Clock
) -> Iterator[Encoders]:
    """Only the buses of these joints are opened."""
    with ExitStack() as opened:
        buses = []
        for name in dict.fromkeys(wiring.bus_of(joint).name for joint in joints):
            wired = wiring.buses[name]
            port = opened.enter_context(open_port(wired.port, wired.baud, clock, wired.protocol))
            spec = bus_spec(character, wired, Calibration(joints={}))
            buses.append((wired, open_at_joints(wired.protocol, port, spec)))
        yield Encoders(buses, joints)
