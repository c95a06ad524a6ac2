"""Feetech's frames: FF FF, id, length, instruction or status, parameters, and an inverted sum."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

HEADER = b"\xff\xff"
OVERHEAD = 6  # bytes of a frame that are not parameters
LONGEST = 250  # bytes of a frame, as in the maker's library
BROADCAST = 0xFE

PING, READ, WRITE, REG_WRITE, ACTION, RESTART = 0x01, 0x02, 0x03, 0x04, 0x05, 0x08
SYNC_READ, SYNC_WRITE = 0x82, 0x83


class Packet(NamedTuple):
    id: int
    code: int  # an instruction, or a servo's status
    parameters: bytes


def encode(id: int, code: int, parameters: bytes = b"") -> bytes:
    body = bytes((id, len(parameters) + 2, code)) + parameters
    return HEADER + body + bytes((~sum(body) & 0xFF,))


def read(id: int, address: int, size: int) -> bytes:
    return encode(id, READ, bytes((address, size)))


def sync_read(ids: Sequence[int], address: int, size: int) -> bytes:
    return encode(BROADCAST, SYNC_READ, bytes((address, size, *ids)))


def sync_write(address: int, data: Mapping[int, bytes]) -> bytes:
    """Equal amounts of data by id, in as many frames as that takes. No servo answers."""
    rows = [bytes((id,)) + row for id, row in data.items()]
    if not rows:
        return b""
    head, most = bytes((address, len(rows[0]) - 1)), (LONGEST - OVERHEAD - 2) // len(rows[0])
    return b"".join(
        encode(BROADCAST, SYNC_WRITE, head + b"".join(rows[at : at + most]))
        for at in range(0, len(rows), most)
    )


def replies(data: bytes, size: int) -> tuple[list[Packet], bytes]:
    """The sound frames with `size` parameters, and the tail in which another may have begun.

    Nothing is stuffed, so a header may lie in a payload. Knowing the size, a damaged length
    swallows no later frame.
    """
    found, at, total = [], 0, size + OVERHEAD
    while 0 <= (start := data.find(HEADER, at)) <= len(data) - total:
        frame = data[start : start + total]
        if frame[3] == size + 2 and frame[2] < BROADCAST and sum(frame[2:]) & 0xFF == 0xFF:
            found.append(Packet(frame[2], frame[4], frame[5:-1]))
            at = start + total
        else:
            at = start + 1
    return found, data[max(at, len(data) - total + 1) :]


def signed(word: int, bit: int = 15) -> int:
    """Negative values are a magnitude and a sign bit, and not two's complement."""
    return -(word & ~(1 << bit)) if word >> bit & 1 else word


def unsigned(value: int, bit: int = 15) -> int:
    magnitude = min(abs(value), (1 << bit) - 1)
    return magnitude | 1 << bit if value < 0 else magnitude
