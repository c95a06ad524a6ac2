"""WitMotion's serial protocol: frames from the sensor, and commands to it."""

import math
from struct import Struct

from olaf_hardware.imu.sample import Sample, Vector

ACCELERATION, GYRO, ANGLES, MAGNETIC_FIELD, QUATERNION = 0x51, 0x52, 0x53, 0x54, 0x59
KINDS = range(0x50, 0x60)  # bit n of the content register turns on the nth
FRAME_SIZE = 11

# Registers, and the values that we write.
SAVE, CONTENT, RATE, BAUD, BANDWIDTH, SIX_AXIS, KEY = 0x00, 0x02, 0x03, 0x04, 0x1F, 0x24, 0x69
UNLOCK, OUR_CONTENT, RATE_200_HZ, BANDWIDTH_94_HZ = 0xB588, 0x0206, 0x0B, 2
BAUD_CODES = {4800: 1, 9600: 2, 19200: 3, 38400: 4, 57600: 5}
BAUD_CODES |= {115200: 6, 230400: 7, 460800: 8, 921600: 9}
FACTORY_BAUD = 9600

COMMAND_HEADER = b"\xff\xaa"
COMMAND = Struct("<2sBH")

# SI units a count.
SCALES = {
    ACCELERATION: 16 * 9.80665 / 32768,
    GYRO: math.radians(2000) / 32768,
    QUATERNION: 1 / 32768,
}

_HEADER = 0x55
_BODY = Struct("<BB4h")


def command(register: int, value: int) -> bytes:
    return COMMAND.pack(COMMAND_HEADER, register, value)


def frame(kind: int, values: Vector) -> bytes:
    """Three or four values in SI units, which saturate as the sensor's do."""
    scale = SCALES.get(kind, 1.0)
    counts = [round(min(32767, max(-32768, value / scale))) for value in (*values, 0.0)[:4]]
    body = _BODY.pack(_HEADER, kind, *counts)
    return body + bytes([sum(body) & 0xFF])


class FrameDecoder:
    """Bytes in any pieces become samples. One that has lost a frame is dropped whole."""

    def __init__(self) -> None:
        self.frames = 0  # good ones, of any kind
        self.skipped = 0  # bytes
        self._tail = b""
        self._acceleration: Vector | None = None
        self._gyro: Vector | None = None

    def feed(self, data: bytes) -> list[Sample]:
        data, at, samples = self._tail + data, 0, []
        while at + FRAME_SIZE <= len(data):
            kind, end = data[at + 1], at + FRAME_SIZE - 1
            if data[at] != _HEADER or kind not in KINDS or sum(data[at:end]) & 0xFF != data[end]:
                at += 1
                self.skipped += 1
                continue
            if scale := SCALES.get(kind):
                _, _, a, b, c, d = _BODY.unpack_from(data, at)
                values = (a * scale, b * scale, c * scale)
                if kind == ACCELERATION:
                    self._acceleration, self._gyro = values, None
                elif kind == GYRO:
                    self._gyro = values
                else:
                    if self._acceleration and self._gyro:
                        samples.append(Sample((*values, d * scale), self._gyro, self._acceleration))
                    self._acceleration = self._gyro = None
            at += FRAME_SIZE
            self.frames += 1
        self._tail = data[at:]
        return samples
