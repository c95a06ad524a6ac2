"""A second process on a bus's port, which stops the motors if the first dies or hangs."""

import os
import signal
import socket
import struct
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from olaf_core.deadlines import STALE_AFTER
from olaf_hardware.bus_messages import Ended, send
from olaf_hardware.clock import SECOND, Clock
from olaf_hardware.port import Port

HUNG_AFTER = STALE_AFTER  # ns from the start of a powered cycle; a death is acted on at once
BEAT_EVERY = SECOND // 100  # ns
MAX_REPLACED = 3  # guardians; if more die, something is wrong with the computer
ROUNDS = 3  # of stop frames, since no reply is read and noise or half a frame can spoil one

_BEAT = struct.Struct("q")  # when to step in; zero while nothing has torque


@dataclass(frozen=True)
class Brake:
    """All that it takes to stop a bus's motors, knowing nothing of their protocol."""

    frames: Sequence[bytes]
    reply_time: float  # s
    busy_time: float = 0.0  # s for which a cycle that was broken off may still hold the line

    def apply(self, port: Port, clock: Clock) -> None:
        pause = round(self.reply_time * SECOND)
        clock.wait(clock.now() + pause)  # a reply may be on the line
        quiet = clock.now() + round(self.busy_time * SECOND)
        for _ in range(ROUNDS):
            for frame in self.frames:
                with suppress(OSError):  # unplugged: there is nothing more that software can do
                    port.write(frame)
                clock.wait(clock.now() + port.wire_time(len(frame)) + pause)
            # The line is half-duplex, so the first round may have collided with replies.
            if clock.now() < quiet:
                clock.wait(quiet)


class Guardian:
    """The bus process's side. It forks the guardian, and replaces one that dies or is stopped.

    `clock` is for the guardian alone, and must not have been waited on.
    """

    def __init__(self, port: Port, brake: Brake, clock: Clock, owner: socket.socket) -> None:
        self.replaced = self._deaths = 0
        self._pid = self._pipe = self._next_beat = 0
        self._powered = False
        self._port, self._brake, self._clock, self._owner = port, brake, clock, owner
        self._start()

    @property
    def failing(self) -> bool:
        return self._deaths > MAX_REPLACED

    def beat(self, now: int, powered: bool) -> None:
        """Call before each cycle. `powered` if any motor has torque, or is about to."""
        if now < self._next_beat and powered == self._powered:
            return
        if not self.failing and self._is_gone():
            os.close(self._pipe)
            self.replaced += 1
            self._start()
        if powered or self._powered:
            with suppress(BlockingIOError, BrokenPipeError):
                os.write(self._pipe, _BEAT.pack(now + HUNG_AFTER if powered else 0))
        self._next_beat, self._powered = now + BEAT_EVERY, powered

    def _is_gone(self) -> bool:
        pid, status = os.waitpid(self._pid, os.WNOHANG | os.WUNTRACED)
        if pid and os.WIFSTOPPED(status):
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
        elif pid:  # one that was only stopped may have been paused along with this process
            self._deaths += 1
        return bool(pid)

    def _start(self) -> None:
        self._next_beat, self._powered = 0, False
        bus_pid = os.getpid()
        beats, self._pipe = os.pipe2(os.O_NONBLOCK)
        self._pid = os.fork()
        if self._pid:
            os.close(beats)
            return
        try:
            os.setsid()  # a signal to the bus process's group must not take both
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            _close_all_but(beats, self._port.descriptor, self._owner.fileno())
            self._guard(bus_pid, beats)
        finally:
            os._exit(0)

    def _guard(self, bus_pid: int, beats: int) -> None:
        reason = "its guardian failed"
        try:
            reason = _watch(beats, self._clock)
        finally:
            if os.getppid() == bus_pid:  # were it to wake, it would send torque after our damping
                with suppress(ProcessLookupError):
                    os.kill(bus_pid, signal.SIGKILL)
            self._brake.apply(self._port, self._clock)
            send(self._owner, Ended(reason))


def _watch(beats: int, clock: Clock) -> str:
    """Returns when the motors must be stopped, with the reason."""
    deadline = 0
    while True:
        if clock.wait(deadline or clock.now() + SECOND, (beats,)):
            data = os.read(beats, 512 * _BEAT.size)
            if not data:
                return "its process died"
            (deadline,) = _BEAT.unpack(data[-_BEAT.size :])
        elif deadline:
            return f"its process hung for {HUNG_AFTER / SECOND:g} s"


def _close_all_but(*kept: int) -> None:
    first = 3
    for descriptor in (*sorted(kept), os.sysconf("SC_OPEN_MAX")):
        os.closerange(first, descriptor)
        first = descriptor + 1
