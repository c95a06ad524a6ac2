"""Protocol 2.0 packets: `FF FF FD 00`, id, length, instruction, parameters, CRC."""

import struct
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

BROADCAST = 0xFE

PING, READ, WRITE, REG_WRITE, ACTION, FACTORY_RESET = 0x01, 0x02, 0x03, 0x04, 0x05, 0x06
REBOOT, CLEAR, BACKUP, STATUS = 0x08, 0x10, 0x20, 0x55
SYNC_READ, SYNC_WRITE, FAST_SYNC_READ = 0x82, 0x83, 0x8A
BULK_READ, BULK_WRITE, FAST_BULK_READ = 0x92, 0x93, 0x9A

# A status's error byte: one of these, plus the alert.
FAILED, BAD_INSTRUCTION, BAD_RANGE, BAD_LENGTH, OVER_LIMIT, NO_ACCESS = 1, 2, 4, 5, 6, 7
ALERT = 0x80  # a hardware error, whose cause is in the control table; the data is still good

STATUS_OVERHEAD = 11  # bytes around a status's data
SPAN = struct.Struct("<HH")  # address, size

_HEADER = b"\xff\xff\xfd\x00"
_PATTERN, _STUFFED = b"\xff\xff\xfd", b"\xff\xff\xfd\xfd"
_START = struct.Struct("<4sBH")  # header, id, length of all that follows
_LONGEST = 4096  # bytes; a write of 11 bytes to each of 253 servos is shorter


class Packet(NamedTuple):
    id: int
    instruction: int
    parameters: bytes  # of a status: the error byte, then the data


def _crc_of_byte(byte: int) -> int:
    value = byte << 8
    for _ in range(8):
        value = (value << 1 ^ (0x8005 if value & 0x8000 else 0)) & 0xFFFF
    return value


_CRC_TABLE = [_crc_of_byte(byte) for byte in range(256)]


def crc(data: bytes) -> int:
    """CRC-16/UMTS."""
    value, table = 0, _CRC_TABLE
    for byte in data:
        value = (value & 0xFF) << 8 ^ table[value >> 8 ^ byte]
    return value


def _sealed(frame: bytes) -> bytes:
    return frame + crc(frame).to_bytes(2, "little")


def encode(id: int, instruction: int, parameters: bytes = b"") -> bytes:
    body = (bytes((instruction,)) + parameters).replace(_PATTERN, _STUFFED)
    return _sealed(_START.pack(_HEADER, id, len(body) + 2) + body)


def read(id: int, address: int, size: int) -> bytes:
    return encode(id, READ, SPAN.pack(address, size))


def write(id: int, address: int, data: bytes) -> bytes:
    return encode(id, WRITE, address.to_bytes(2, "little") + data)


def sync_read(ids: Iterable[int], address: int, size: int) -> bytes:
    return encode(BROADCAST, SYNC_READ, SPAN.pack(address, size) + bytes(ids))


def sync_write(address: int, data: Mapping[int, bytes]) -> bytes:
    """By id, all of one size. Nothing to write gives no packet."""
    if not data:
        return b""
    entries = [bytes((id,)) + value for id, value in data.items()]
    return encode(
        BROADCAST, SYNC_WRITE, SPAN.pack(address, len(entries[0]) - 1) + b"".join(entries)
    )


def status(id: int, error: int = 0, data: bytes = b"") -> bytes:
    return encode(id, STATUS, bytes((error,)) + data)


def fast_status(parts: Sequence[tuple[int, int, bytes]]) -> bytes:
    """The one reply to a fast read, from each servo's id, error and data. It is not stuffed."""
    length = 1 + sum(len(data) + 4 for _, _, data in parts)
    frame = _START.pack(_HEADER, BROADCAST, length) + bytes((STATUS,))
    for id, error, data in parts:
        frame = _sealed(frame + bytes((error, id)) + data)
    return frame


class Decoder:
    """Finds the packets in a stream that arrives in any pieces, with any noise."""

    def __init__(self) -> None:
        self.rejected = 0  # headers that began no good packet
        self._rest = b""

    def feed(self, data: bytes) -> list[Packet]:
        stream, packets, done = self._rest + data, [], 0
        while (start := stream.find(_HEADER, done)) >= 0 and len(stream) > start + _START.size:
            _, id, length = _START.unpack_from(stream, start)
            body, end = start + _START.size, start + _START.size + length
            stuffed = id != BROADCAST or stream[body] != STATUS
            if 3 <= length <= _LONGEST:
                if end > len(stream):
                    # Stuffing keeps headers out of a packet, so one there shows a false length.
                    if not stuffed or stream.find(_HEADER, body - 3) < 0:
                        break
                elif crc(stream[start : end - 2]) == stream[end - 2] | stream[end - 1] << 8:
                    parameters = stream[body + 1 : end - 2]
                    if stuffed:
                        parameters = parameters.replace(_STUFFED, _PATTERN)
                    packets.append(Packet(id, stream[body], parameters))
                    done = end
                    continue
            self.rejected += 1
            done = start + len(_HEADER)
        self._rest = stream[start if start >= 0 else max(done, len(stream) - 3) :]
        return packets
