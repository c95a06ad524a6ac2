"""Emulated servos on one line: who hears a packet, who answers, and when."""

from collections.abc import Mapping
from functools import reduce

from olaf_core.errors import OlafError, unknown_name
from olaf_dynamixel import packet, table
from olaf_dynamixel.emulation.instructions import group_reads, group_writes, obey
from olaf_dynamixel.emulation.servo import BOOT_TIME, Servo
from olaf_dynamixel.models import MODELS
from olaf_dynamixel.packet import BROADCAST, Packet
from olaf_hardware.clock import SECOND
from olaf_hardware.emulation.device import EmulatedBus, Shaft

FAULTS = ("silent", "mute", "zeros", "wrong_model", "error", "overload", "brownout", "heal")

_TURNAROUND = 20_000  # ns before a reply, on top of the return delay; the manual gives none
_FAST_READS = (packet.FAST_SYNC_READ, packet.FAST_BULK_READ)

Replies = list[tuple[int, bytes]]


class Chain(EmulatedBus):
    """Each servo is as it left the factory, but for its id and baud rate."""

    def __init__(self, baud: int, actuators: Mapping[int, tuple[str, Shaft]]) -> None:
        self.baud = baud  # of the host; a servo at another hears nothing
        self.servos: list[Servo] = []
        self._decoder = packet.Decoder()
        self._now = self._free_at = 0  # ns
        for id, (model, shaft) in actuators.items():
            self.plug_in(model, shaft, id, baud)

    def plug_in(
        self, model: str, shaft: Shaft, id: int = table.FACTORY_ID, baud: int = table.FACTORY_BAUD
    ) -> Servo:
        if baud not in table.BAUDS:
            raise OlafError(unknown_name("Dynamixel baud rate", baud, map(str, table.BAUDS)))
        servo = Servo(MODELS[model], shaft)
        servo.table[table.ID], servo.table[table.BAUD] = id, table.BAUDS.index(baud)
        self.servos.append(servo)
        return servo

    def receive(self, data: bytes, now: int) -> Replies:
        self.advance(now)
        self._free_at = max(self._free_at, now) + self._wire_time(len(data))
        hearing = [
            servo
            for servo in self.servos
            if table.BAUDS[servo.table.memory[table.BAUD]] == self.baud and servo.fault != "silent"
        ]
        replies = []
        for request in self._decoder.feed(data):
            awake = [servo for servo in hearing if servo.awake_at <= now]
            for servo in awake:
                servo.last_packet = now
            replies += self._handle(request, awake, now)
        return replies

    def advance(self, now: int) -> Replies:
        self._now = now
        for servo in self.servos:
            servo.watch(now)
        return []

    def inject(self, fault: str, id: int | None = None, value: float = 0.0) -> None:
        if fault not in FAULTS:
            raise OlafError(unknown_name("fault", fault, FAULTS))
        if not (chosen := [servo for servo in self.servos if id in (None, servo.id)]):
            raise OlafError(unknown_name("id", id, (str(servo.id) for servo in self.servos)))
        for servo in chosen:
            if fault == "wrong_model":
                others = (m.number for m in MODELS.values() if m.number != servo.model.number)
                servo.table[table.MODEL] = int(value) or next(others)
            elif fault in ("error", "overload"):
                servo.trouble |= int(value) & 0xFF if fault == "error" and value else table.OVERLOAD
            elif fault == "brownout":
                servo.restart(self._now + BOOT_TIME)
            elif fault == "heal":  # a shutdown outlasts its cause, until a reboot
                servo.fault, servo.trouble = "", 0
                servo.table[table.MODEL] = servo.model.number
            else:
                servo.fault = fault
            servo.watch(self._now)

    def _handle(self, request: Packet, servos: list[Servo], now: int) -> Replies:
        id, instruction, parameters = request
        if instruction == packet.STATUS:
            return []
        if id == BROADCAST and instruction in (packet.SYNC_WRITE, packet.BULK_WRITE):
            writes = group_writes(instruction, parameters)
            for servo in servos:
                if servo.id in writes:
                    servo.write(*writes[servo.id])
                if (other := servo.table.memory[table.SECONDARY_ID]) in writes:
                    servo.write(*writes[other])
            return []
        if id == BROADCAST and instruction in (packet.SYNC_READ, packet.BULK_READ, *_FAST_READS):
            return self._read_in_turn(instruction, parameters, servos)
        level = {packet.PING: 0, packet.READ: 1}.get(instruction, 2)
        answers: dict[int, list[tuple[Servo, bytes]]] = {}
        for servo in servos:
            if id in (own := servo.id, BROADCAST):
                error, data = obey(servo, instruction, parameters, now)
                if _talks(servo, level) and (id != BROADCAST or instruction == packet.PING):
                    frame = packet.status(own, error | servo.alert, data)
                    answers.setdefault(own, []).append((servo, frame))
        replies, start = [], self._free_at
        for own in sorted(answers):
            if id == BROADCAST:
                self._free_at = max(self._free_at, start + own * table.PING_SLOT)
            replies.append(self._send(answers[own]))
        return replies

    def _read_in_turn(self, instruction: int, parameters: bytes, servos: list[Servo]) -> Replies:
        """Each servo waits to hear the one before it, so a gap ends the replies."""
        by_id: dict[int, list[Servo]] = {}
        for servo in servos:
            if _talks(servo, 1):
                by_id.setdefault(servo.id, []).append(servo)
        reads, replies, parts = group_reads(instruction, parameters), [], []
        for id, address, size in reads:
            if id not in by_id:
                break
            answers = []
            for servo in by_id[id]:
                error, data = servo.read(address, size)
                answers.append((servo, packet.status(id, error | servo.alert, data)))
            if instruction in _FAST_READS:
                parts.append((id, error | servo.alert, data))
            else:
                replies.append(self._send(answers))
            if servo.fault == "zeros" or len(answers) > 1:
                break
        if parts and len(parts) == len(reads):
            replies.append(self._send([(servo, packet.fast_status(parts))]))
        return replies

    def _send(self, answers: list[tuple[Servo, bytes]]) -> tuple[int, bytes]:
        servo, frame = answers[0]
        if len(answers) > 1:  # servos of one id talk over each other, never quite in step
            frame = reduce(_collide, (frame for _, frame in answers))
        if servo.fault == "zeros":
            frame = bytes(len(frame))
        delay = servo.table.memory[table.RETURN_DELAY] * table.RETURN_DELAY_STEP
        self._free_at += _TURNAROUND + delay + self._wire_time(len(frame))
        return self._free_at, frame

    def _wire_time(self, size: int) -> int:
        return size * 10 * SECOND // self.baud


def _talks(servo: Servo, level: int) -> bool:
    return servo.fault != "mute" and servo.table.memory[table.STATUS_LEVEL] >= level


def _collide(first: bytes, second: bytes) -> bytes:
    return first[:4] + bytes(a & b for a, b in zip(first[4:], second, strict=False))
