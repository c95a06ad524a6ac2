"""Emulated buses on pseudo-terminals, with mechanics behind them and a clock over them."""

import heapq
import itertools
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple, Self

from olaf_core.errors import OlafError, unknown_name
from olaf_hardware.clock import SECOND, Clock, SteadyClock
from olaf_hardware.emulation.cable import Cable
from olaf_hardware.emulation.clock_server import TIMEOUT, ClockServer
from olaf_hardware.emulation.device import EmulatedBus
from olaf_hardware.emulation.mechanics import HeldShafts, Mechanics
from olaf_hardware.emulation.spinning import spin_until

_SLICE = 0.005  # s between two looks at a condition
_MAX_BACKLOG = SECOND // 10  # ns of motion that is made up after a stall on the steady clock


class Sent(NamedTuple):
    """Bytes from the host, as it wrote them. Writes with no wait between them may be joined."""

    time: int  # ns
    bus: str
    data: bytes


class Rig:
    """It serves only inside `run`, `run_for`, `run_until` and `running`. Close it, or use `with`.

    If `stepped`, it owns time, and hosts pass its `address` to `open_clock`. On the steady clock,
    it spins for `spin` seconds before and after a reply, since a sleep ends too late.
    """

    def __init__(
        self,
        buses: Mapping[str, EmulatedBus],
        mechanics: Mechanics | None = None,
        *,
        stepped: bool = True,
        address: str = "",
        fast: bool = False,
        patience: float = TIMEOUT,
        record: bool = False,
        spin: float = 0.0,
        seed: int = 0,
    ) -> None:
        self.mechanics = mechanics or HeldShafts()
        self.log: list[Sent] = []  # filled if `record`
        self._record = record
        self._spin = 0 if stepped else round(spin * SECOND)
        self._open = ExitStack()
        self.server: ClockServer | None = None
        if stepped:
            if not address:
                folder = self._open.enter_context(tempfile.TemporaryDirectory(prefix="olaf-"))
                address = str(Path(folder, "clock"))
            self.server = ClockServer(address, patience, fast)
            self._open.callback(self.server.close)
        self.address = address if stepped else ""
        self._clock: Clock = self.server or SteadyClock()
        self.cables = {name: Cable(bus, f"{seed} {name}") for name, bus in buses.items()}
        for cable in self.cables.values():
            self._open.callback(cable.close)
        self.ports = {name: cable.path for name, cable in self.cables.items()}
        self._replies: list[tuple[int, int, Cable, bytes]] = []  # a heap
        self._order = itertools.count()
        self._next_step = self.now()
        self._turnstile, self._turn = threading.Lock(), threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._open.close()

    def now(self) -> int:
        return self._clock.now()

    def inject(self, bus: str, fault: str, id: int | None = None, value: float = 0.0) -> None:
        """Begin a device's fault, or one of the whole bus; `heal` with no id ends all but `unplug`.

        Those of a bus are `corrupt` (a share of frames, both ways), `delay` (s, of each reply),
        `drop` (so many replies) and `unplug`.
        """
        if bus not in self.cables:
            raise OlafError(unknown_name("bus", bus, self.cables))
        with self._exclusive():
            self.cables[bus].inject(fault, id, value)

    def pause(self, seconds: float, pid: int | None = None) -> None:
        """The devices go on while the clock's clients stand still: one process's, or all."""
        if not self.server:
            raise OlafError("only a rig with a stepped clock can pause its hosts")
        with self._exclusive():
            self.server.pause(self.now() + round(seconds * SECOND), pid)

    def run(self, until: int) -> None:
        """Serve up to that time, in ns."""
        with self._exclusive():
            names = {cable.descriptor: name for name, cable in self.cables.items() if cable.plugged}
            descriptors, clock, replies = list(names), self._clock, self._replies
            awake_until = 0
            while (now := clock.now()) < until:
                if now >= self._next_step:
                    self._step(now)
                while replies and replies[0][0] <= now:
                    _, _, cable, data = heapq.heappop(replies)
                    cable.write(data)
                    awake_until = now + self._spin
                wake = min(until, self._next_step)
                due = replies[0][0] if replies else wake + self._spin
                if self._spin and (now < awake_until or now >= due - self._spin):
                    ready = spin_until(min(wake, due if replies else awake_until), descriptors)
                else:
                    ready = clock.wait(min(wake, due - self._spin), descriptors)
                for descriptor in ready:
                    self._take(names[descriptor])

    def run_for(self, seconds: float) -> None:
        self.run(self.now() + round(seconds * SECOND))

    def run_until(self, condition: Callable[[], object], within: float) -> bool:
        """Serve until the condition is true, or for so many of the rig's seconds."""
        deadline = self.now() + round(within * SECOND)
        while not condition():
            if self.now() >= deadline:
                return False
            self.run_for(_SLICE)
        return True

    @contextmanager
    def running(self) -> Iterator[Self]:
        """Serve in a thread, so that this one can be the host."""
        done = threading.Event()
        thread = threading.Thread(target=self.run_until, args=(done.is_set, 1e9), daemon=True)
        thread.start()
        try:
            yield self
        finally:
            done.set()
            thread.join()

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        # Python's locks are not fair: with one alone, the serving thread would always win.
        with self._turnstile:
            self._turn.acquire()
        try:
            yield
        finally:
            self._turn.release()

    def _step(self, now: int) -> None:
        self.mechanics.step()
        self._next_step = max(self._next_step, now - _MAX_BACKLOG) + self.mechanics.period
        for cable in self.cables.values():
            self._schedule(cable, cable.advance(now))

    def _take(self, name: str) -> None:
        cable, now = self.cables[name], self._clock.now()
        data = cable.read()
        if self._record:
            self.log.append(Sent(now, name, data))
        self._schedule(cable, cable.carry(data, now))

    def _schedule(self, cable: Cable, replies: list[tuple[int, bytes]]) -> None:
        for due, data in replies:
            heapq.heappush(self._replies, (due, next(self._order), cable, data))
