"""The motors on one Unitree bus. Each is sent a command in turn, and answers with its state."""

from collections.abc import Iterator, Sequence
from math import nan

from olaf_core.errors import OlafError
from olaf_hardware.clock import SECOND
from olaf_hardware.port import Port
from olaf_hardware.protocol import Bus, Motor, Reading, SetPoint
from olaf_unitree.drives import MAX_GAIN, Drive
from olaf_unitree.frames import Reply
from olaf_unitree.line import Line

SLACK = SECOND // 500  # ns that a reply may take, beyond twice the usual

_LONGEST_CYCLE = SECOND // 28  # ns while powered, so that the watchdog gets its turn in time
_LATE_REPLY_WINDOW = SECOND // 10  # ns after a lost reply, in which it may still turn up
_MODE_LAG = 2  # replies that may still show the mode before the one asked for


class UnitreeBus(Bus):
    def __init__(self, drive: Drive, port: Port, motors: Sequence[Motor]) -> None:
        super().__init__(port, motors)
        self._drive, self._line = drive, Line(drive, port)
        self._ids = [motor.id for motor in motors]
        self._damping = [self._damping_frame(motor) for motor in motors]
        self._wire_time = port.wire_time(drive.layout.command_size + drive.layout.reply_size)
        self._timeout = SLACK + 2 * self._wire_time
        self._drain_until = 0
        self._in_other_mode = [0] * len(motors)  # replies in a row
        self._refusals = [""] * len(motors)  # why the last set point was not sent

    def prepare(self) -> list[str]:
        probes = [self._line.probe(id) for id in self._ids]
        # Waiting for a slow adapter makes it show as a low rate, and not as missing motors.
        delays = [probe.delay for probe in probes if probe.reply]
        self._timeout = SLACK + 2 * max(min(delays, default=0), self._wire_time)
        self._drain_until = self.port.clock.now() + _LATE_REPLY_WINDOW
        return [
            f"reports {self._drive.complaint(reply[6])}" if reply and reply[6] else trouble
            for reply, _, trouble in probes
        ]

    def exchange(self, set_points: Sequence[SetPoint | None]) -> list[Reading | None]:
        if self._drain_until:
            # Replies have no sequence number, so one left waiting would pass for the next.
            self._line.drain()
            if self.port.clock.now() > self._drain_until:
                self._drain_until = 0
        timeout = self._timeout
        if any(set_points):
            timeout = min(timeout, _LONGEST_CYCLE // len(set_points))
        readings: list[Reading | None] = []
        frames, reply = self._frames(set_points), None
        frame = next(frames, b"")
        for index, id in enumerate(self._ids):
            self.port.write(frame)
            # While the line is busy anyway: the next command, and the reply before this one.
            frame = next(frames, b"")
            if index:
                readings.append(self._reading(index - 1, reply))
            reply = self._line.read_reply(id, timeout)
        if self._ids:
            readings.append(self._reading(len(readings), reply))
        return readings

    def stop_frames(self) -> list[bytes]:
        return list(self._damping)

    def _frames(self, set_points: Sequence[SetPoint | None]) -> Iterator[bytes]:
        drive = self._drive
        for index, (id, set_point) in enumerate(zip(self._ids, set_points, strict=True)):
            frame, self._refusals[index] = self._damping[index], ""
            if set_point is not None:
                try:
                    frame = drive.command(id, drive.run, *set_point)
                except ValueError as refusal:
                    self._refusals[index] = str(refusal)
            yield frame

    def _reading(self, index: int, reply: Reply | None) -> Reading | None:
        if reply is None:
            self._drain_until = self.port.clock.now() + _LATE_REPLY_WINDOW
            return None
        drive, complaint = self._drive, self._refusals[index]
        _, mode, torque, speed, position, celsius, error = reply
        strays = 0 if mode == drive.run else self._in_other_mode[index] + 1
        self._in_other_mode[index] = strays
        if error:
            complaint = drive.complaint(error)
        elif strays > _MODE_LAG:
            complaint = f"mode {mode}, though mode {drive.run} was asked for"
        angle, velocity = position / drive.position, speed / drive.speed
        return Reading(angle, velocity, torque / drive.torque, float(celsius), nan, complaint)

    def _damping_frame(self, motor: Motor) -> bytes:
        drive = self._drive
        if motor.id not in drive.ids:  # a broadcast would drive every joint to one target
            raise OlafError(
                f"{self.port.path}: id {motor.id} is not from 0 to {drive.ids[-1]}, "
                f"as that of a {drive.model} must be"
            )
        try:
            return drive.command(motor.id, drive.run, kd=min(motor.damping, MAX_GAIN / drive.kd))
        except ValueError as error:
            raise OlafError(f"{self.port.path}: the damping of id {motor.id}: {error}") from None
