"""A bus of STS servos in position mode.

A goal turns a servo's torque on, so one that is to stay off must never be sent one. A sync write
gets no reply, so each cycle also reads back the settings of one servo in turn.
"""

from collections.abc import Sequence

from olaf_feetech import packet, table
from olaf_feetech.control import Control
from olaf_feetech.line import PADDING, PATIENCE, TURNAROUND, Line
from olaf_feetech.models import MODELS
from olaf_feetech.packet import Packet, sync_write
from olaf_feetech.preparation import NO_ANSWER, SETTINGS, Unfit, prepare_servo
from olaf_hardware.clock import SECOND
from olaf_hardware.port import Port
from olaf_hardware.protocol import Bus, Motor, Reading, SetPoint

_RESTARTED = "restarted and lost its settings, as after a brown-out"
_SLACK = 4_000_000  # ns that a reply may take, beyond twice the quickest
_SECOND_CHANCE = 8_000_000  # ns at most; short, so that a dead bus holds nobody up
_AUDITED = table.LOCK + 1 - table.P_GAIN  # bytes
# At most, with every register written: the frames' overhead, and each servo's data and reply.
_CYCLE_BYTES, _SERVO_BYTES = 6 * 8, 28
_ADAPTER_DELAY = 2_000_000  # ns before a write is on the wire


class FeetechBus(Bus):
    def __init__(self, port: Port, motors: Sequence[Motor]) -> None:
        super().__init__(port, motors)
        self._servos = [self._unknown(motor) for motor in motors]
        self._line = Line(port)
        self._queue = [motor.id for motor in motors]
        self._patience = PATIENCE
        self._turn = 0  # whose settings were read last

    def prepare(self) -> list[str]:
        self._line = line = Line(self.port)
        line.send(b"".join(self.stop_frames()))
        self._servos = [self._unknown(motor) for motor in self.motors]
        for servo, motor in zip(self._servos, self.motors, strict=True):
            try:
                servo.speed_unit, servo.trouble = prepare_servo(line, motor), ""
            except Unfit as reason:
                servo.trouble = str(reason)
        # Waiting for a slow adapter makes it show as a low rate, and not as missing servos.
        self._patience = min(_SLACK + 2 * line.delay, PATIENCE)
        self._queue = [s.id for s in sorted(self._servos, key=lambda s: s.trouble == NO_ANSWER)]
        return [servo.trouble for servo in self._servos]

    def exchange(self, set_points: Sequence[SetPoint | None]) -> list[Reading | None]:
        replies = self._roll_call(self._writes(set_points))
        self._audit([s for s in self._servos if s.id in replies and not s.trouble])
        return [s.read(replies[s.id]) if s.id in replies else None for s in self._servos]

    def stop_frames(self) -> list[bytes]:
        off = sync_write(table.TORQUE, {motor.id: bytes((table.OFF,)) for motor in self.motors})
        return [off + PADDING + off]

    def busy_time(self) -> float:
        """After a sync read, every servo answers in turn whatever the host does."""
        count = len(self.motors)
        wire = self.port.wire_time(_CYCLE_BYTES + _SERVO_BYTES * count)
        return (wire + TURNAROUND * count + _ADAPTER_DELAY) / SECOND

    @staticmethod
    def _unknown(motor: Motor) -> Control:
        return Control(motor.id, MODELS[motor.model], motor.max_torque)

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

    def _roll_call(self, before: bytes) -> dict[int, Packet]:
        """A servo that misses its turn may silence those after it, and so goes to the back."""
        queue = self._queue
        replies = self._states(before, queue, self._patience)
        if missing := [id for id in queue if id not in replies]:
            if cut_off := missing[1:]:
                replies |= self._states(b"", cut_off, min(self._patience, _SECOND_CHANCE))
            turned = [id for id in cut_off + missing[:1] if id not in replies]
            self._queue = [id for id in queue if id in replies] + turned
        return replies

    def _states(self, before: bytes, ids: list[int], patience: int) -> dict[int, Packet]:
        request = before + packet.sync_read(ids, table.PRESENT, table.STATE.size)
        return self._line.ask(request, table.STATE.size, ids, patience)

    def _audit(self, heard: list[Control]) -> None:
        if not heard:
            return
        self._turn += 1
        servo = heard[self._turn % len(heard)]
        request = packet.read(servo.id, table.P_GAIN, _AUDITED)
        if not (reply := self._line.ask(request, _AUDITED, (servo.id,), self._patience)):
            return
        memory = bytes(table.P_GAIN) + reply[servo.id].parameters
        if any(memory[address] != wanted for address, wanted in SETTINGS.items()):
            servo.trouble = _RESTARTED
        if memory[table.P_GAIN] != servo.p:
            servo.p = 0
        if memory[table.TORQUE] != table.ON:
            servo.powered = False
