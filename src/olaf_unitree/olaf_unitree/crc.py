"""Unitree's two checksums at C speed, as the bytes that go on the wire.

`binascii` has both polynomials, but in the other bit order, so bits are mirrored around it.
"""

from array import array
from binascii import crc32, crc_hqx

_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def kermit(data: bytes) -> bytes:
    """CRC-16/KERMIT."""
    return crc_hqx(data.translate(_MIRRORED), 0).to_bytes(2, "big").translate(_MIRRORED)


def mpeg2_of_words(data: bytes) -> bytes:
    """CRC-32/MPEG-2 over little-endian 32-bit words, as an STM32 computes it."""
    words = array("I", data.translate(_MIRRORED))
    words.byteswap()
    return (crc32(words) ^ 0xFFFFFFFF).to_bytes(4, "big").translate(_MIRRORED)
