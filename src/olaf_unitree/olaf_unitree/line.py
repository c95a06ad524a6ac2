"""One question and one answer on the half-duplex line."""

from typing import NamedTuple

from olaf_hardware.clock import SECOND
from olaf_hardware.port import Port
from olaf_unitree.drives import DRIVES, IDLE, Drive
from olaf_unitree.frames import Reply

TIMEOUT = SECOND // 40  # ns for a first answer; a USB adapter may keep it back for 16 ms
NO_ANSWER = "does not answer"

_TRIES = 3
_KEPT = 1024  # bytes of noise that are kept, to explain a failure


class Probe(NamedTuple):
    reply: Reply | None
    delay: int  # ns, of the quickest reply
    trouble: str  # why there is none


class Line:
    def __init__(self, drive: Drive, port: Port) -> None:
        self._drive, self._port, self._layout = drive, port, drive.layout
        self._heard = b""  # while the last unanswered question was open

    def read_reply(self, id: int, timeout: int) -> Reply | None:
        """The reply of this id. Noise, an adapter's echo and others' late replies are skipped."""
        port, layout = self._port, self._layout
        deadline = port.clock.now() + timeout
        data = port.read(deadline)
        reply = layout.unpack_reply(data)
        if reply is not None and reply[0] == id:
            return reply
        heard = tail = b""
        while data:
            heard = (heard + data)[-_KEPT:]
            replies, tail = layout.replies(tail + data)
            for reply in reversed(replies):
                if reply[0] == id:
                    return reply
            if port.clock.now() >= deadline:  # endless noise must not hold the loop
                break
            data = port.read(deadline)
        self._heard = heard
        return None

    def drain(self) -> None:
        """Forget what has arrived unasked."""
        self._port.read(0)

    def probe(self, id: int) -> Probe:
        """Poll an id a few times, with a long timeout and no torque."""
        frame, clock = self._drive.command(id, IDLE), self._port.clock
        found, quickest, trouble = None, TIMEOUT, NO_ANSWER
        for _ in range(_TRIES):
            self.drain()
            start = clock.now()
            self._port.write(frame)
            if (reply := self.read_reply(id, TIMEOUT)) is not None:
                found, quickest = reply, min(quickest, clock.now() - start)
            elif heard := self._heard.replace(frame, b""):
                trouble = self._explain(heard)
        return Probe(found, quickest, "" if found else trouble)

    def _explain(self, heard: bytes) -> str:
        if not any(heard):
            return "answers with zero bytes only; check the adapter and its A and B wires"
        for drive in DRIVES:
            if not drive.layout.replies(heard)[0]:
                continue
            if drive is self._drive:
                return NO_ANSWER  # those were another id's, and late
            return f"is the wrong model: it answers as the {drive.model}, not {self._drive.model}"
        return "answers with unreadable bytes; check the baud rate, and that no other has this id"
