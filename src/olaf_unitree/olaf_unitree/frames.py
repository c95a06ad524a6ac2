"""The bytes of commands and replies. Every value here is in the wire's own counts.

Frames are plain tuples, since a bus handles thousands a second.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from struct import Struct
from typing import TypeVar

from olaf_unitree.crc import kermit, mpeg2_of_words

Command = tuple[int, int, int, int, int, int, int]  # id, mode, torque, speed, position, kp, kd
Reply = tuple[int, int, int, int, int, int, int]  # id, mode, torque, speed, position, °C, error
Frame = TypeVar("Frame")


class FrameLayout(ABC):
    """Packing raises `struct.error` for what overflows. Unpacking gives None for a bad frame."""

    command_header = b"\xfe\xee"
    reply_header: bytes
    command_size: int
    reply_size: int

    @abstractmethod
    def pack_command(self, command: Command) -> bytes: ...

    @abstractmethod
    def unpack_command(self, frame: bytes) -> Command | None: ...

    @abstractmethod
    def pack_reply(self, reply: Reply) -> bytes: ...

    @abstractmethod
    def unpack_reply(self, frame: bytes) -> Reply | None: ...

    def commands(self, data: bytes) -> tuple[list[Command], bytes]:
        """The good commands in a stream, and the tail to put before its next bytes."""
        return _split(data, self.command_header, self.command_size, self.unpack_command)

    def replies(self, data: bytes) -> tuple[list[Reply], bytes]:
        """The same for replies."""
        return _split(data, self.reply_header, self.reply_size, self.unpack_reply)


def _split(
    data: bytes, header: bytes, size: int, unpack: Callable[[bytes], Frame | None]
) -> tuple[list[Frame], bytes]:
    frames: list[Frame] = []
    start = 0
    while (found := data.find(header, start)) >= 0:
        if found + size > len(data):
            return frames, data[found:]
        if (frame := unpack(data[found : found + size])) is None:
            start = found + 1  # a real frame may begin inside this false one
        else:
            frames.append(frame)
            start = found + size
    return frames, header[:1] if data.endswith(header[:1], start) else b""


class GoLayout(FrameLayout):
    reply_header = b"\xfd\xee"
    command_size, reply_size = 17, 16
    # The gains are unsigned, but the maker's library never sets their top bit.
    _command = Struct("<2sBhhihh")
    _reply = Struct("<2sBhhibH")

    def pack_command(self, command: Command) -> bytes:
        id, mode, torque, speed, position, kp, kd = command
        head = id | mode << 4
        body = self._command.pack(self.command_header, head, torque, speed, position, kp, kd)
        return body + kermit(body)

    def unpack_command(self, frame: bytes) -> Command | None:
        if len(frame) != 17 or frame[:2] != self.command_header or kermit(frame[:15]) != frame[15:]:
            return None
        _, head, torque, speed, position, kp, kd = self._command.unpack_from(frame)
        return head & 15, head >> 4 & 7, torque, speed, position, kp & 0xFFFF, kd & 0xFFFF

    def pack_reply(self, reply: Reply) -> bytes:
        id, mode, torque, speed, position, celsius, error = reply
        head = id | mode << 4
        body = self._reply.pack(self.reply_header, head, torque, speed, position, celsius, error)
        return body + kermit(body)

    def unpack_reply(self, frame: bytes) -> Reply | None:
        # The header matters: sixteen zero bytes have a good checksum.
        if len(frame) != 16 or frame[:2] != self.reply_header or kermit(frame[:14]) != frame[14:]:
            return None
        _, head, torque, speed, position, celsius, flags = self._reply.unpack_from(frame)
        return head & 15, head >> 4 & 7, torque, speed, position, celsius, flags & 7


class A1Layout(FrameLayout):
    reply_header = b"\xfe\xee"
    command_size, reply_size = 34, 78
    # In both, two more bytes come before the checksum, which does not cover them.
    _command = Struct("<2sBxBB6xhhihh4x")
    _reply = Struct("<2sBxBxbB4xhh14xi38x")

    def pack_command(self, command: Command) -> bytes:
        id, mode, torque, speed, position, kp, kd = command
        header = self.command_header
        body = self._command.pack(header, id, mode, 0xFF, torque, speed, position, kp, kd)
        return body + b"\0\0" + mpeg2_of_words(body)

    def unpack_command(self, frame: bytes) -> Command | None:
        if len(frame) != 34 or mpeg2_of_words(frame[:28]) != frame[30:]:
            return None
        header, id, mode, _, torque, speed, position, kp, kd = self._command.unpack_from(frame)
        command = id, mode, torque, speed, position, kp, kd
        return command if header == self.command_header else None

    def pack_reply(self, reply: Reply) -> bytes:
        id, mode, torque, speed, position, celsius, error = reply
        header = self.reply_header
        body = self._reply.pack(header, id, mode, celsius, error, torque, speed, position)
        return body + b"\0\0" + mpeg2_of_words(body)

    def unpack_reply(self, frame: bytes) -> Reply | None:
        if len(frame) != 78 or mpeg2_of_words(frame[:72]) != frame[74:]:
            return None
        header, id, mode, celsius, error, torque, speed, position = self._reply.unpack_from(frame)
        reply = id, mode, torque, speed, position, celsius, error
        return reply if header == self.reply_header else None
