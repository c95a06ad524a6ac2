"""One bus in a guarded process of its own, as its owner sees it: a driver node, or a command."""

import os
import pickle
import select
import socket
import subprocess
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import Self

from olaf_core.errors import OlafError
from olaf_hardware.bus_messages import BusReport, BusSpec, Damp, Ended, Follow, Keep, receive, send
from olaf_hardware.clock import SECOND, Clock
from olaf_hardware.emulation.stepped_clock import open_clock
from olaf_hardware.guardian import Brake
from olaf_hardware.protocol import load_protocol

START_TIMEOUT = 60.0  # s of real time, for Python to start on a busy computer
REPORT_TIMEOUT = 10 * SECOND  # ns; checking servos can include rebooting them
END_TIMEOUT = SECOND // 2  # ns


class BusProcess:
    """The motors damp until `command`, by 0.3 s after the last one, and however a process ends.

    With an emulator's `clock_path`, the buses of one thread must share one `clock`.
    """

    def __init__(self, spec: BusSpec, clock_path: str = "", clock: Clock | None = None) -> None:
        self.spec = spec
        self.clock = clock or open_clock(clock_path)
        self.report: BusReport | None = None  # the newest that `poll` has seen
        self.ended = ""  # why it no longer runs
        self._brake: Brake | None = None
        self._resets = 0
        self._line, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._hung_up = False
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "olaf_hardware.bus_main", str(theirs.fileno()), spec.name],
                stdin=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # out of reach of the terminal's Ctrl-C and Ctrl-Z
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # it forks, so it has no threads
            )
        assert self._process.stdin
        with suppress(BrokenPipeError), self._process.stdin as pipe:
            pickle.dump((spec, clock_path), pipe)

    def __enter__(self) -> Self:
        try:
            self.wait_until_open()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def pid(self) -> int:
        return self._process.pid

    def wait_until_open(self) -> None:
        """Or raise an `OlafError` that says why the port cannot be had."""
        if not self._brake:
            select.select([self._line], (), (), START_TIMEOUT)
            self.poll()
        if not self._brake:
            raise OlafError(f"bus {self.spec.name}: {self.ended or 'its process did not start'}")

    def command(
        self,
        position: Sequence[float],
        kp: Sequence[float],
        kd: Sequence[float],
    ) -> None:
        """Targets for all of `spec.axes`. If they are refused, the next report says why."""
        axes, now = self.spec.axes, self.clock.now()
        for body in {axis.body for axis in axes}:
            fields = (
                [float(value) for axis, value in zip(axes, row, strict=True) if axis.body == body]
                for row in (position, kp, kd)
            )
            self.order(Follow(body, next(fields), next(fields), next(fields), now))

    def order(self, order: Follow | Keep) -> None:
        send(self._line, order)

    def damp(self) -> None:
        send(self._line, Damp())

    def reset(self) -> None:
        """Damp, clear a fault and check the motors again. Earlier reports no longer count."""
        self._resets += 1
        self.report = None
        send(self._line, Damp(reset=True))

    def poll(self) -> BusReport | None:
        """The newest report, without waiting."""
        for message in () if self._hung_up else receive(self._line):
            if isinstance(message, BusReport):
                self.report = message if message.resets == self._resets else None
            elif isinstance(message, Brake):
                self._brake = message
            elif isinstance(message, Ended):
                self.ended = self.ended or message.reason
            else:
                self._hung_up = True
                if not self.ended:
                    self.ended = "its process and its guardian died"
                    self._stop_motors()
        return self.report

    def wait(self, seconds: float = 0.0) -> BusReport:
        """A report from about that much later. Raises an `OlafError` if the bus has ended."""
        until = self.clock.now() + round(seconds * SECOND)
        fresh = until - min(round(seconds * SECOND), SECOND // 50)
        while True:
            report, now = self.poll(), self.clock.now()
            if self.ended or now > until + REPORT_TIMEOUT:
                raise OlafError(f"bus {self.spec.name}: {self.ended or 'it does not report'}")
            if report and now >= until and report.time >= fresh:
                return report
            self.clock.wait(until if now < until else now + SECOND, (self._line.fileno(),))

    def wait_until_ready(self, seconds: float = 3.0) -> BusReport:
        """The first report with a measured rate and nothing unready, or the last in that time."""
        report = self.wait()
        deadline = self.clock.now() + round(seconds * SECOND)
        while report.unready and not report.fault and self.clock.now() < deadline:
            report = self.wait(0.02)
        return report

    def hang_up(self) -> None:
        """Tell it to stop the motors and end, without waiting for that."""
        with suppress(OSError):
            self._line.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        """Returns when the stop frames are out and the port is free."""
        self.hang_up()
        if not (self._brake and self._wait_for_end()):
            self._process.kill()  # its guardian takes over
            self._wait_for_end()
        self._process.kill()
        self._process.wait()
        self._hung_up = True
        self._line.close()

    def _wait_for_end(self) -> bool:
        deadline = self.clock.now() + END_TIMEOUT
        while not self._hung_up and self.clock.now() < deadline:
            self.clock.wait(deadline, (self._line.fileno(),))
            self.poll()
        return self._hung_up

    def _stop_motors(self) -> None:
        """The last line of defence, with both processes gone."""
        if self._brake:
            spec, protocol = self.spec, load_protocol(self.spec.protocol)
            with (
                suppress(OlafError, OSError),
                closing(protocol.open_port(spec.port, spec.baud, self.clock, False)) as port,
            ):
                self._brake.apply(port, self.clock)
