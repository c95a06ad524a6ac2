"""The X series' control table: addresses, and the blocks that are read or written at once."""

import struct
from typing import NamedTuple

# EEPROM, writable only with the torque off
MODEL, FIRMWARE, ID, BAUD, RETURN_DELAY, DRIVE_MODE, MODE = 0, 6, 7, 8, 9, 10, 11
SECONDARY_ID, HOMING_OFFSET, TEMPERATURE_LIMIT, PWM_LIMIT, CURRENT_LIMIT = 12, 20, 31, 36, 38
MAX_POSITION, MIN_POSITION, STARTUP, SHUTDOWN = 48, 52, 60, 63
# RAM, lost at each start
TORQUE_ENABLE, STATUS_LEVEL, HARDWARE_ERROR = 64, 68, 70
D_GAIN, I_GAIN, P_GAIN, FEEDFORWARD, WATCHDOG = 80, 82, 84, 88, 98
GOAL_PWM, GOAL_CURRENT, GOAL_VELOCITY, PROFILE, GOAL_POSITION = 100, 102, 104, 108, 116
PRESENT = 126

CURRENT_MODE, POSITION_MODE, MULTI_TURN_MODE, CAPPED_POSITION_MODE = 0, 3, 4, 5
REVERSED, TORQUE_ON_BY_GOAL = 1, 8  # bits of DRIVE_MODE
TORQUE_ON_AT_START = 1  # a bit of STARTUP

BAUDS = (9600, 57600, 115200, 1_000_000, 2_000_000, 3_000_000, 4_000_000, 4_500_000)  # by code
FACTORY_ID, FACTORY_BAUD = 1, 57600
IDS = range(253)
MAX_GAIN = 16383
FULL_PWM = 885
FULL_LOAD = 1000  # of Present Load, which stands for Present Current where none is sensed
MAX_GOAL = 1_048_575  # counts either way, in the modes that count turns
RETURN_DELAY_STEP = 2_000  # ns
WATCHDOG_STEP = 20_000_000  # ns
TRIPPED = -1  # what the watchdog then reads
PING_SLOT = 3_000_000  # ns an id that the maker's library allows for answers to a broadcast ping

INPUT_VOLTAGE, OVERHEATING, OVERLOAD = 0x01, 0x04, 0x20
_CAUSES = {
    INPUT_VOLTAGE: "input voltage out of range",
    OVERHEATING: "overheating",
    0x08: "encoder fault",
    0x10: "electrical shock",
    OVERLOAD: "overload",
}

_EEPROM = struct.Struct("<H4xBBBBBBB7xi7xB4xHH20xB2xB")
# From TORQUE_ENABLE: that, hardware error, the three gains, watchdog, goal PWM and current.
SETTINGS = struct.Struct("<B5xB9x6s12xbx2s2s")
# From D_GAIN: D, I, P.
GAINS = struct.Struct("<HHH")
# From PRESENT: current, velocity, position, voltage, temperature.
STATE = struct.Struct("<hii8xHB")


class Eeprom(NamedTuple):
    """What a servo has stored, as register values."""

    model: int
    firmware: int
    id: int
    baud: int
    return_delay: int
    drive_mode: int
    mode: int
    secondary_id: int
    homing_offset: int
    temperature_limit: int
    pwm_limit: int
    current_limit: int
    startup: int
    shutdown: int

    @classmethod
    def unpack(cls, data: bytes) -> "Eeprom":
        """From the bytes below TORQUE_ENABLE."""
        return cls(*_EEPROM.unpack(data))


def causes(hardware_error: int) -> str:
    """The Hardware Error Status register in words; empty if it is zero."""
    named = ", ".join(cause for bit, cause in _CAUSES.items() if hardware_error & bit)
    return named or (f"hardware error {hardware_error:#04x}" if hardware_error else "")
