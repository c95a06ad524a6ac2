"""Emulated servos on one wire: who hears a frame, who answers, and when."""

from collections.abc import Iterator, Mapping

from olaf_core.errors import OlafError, unknown_name
from olaf_feetech import packet, table
from olaf_feetech.emulation.servo import BOOT_TIME, Servo
from olaf_feetech.models import MODELS
from olaf_feetech.packet import BROADCAST, HEADER, Packet
from olaf_hardware.clock import SECOND
from olaf_hardware.emulation.device import FAULTS, EmulatedBus, Shaft

_TURNAROUND = 50_000  # ns before a reply; the manual gives none
_OTHER_MODEL = 2825  # an STS3250

Replies = list[tuple[int, bytes]]


class Chain(EmulatedBus):
    """Each servo is as it left the factory, but for its id and baud rate."""

    def __init__(self, baud: int, actuators: Mapping[int, tuple[str, Shaft]]) -> None:
        if baud not in table.BAUDS:
            raise OlafError(unknown_name("Feetech baud rate", baud, map(str, table.BAUDS)))
        self.baud = baud  # of the host; a servo at another hears nothing
        self.servos: list[Servo] = []
        self._heard = b""
        self._now = self._free_at = 0  # ns
        for id, (model, shaft) in actuators.items():
            self.plug_in(model, shaft, id)

    def plug_in(self, model: str, shaft: Shaft, id: int = 1) -> Servo:
        servo = Servo(MODELS[model], shaft)
        servo.stored[table.ID], servo.stored[table.BAUD] = id, table.BAUDS.index(self.baud)
        servo.restart(0)
        self.servos.append(servo)
        return servo

    def receive(self, data: bytes, now: int) -> Replies:
        self.advance(now)
        self._free_at = max(self._free_at, now) + self._wire_time(len(data))
        self._heard += data
        rate = table.BAUDS.index(self.baud) if self.baud in table.BAUDS else None
        awake = [s for s in self.servos if s.fault != "silent" and s.awake_at <= now]
        hearing = [servo for servo in awake if servo.memory[table.BAUD] == rate]
        return [reply for request in self._requests() for reply in self._handle(request, hearing)]

    def advance(self, now: int) -> Replies:
        if now > self._now:
            self._now = now
            for servo in self.servos:
                servo.advance(now)
        return []

    def inject(self, fault: str, id: int | None = None, value: float = 0.0) -> None:
        if fault not in FAULTS:
            raise OlafError(unknown_name("fault", fault, FAULTS))
        if not (chosen := [servo for servo in self.servos if id in (None, servo.id)]):
            raise OlafError(unknown_name("id", id, (str(servo.id) for servo in self.servos)))
        number = slice(table.MODEL, table.MODEL + 2)
        for servo in chosen:
            if fault == "wrong_model":
                servo.memory[number] = (int(value) & 0xFFFF or _OTHER_MODEL).to_bytes(2, "little")
            elif fault == "error":
                servo.trouble |= int(value) & 0xFF or table.OVERCURRENT
            elif fault == "overload":
                servo.trouble |= table.OVERLOAD
            elif fault == "brownout":
                servo.restart(self._now + BOOT_TIME)
            elif fault == "heal":
                servo.fault, servo.trouble, servo.memory[number] = "", 0, servo.stored[number]
            else:
                servo.fault = fault
            servo.advance(self._now)

    def _requests(self) -> Iterator[Packet]:
        """A frame takes as many bytes as its length says, however late, and whatever they are."""
        while (start := self._heard.find(HEADER)) >= 0:
            heard = self._heard = self._heard[start:]
            if heard[2:3] == b"\xff":
                self._heard = heard[1:]
                continue
            if len(heard) < 4 or len(heard) < 4 + heard[3]:
                return
            body, self._heard = heard[2 : 4 + heard[3]], heard[4 + heard[3] :]
            if len(body) >= 4 and sum(body) & 0xFF == 0xFF:
                yield Packet(body[0], body[2], body[3:-1])
        self._heard = self._heard[-1:]

    def _handle(self, request: Packet, servos: list[Servo]) -> Replies:
        id, instruction, parameters = request
        if instruction in (packet.SYNC_READ, packet.SYNC_WRITE):
            if id != BROADCAST or len(parameters) < 3:
                return []
            address, size, rows = parameters[0], parameters[1], parameters[2:]
            if instruction == packet.SYNC_READ:
                return self._read_in_turn(address, size, rows, servos)
            starts = range(0, len(rows) - size, size + 1)
            writes = {rows[at]: rows[at + 1 : at + 1 + size] for at in starts}
            for servo in servos:
                if servo.id in writes:
                    servo.write(address, writes[servo.id])
            return []
        answers = []
        for servo in servos:
            if id in (own := servo.id, BROADCAST):
                data = self._obey(servo, instruction, parameters)
                due = servo.memory[table.REPLY_LEVEL] or instruction in (packet.PING, packet.READ)
                if data is not None and due and (id != BROADCAST or instruction == packet.PING):
                    answers.append((servo, packet.encode(own, servo.status, data)))
        return self._send(answers)

    def _obey(self, servo: Servo, instruction: int, parameters: bytes) -> bytes | None:
        """The data of its reply, if it has one."""
        if instruction == packet.READ and len(parameters) == 2:
            return servo.read(*parameters) if parameters[1] <= table.SIZE else None
        if instruction == packet.WRITE and parameters:
            servo.write(parameters[0], parameters[1:])
        elif instruction == packet.REG_WRITE:
            servo.registered = parameters
        elif instruction == packet.ACTION and (waiting := servo.registered):
            servo.registered = b""
            servo.write(waiting[0], waiting[1:])
        elif instruction == packet.RESTART:
            servo.restart(self._now + BOOT_TIME)
            return None
        elif instruction not in (packet.PING, packet.ACTION):
            return None
        return b""

    def _read_in_turn(self, address: int, size: int, ids: bytes, servos: list[Servo]) -> Replies:
        """Each servo waits to hear the one before it, so a gap ends the replies."""
        replies: Replies = []
        for id in ids if size <= table.SIZE else ():
            asked = [servo for servo in servos if servo.id == id]
            answers = [(s, packet.encode(id, s.status, s.read(address, size))) for s in asked]
            replies += self._send(answers)
            if len(asked) != 1 or asked[0].fault:
                break
        return replies

    def _send(self, answers: list[tuple[Servo, bytes]]) -> Replies:
        frames = [bytes(len(f)) if s.fault else f for s, f in answers if s.fault != "mute"]
        if not frames:
            return []
        frame = frames[0]
        for other in frames[1:]:  # they talk over each other, never quite in step
            frame = frame[:2] + bytes(a & b for a, b in zip(frame[2:], other, strict=False))
        delay = answers[0][0].memory[table.RETURN_DELAY] * table.RETURN_DELAY_STEP
        self._free_at += _TURNAROUND + delay + self._wire_time(len(frame))
        return [(self._free_at, frame)]

    def _wire_time(self, size: int) -> int:
        return size * 10 * SECOND // self.baud
