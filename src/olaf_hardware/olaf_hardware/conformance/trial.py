"""A driver under the real bus loop, on a port and a clock in memory: quick, and repeatable."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from olaf_core.deadlines import LATE_AFTER
from olaf_hardware.bus_loop import BusLoop
from olaf_hardware.bus_messages import STEP, BusReport, Follow
from olaf_hardware.clock import SECOND
from olaf_hardware.conformance.witness import KD, KP, MAX_TORQUE, MS, BusMonitor, law, require
from olaf_hardware.emulation.device import EmulatedBus
from olaf_hardware.guardian import Brake
from olaf_hardware.port import Port
from olaf_hardware.protocol import Protocol

_PERIOD = 4 * MS  # of the drives' own upkeep
_MOST_TIME = 120 * SECOND  # of one trial
_MOST_SPINS = 100_000  # looks at port or clock with no time passing


class MemoryPort(Port):
    """Port and clock in one. Time passes only while the driver waits."""

    def __init__(self, bus: EmulatedBus, baud: int, upkeep: Callable[[], None] = lambda: None):
        self.path, self.baud, self.clock = "the test port", baud, self
        self.latency = 0  # ns, of each reply
        self.damage: Callable[[bytes], bytes] = bytes  # may change or lose each reply
        self._bus, self._upkeep = bus, upkeep
        self._time = self._next_step = SECOND
        self._spins = 0
        self._replies: list[tuple[int, bytes]] = []

    def now(self) -> int:
        self._spins += 1
        require(self._spins < _MOST_SPINS, "it spins; wait with port.read or port.clock.wait")
        return self._time

    def wait(self, until: int, readable: Sequence[int] = ()) -> list[int]:
        require(until < _MOST_TIME, "it waits without end")
        while self._next_step <= until:
            self._queue(self._bus.advance(self._next_step))
            self._upkeep()
            self._next_step += _PERIOD
        if until > self.now():
            self._time, self._spins = until, 0
        return []

    def write(self, data: bytes) -> None:
        self._queue(self._bus.receive(bytes(data), self.now()))

    def read(self, deadline: int) -> bytes:
        self.wait(min(deadline, self._replies[0][0]) if self._replies else deadline)
        data = b"".join(reply for due, reply in self._replies if due <= self._time)
        self._replies = [each for each in self._replies if each[0] > self._time]
        return data

    def close(self) -> None:
        pass

    def _queue(self, replies: list[tuple[int, bytes]]) -> None:
        for due, reply in replies:
            if data := self.damage(reply):
                self._replies.append((due + self.latency, data))
        self._replies.sort(key=lambda each: each[0])


class Trial:
    """The set-up of one check: a driver, the real bus loop, and three emulated motors.

    The shafts move only when a check moves them. Faults are injected into the middle motor, whose
    index is `at`.
    """

    def __init__(self, protocol: Protocol, body: bool = True, max_torque: float = MAX_TORQUE):
        self.wire = wire = BusMonitor(protocol)
        self.port = MemoryPort(wire, protocol.baud, self._feel)
        self.spec = wire.spec(self.port.path, body, max_torque)
        self.at = len(wire.ids) // 2
        self.id, self.shaft = wire.ids[self.at], wire.shafts[self.at]
        self.others = [at for at in range(len(wire.ids)) if at != self.at]
        self.place = self.spec.place(self.spec.axes[self.at])
        self.bus = protocol.open(self.port, self.spec)
        self.brake = Brake(self.bus.stop_frames(), protocol.reply_time, self.bus.busy_time())
        self.loop = BusLoop(self.spec, self.bus, protocol.sector, self.port)
        self.commanded = 0  # ns, when the last targets were sent

    @property
    def now(self) -> int:
        return self.port.now()

    @property
    def report(self) -> BusReport:
        return self.loop.report(self.now)

    def calibrate(self, angle: float) -> None:
        """Before the first cycle: the middle motor read this where its joint was at zero."""
        axes = list(self.spec.axes)
        axes[self.at] = replace(axes[self.at], angle=angle)
        self.spec = replace(self.spec, axes=tuple(axes))
        self.loop = BusLoop(self.spec, self.bus, self.wire.protocol.sector, self.port)

    def cycle(self, target: float | None = None) -> None:
        """With a target for the middle joint, the others are held at zero, all at 50 Hz."""
        start, count = self.now, len(self.spec.axes)
        if target is not None and start - self.commanded >= STEP:
            position = [target if at == self.at else 0.0 for at in range(count)]
            body, self.commanded = self.spec.axes[0].body, start
            self.loop.obey(Follow(body, position, [KP] * count, [KD] * count, start), start)
        live = self.loop.live
        took = self.loop.cycle(start) - start
        require(
            took < LATE_AFTER + STEP or not live,
            f"a cycle with torque took {took / MS:.0f} ms, so its readings would come too late",
        )
        self.port.wait(start + round(SECOND / self.spec.rate))

    def run(self, seconds: float, target: float | None = None) -> BusReport:
        """Repeat `cycle` for so long, and return the last report."""
        until = self.now + round(seconds * SECOND)
        while self.now < until:
            self.cycle(target)
        return self.report

    def ready(self) -> BusReport:
        """Cycle with no targets until the bus may be armed."""
        deadline = self.now + 10 * SECOND
        while self.report.unready and self.now < deadline:
            self.cycle()
        require(not self.report.unready, f"it is not ready: {'; '.join(self.report.unready)}")
        return self.report

    def arm(self, target: float = 0.0, seconds: float = 0.1) -> None:
        """Wait until the bus is ready, then send targets, and require that it has torque."""
        self.ready()
        report = self.run(seconds, target)
        require(report.powered, f"it did not arm: {report.fault or report.refused}")
        self.wire.require_torque(self.now)

    def turn(self, by: float) -> None:
        """The middle shaft, by hand, while the bus reads it."""
        for _ in range(10):
            self.shaft.position += by / 10
            self.cycle()

    def _feel(self) -> None:
        for shaft in self.wire.shafts:
            shaft.torque = law(shaft, 0).torque
