"""The STS series' memory table. Words are little-endian."""

from struct import Struct

IDS = range(253)
BAUDS = (1_000_000, 500_000, 250_000, 128_000, 115_200, 76_800, 57_600, 38_400)

# A write below TORQUE acts at once, and is stored only while LOCK is 0.
FIRMWARE, MODEL, ID, BAUD, RETURN_DELAY, REPLY_LEVEL = 0, 3, 5, 6, 7, 8
MIN_ANGLE, MAX_ANGLE, MAX_TEMPERATURE, MAX_VOLTAGE, MIN_VOLTAGE, MAX_DUTY = 9, 11, 13, 14, 15, 16
PHASE, UNLOAD, P_GAIN, D_GAIN, I_GAIN, DEAD_BANDS = 18, 19, 21, 22, 23, 26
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
MULTI_TURN = 16  # a bit of PHASE: positions count on beyond 0 to 4095, though goals do not
REVERSED = 0x81  # the bits of PHASE that reverse the motor and the encoder
RETURN_DELAY_STEP = 2_000  # ns
FULL_PACK = range(80, 88)  # tenths of a volt: from the factory's limit to past two full cells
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
    """The two-byte register at this address."""
    return memory[address] | memory[address + 1] << 8


def speed_unit(phase: int) -> int:
    """Counts a second for each step of a speed register."""
    return 1 if phase & FINE_SPEED else 50


def highest_voltage(memory: bytes) -> int:
    """The limit to give a servo, in tenths of a volt: its own, raised to admit a full pack.

    A limit below the factory's is somebody's choice, and stays.
    """
    return FULL_PACK[-1] if memory[MAX_VOLTAGE] in FULL_PACK else memory[MAX_VOLTAGE]


def causes(status: int, decivolts: int, highest: int) -> str:
    """A status byte in words. A full pack within `highest` is no error, whatever the servo says."""
    if decivolts in FULL_PACK and decivolts <= highest:
        status &= ~VOLTAGE_FAULT
    bits = [1 << at for at in range(8) if status >> at & 1]
    return " and ".join(_CAUSES.get(bit, f"status bit {bit}") for bit in bits)
