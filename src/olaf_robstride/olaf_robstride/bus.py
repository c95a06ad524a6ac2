"""The motors on one CAN bus. Each cycle sends every motor one frame, which it answers.

A motor is off until its first set point enables it, and damps when it has none after that. Its
own time-out switches it off if the frames end. Each cycle also reads one motor's voltage or
time-out, in turn; a restart shows as a time-out that is no longer set.
"""

import math
from collections.abc import Sequence
from itertools import cycle, product

from olaf_hardware.can import slcan
from olaf_hardware.can.slcan import Frame
from olaf_hardware.port import Port
from olaf_hardware.protocol import Bus, Motor, Reading, SetPoint
from olaf_robstride import frames
from olaf_robstride.frames import Kind, State
from olaf_robstride.line import TIMEOUT, Line
from olaf_robstride.models import MODELS
from olaf_robstride.preparation import WATCHDOG, SetupError, prepare_motor

_SLACK = 3_000_000  # ns that a reply may take, beyond twice the quickest
_ENABLE_ATTEMPTS = 5  # answered cycles
_RESTARTED = "restarted and lost its settings, as after a brown-out"
_SWITCHED_OFF = "switched itself off, as after a brown-out or a pause longer than its time-out"


class _Drive:
    """What we know of one motor."""

    def __init__(self, motor: Motor) -> None:
        self.id, self.model = motor.id, MODELS[motor.model]
        self.damping = frames.move(self.id, self.model, SetPoint(0.0, 0.0, motor.damping))
        self.trouble = ""  # while it has any, it gets no set point
        self.prepared = False
        self.voltage = math.nan
        self.state: State | None = None  # of this cycle
        self._driven = self._running = False  # it has a set point; it last said that it is on
        self._refusals = 0  # states in a row in which it has stayed off

    def requests(self, point: SetPoint | None) -> list[Frame]:
        self.state, self._driven = None, False
        if point is not None and self.prepared and not self.trouble:
            try:
                command = frames.move(self.id, self.model, point)
            except ValueError as refusal:
                self.trouble = str(refusal)
            else:
                self._driven = True
                enable = [] if self._running else [frames.request(Kind.ENABLE, self.id)]
                return [*enable, command]
        return [self.damping if self._running else frames.stop(self.id)]

    def hear(self, reply: Frame) -> None:
        if state := frames.state_in(reply, self.model):
            self.state = state
        elif (voltage := frames.value_in(reply, frames.VOLTAGE)) is not None:
            self.voltage = voltage
        elif self.prepared and frames.value_in(reply, frames.CAN_TIMEOUT) not in (None, WATCHDOG):
            self.trouble = self.trouble or _RESTARTED

    def reading(self, reported: str) -> Reading | None:
        """`reported` is what its last fault report said."""
        if not (state := self.state):
            return None
        refused = self._driven and not state.running
        self._refusals = self._refusals + 1 if refused else 0
        if causes := reported or state.faults:
            self.trouble = f"reports {causes}"
        elif refused and self._running:  # never enabled again: it may have lost its time-out
            self.trouble = _SWITCHED_OFF
        elif self._refusals >= _ENABLE_ATTEMPTS:
            self.trouble = "does not switch on"
        self._running = state.running
        return Reading(*state[:4], self.voltage, self.trouble)


class RobstrideBus(Bus):
    """It stores nothing in a motor. With `read_only`, it also leaves a motor's faults uncleared."""

    def __init__(self, port: Port, motors: Sequence[Motor]) -> None:
        super().__init__(port, motors)
        self._drives = {motor.id: _Drive(motor) for motor in motors}
        self._line, self._timeout = Line(port), TIMEOUT
        self._read_backs = cycle(product((frames.CAN_TIMEOUT, frames.VOLTAGE), self._drives))

    def prepare(self) -> list[str]:
        self._line, settings = Line(self.port), {}
        self.port.write(slcan.END)  # an earlier host may have left half a line in the adapter
        for motor in self.motors:
            self._drives[motor.id] = drive = _Drive(motor)
            try:
                setup = prepare_motor(self._line, motor, clear_faults=not self.read_only)
            except SetupError as reason:
                drive.trouble = str(reason)
            else:
                drive.prepared, (drive.voltage, settings[motor.id]) = True, setup
        self.encoder_settings = settings
        # Waiting for a slow adapter makes it show as a low rate, and not as missing motors.
        self._timeout = min(_SLACK + 2 * self._line.delay, TIMEOUT)
        return [drive.trouble for drive in self._drives.values()]

    def exchange(self, set_points: Sequence[SetPoint | None]) -> list[Reading | None]:
        drives, line, requests = self._drives, self._line, []
        for drive, point in zip(drives.values(), set_points, strict=True):
            requests += drive.requests(point)
        parameter, id = next(self._read_backs)
        for reply in line.ask([*requests, frames.read(id, parameter)], self._timeout):
            if sender := drives.get(frames.sender_of(reply)):
                sender.hear(reply)
        return [drive.reading(line.faults.get(id, "")) for id, drive in drives.items()]

    def stop_frames(self) -> list[bytes]:
        """Damping, which a motor that is off ignores. Its time-out then switches it off."""
        return [slcan.END + slcan.encode(drive.damping) for drive in self._drives.values()]
