"""Extended CAN frames as lines of slcan text, which is what every CAN port reads and writes.

A line is `T`, the 29-bit identifier in eight hex digits, the data's length, the data in hex, and
a carriage return. With frames as bytes, the guardian, the emulators' cables and the conformance
suite need to know nothing of CAN.
"""

import re
from typing import NamedTuple

from olaf_hardware.clock import SECOND

END = b"\r"
# By bit/s, the command that selects the rate.
BIT_RATES = {125_000: b"S4", 250_000: b"S5", 500_000: b"S6", 1_000_000: b"S8"}
OPEN, CLOSE = b"O", b"C"
# An adapter may add a time stamp of four digits.
LINE = re.compile(rb"T([01][0-9A-Fa-f]{7})([0-8])((?:[0-9A-Fa-f]{2}){0,10})\r")

_LONGEST_LINE = 31  # bytes
_FRAME_BITS = 145  # 131 with eight bytes of data, and the usual number of stuff bits


class Frame(NamedTuple):
    identifier: int
    data: bytes


def encode(frame: Frame) -> bytes:
    identifier, data = frame
    return b"T%08X%d%s\r" % (identifier, len(data), data.hex().upper().encode())


def decode(text: bytes) -> tuple[list[Frame], bytes]:
    """The frames in `text`, and its unfinished last line. Other lines are skipped."""
    frames = [
        Frame(int(identifier, 16), bytes.fromhex(digits.decode())[: int(size)])
        for identifier, size, digits in LINE.findall(text)
        if len(digits) - 2 * int(size) in (0, 4)
    ]
    return frames, text.rpartition(END)[2][-_LONGEST_LINE:]


def frame_time(bit_rate: int) -> int:
    """ns for which one frame holds the bus."""
    return _FRAME_BITS * SECOND // bit_rate
