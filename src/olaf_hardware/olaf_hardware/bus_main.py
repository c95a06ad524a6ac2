"""The program of a bus's process. It loads no ROS, and its owner is a `BusProcess`."""

import gc
import pickle
import signal
import socket
import sys
import traceback

from olaf_core.errors import OlafError
from olaf_hardware.bus_loop import BusLoop
from olaf_hardware.bus_messages import STEP, BusSpec, Ended, receive, send
from olaf_hardware.clock import SECOND
from olaf_hardware.emulation.stepped_clock import open_clock
from olaf_hardware.gears import open_at_joints
from olaf_hardware.guardian import Brake, Guardian
from olaf_hardware.protocol import load_protocol


class BusProgram:
    def __init__(self, spec: BusSpec, clock_path: str, owner: socket.socket) -> None:
        self._spec, self._owner = spec, owner
        self._clock = open_clock(clock_path)
        protocol = load_protocol(spec.protocol)
        self._port = protocol.open_port(spec.port, spec.baud, self._clock)
        bus = open_at_joints(protocol, self._port, spec)
        self._brake = Brake(bus.stop_frames(), protocol.reply_time, bus.busy_time())
        self._loop = BusLoop(spec, bus, protocol.sector, self._clock)
        gc.freeze()  # a full collection of what is loaded would take many cycles
        self._guardian = Guardian(self._port, self._brake, open_clock(clock_path), owner)
        self._ending = ""

    def run(self) -> str:
        """Until the owner hangs up or something breaks; the motors are stopped in any case."""
        signal.signal(signal.SIGTERM, self._on_terminate)
        try:
            send(self._owner, self._brake)
            self._cycle()
        except OSError as error:
            return f"{self._spec.port} failed, as when it is unplugged: {error}"
        finally:
            self._brake.apply(self._port, self._clock)
            self._port.close()
        return self._ending

    def _cycle(self) -> None:
        clock, loop, owner, guardian = self._clock, self._loop, self._owner, self._guardian
        period = round(SECOND / self._spec.rate)
        due = reported = clock.now()
        while not self._ending:
            start = clock.now()
            for order in receive(owner):
                if order is None:
                    self._ending = "its owner has gone"
                    return
                loop.obey(order, start)
            guardian.beat(start, loop.live)
            if guardian.failing:
                self._ending = "its guardian keeps dying"
                return
            now = loop.cycle(start)
            # Only the last cycles before a tick are reported, since only they will be read.
            if -now % STEP < 2 * max(period, now - start) or now - reported >= STEP:
                reported, report = now, loop.report(now)
                if guardian.replaced:
                    warning = f"the guardian of {self._spec.port} was lost, and was replaced"
                    report = report._replace(warnings=(*report.warnings, warning))
                send(owner, report)
            due = max(due + period, now - period)  # one late cycle is made up, and no more
            if due > now:
                clock.wait(due)

    def _on_terminate(self, *_: object) -> None:
        self._ending = "its process was told to end"


def main() -> None:
    # Ctrl-C is for the owner, who may want to sit him down first.
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    with socket.socket(fileno=int(sys.argv[1])) as owner:
        try:
            spec, clock_path = pickle.load(sys.stdin.buffer)
            reason = BusProgram(spec, clock_path, owner).run()
        except OlafError as error:
            reason = str(error)
        except Exception as error:
            traceback.print_exc()
            reason = f"its process failed: {error!r}"
        send(owner, Ended(reason))


if __name__ == "__main__":
    main()
