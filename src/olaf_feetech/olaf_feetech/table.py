"""The STS series' memory table. Words are little-endian."""

from struct import Struct

IDS = range(253)
BAUDS = (1_000_000, 500_000, 250_000, 128_000, 115_200, 76_800, 57_600, 38_400)

# A write below TORQUE acts at once, and is stored only while LOCK is 0.
FIRMWARE, MODEL, ID, BAUD, REPLY_LEVEL = 0, 3, 5, 6, 8
MIN_ANGLE, MAX_ANGLE, MAX_TEMPERATURE, MAX_VOLTAGE, MIN_VOLTAGE, MAX_DUTY = 9, 11, 13, 14, 15, 16
PHASE, UNLOAD, P_GAIN, D_GAIN, I_GAIN = 18, 19, 21, 22, 23
RESOLUTION, OFFSET, MODE, HOLDING_DUTY, OVERLOAD_TIME, OVERLOAD_DUTY = 30, 31, 33, 34, 35, 36
TORQUE, ACCELERATION, GOAL, SPEED, DUTY_LIMIT, LOCK = 40, 41, 42, 46, 48, 55
PRESENT, REGISTERED, STATUS, MOVING, CURRENT = 56, 64, 65, 66, 69
ACCELERATION_LIMITS = 85  # and 86
SIZE = 87

COMMAND = Struct("<HHHH")  # from GOAL: position, a word that mode 0 ignores, speed, duty limit
STATE = Struct("<HHHBB")  # from PRESENT: position, speed, duty, voltage, temperature

OFF, ON, CENTRE_HERE = 0, 1, 128  # values of TORQUE
POSITION_MODE = 0
FINE_SPEED = 4  # a bit of PHASE: speeds are in counts a second, and not in fifties of them
FULL_DUTY = 1000
DUTY_SIGN = 10  # a bit

VOLTAGE_FAULT, ENCODER_FAULT, OVERHEATING, OVERCURRENT, OVERLOAD = 1, 2, 4, 8, 32
_CAUSES = {
    VOLTAGE_FAULT: "an input voltage out of range",
    ENCODER_FAULT: "an encoder error",
    OVERHEATING: "overheating",
    OVERCURRENT: "overcurrent",
    OVERLOAD: "overload",
}


def word(memory: bytes | bytearray, address: int) -> int:
    return memory[address] | memory[address + 1] << 8


def speed_unit(phase: int) -> int:
    """Counts a second."""
    return 1 if phase & FINE_SPEED else 50


def causes(status: int) -> str:
    """A status byte in words."""
    bits = [1 << at for at in range(8) if status >> at & 1]
    return " and ".join(_CAUSES.get(bit, f"status bit {bit}") for bit in bits)
