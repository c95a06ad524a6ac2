"""A bus of STS servos in position mode.

A goal turns a servo's torque on, so one that is to stay off must never be sent one. A sync write
gets no reply, so each cycle also reads back the settings of one servo in turn.
"""

from collections.abc import Sequence

from olaf_feetech import packet, table
from olaf_feetech.control import Control
from olaf_feetech.line import PADDING, TIMEOUT, TURNAROUND, Line
from olaf_feetech.packet import Packet, sync_write
from olaf_feetech.preparation import NO_ANSWER, SetupError, prepare_servo
from olaf_hardware.clock import SECOND
from olaf_hardware.port import Port
from olaf_hardware.protocol import Bus, Motor, Reading, SetPoint

_RESTARTED = "restarted and lost its settings, as after a brown-out"
_SLACK = 4_000_000  # ns that a reply may take, beyond twice the quickest
_RETRY_TIMEOUT = 8_000_000  # ns at most; short, so that a dead bus holds nobody up
_READ_BACK = table.LOCK + 1 - table.RETURN_DELAY  # bytes, which hold every setting
# At most, with every register written: the frames' overhead, and each servo's data and reply.
_CYCLE_BYTES, _SERVO_BYTES = 6 * 8, 28
_ADAPTER_DELAY = 2_000_000  # ns before a write is on the wire


class FeetechBus(Bus):
    """It stores nothing in a servo, so `read_only` makes no difference."""

    def __init__(self, port: Port, motors: Sequence[Motor]) -> None:
        super().__init__(port, motors)
        self._servos = [Control(motor) for motor in motors]
        self._line = Line(port)
        self._queue = [motor.id for motor in motors]
        self._timeout = TIMEOUT
        self._turn = 0  # whose settings were read last

    def prepare(self) -> list[str]:
        self._line = line = Line(self.port)
        line.send(b"".join(self.stop_frames()))
        for at, motor in enumerate(self.motors):
            try:
                self._servos[at] = prepare_servo(line, motor)
            except SetupError as reason:
                self._servos[at] = Control(motor, str(reason))
        self.encoder_settings = {s.id: s.encoder_settings for s in self._servos if not s.trouble}
        # Waiting for a slow adapter makes it show as a low rate, and not as missing servos.
        self._timeout = min(_SLACK + 2 * line.delay, TIMEOUT)
        self._queue = [s.id for s in sorted(self._servos, key=lambda s: s.trouble == NO_ANSWER)]
        return [servo.trouble for servo in self._servos]

    def exchange(self, set_points: Sequence[SetPoint | None]) -> list[Reading | None]:
        replies = self._read_all(self._writes(set_points))
        self._read_back([s for s in self._servos if s.id in replies and not s.trouble])
        return [s.read(replies[s.id]) if s.id in replies else None for s in self._servos]

    def stop_frames(self) -> list[bytes]:
        off = sync_write(table.TORQUE, {motor.id: bytes((table.OFF,)) for motor in self.motors})
        return [off + PADDING + off]

    def busy_time(self) -> float:
        """After a sync read, every servo answers in turn whatever the host does."""
        count = len(self.motors)
        wire = self.port.wire_time(_CYCLE_BYTES + _SERVO_BYTES * count)
        return (wire + TURNAROUND * count + _ADAPTER_DELAY) / SECOND

    def _writes(self, set_points: Sequence[SetPoint | None]) -> bytes:
        off, on, gains, goals = {}, {}, {}, {}
        for servo, point in zip(self._servos, set_points, strict=True):
            id, p = servo.id, servo.p
            if point is None or not servo.can_follow(point):
                off[id], servo.powered = bytes((table.OFF,)), False
                continue
            goals[id] = servo.command(point)
            if servo.p != p:
                gains[id] = bytes((servo.p,))
            if not servo.powered:
                on[id], servo.powered = bytes((table.ON,)), True
        # The torque comes last, so that it never pulls to an old goal.
        return (
            sync_write(table.TORQUE, off)
            + sync_write(table.P_GAIN, gains)
            + sync_write(table.GOAL, goals)
            + sync_write(table.TORQUE, on)
        )

    def _read_all(self, before: bytes) -> dict[int, Packet]:
        """A servo that misses its turn may silence those after it, and so goes to the back."""
        queue = self._queue
        replies = self._states(before, queue, self._timeout)
        if missing := [id for id in queue if id not in replies]:
            if cut_off := missing[1:]:
                replies |= self._states(b"", cut_off, min(self._timeout, _RETRY_TIMEOUT))
            turned = [id for id in cut_off + missing[:1] if id not in replies]
            self._queue = [id for id in queue if id in replies] + turned
        return replies

    def _states(self, before: bytes, ids: list[int], timeout: int) -> dict[int, Packet]:
        request = before + packet.sync_read(ids, table.PRESENT, table.STATE.size)
        return self._line.ask(request, table.STATE.size, ids, timeout)

    def _read_back(self, heard: list[Control]) -> None:
        if not heard:
            return
        self._turn += 1
        servo = heard[self._turn % len(heard)]
        request = packet.read(servo.id, table.RETURN_DELAY, _READ_BACK)
        if not (reply := self._line.ask(request, _READ_BACK, (servo.id,), self._timeout)):
            return
        memory = bytes(table.RETURN_DELAY) + reply[servo.id].parameters
        if not all(memory.startswith(wanted, at) for at, wanted in servo.settings.items()):
            servo.trouble = _RESTARTED
        if memory[table.P_GAIN] != servo.p:
            servo.p = 0
        if memory[table.TORQUE] != table.ON:
            servo.powered = False
