"""The X series' control table: addresses, and the blocks that are read or written at once."""

import struct

# EEPROM, writable only with the torque off
MODEL, FIRMWARE, ID, BAUD, RETURN_DELAY, DRIVE_MODE, MODE = 0, 6, 7, 8, 9, 10, 11
HOMING_OFFSET, TEMPERATURE_LIMIT, CURRENT_LIMIT = 20, 31, 38
MAX_POSITION, MIN_POSITION, SHUTDOWN = 48, 52, 63
# RAM, lost at each start
TORQUE_ENABLE, STATUS_LEVEL, HARDWARE_ERROR = 64, 68, 70
D_GAIN, I_GAIN, P_GAIN, WATCHDOG = 80, 82, 84, 98
GOAL_PWM, GOAL_CURRENT, GOAL_VELOCITY, PROFILE, GOAL_POSITION = 100, 102, 104, 108, 116
PRESENT = 126

CURRENT_MODE, POSITION_MODE, MULTI_TURN_MODE, CAPPED_POSITION_MODE = 0, 3, 4, 5

BAUDS = (9600, 57600, 115200, 1_000_000, 2_000_000, 3_000_000, 4_000_000, 4_500_000)  # by code
FACTORY_ID, FACTORY_BAUD = 1, 57600
IDS = range(253)
MAX_GAIN = 16383
MAX_GOAL = 1_048_575  # counts either way, in the modes that count turns
RETURN_DELAY_STEP = 2_000  # ns
WATCHDOG_STEP = 20_000_000  # ns
TRIPPED = -1  # what the watchdog then reads
PING_SLOT = 3_000_000  # ns an id that the maker's library allows for answers to a broadcast ping

OVERHEATING, OVERLOAD = 0x04, 0x20
_CAUSES = {
    0x01: "input voltage out of range",
    OVERHEATING: "overheating",
    0x08: "encoder fault",
    0x10: "electrical shock",
    OVERLOAD: "overload",
}

# From MODEL: model, firmware, id, baud, return delay, drive mode, mode, °C limit, current limit.
IDENTITY = struct.Struct("<H4xBBBBBB19xB6xH")
# From TORQUE_ENABLE: that, hardware error, the three gains, watchdog, goal current.
SETTINGS = struct.Struct("<B5xB9x6s12xb3x2s")
# From D_GAIN: D, I, P.
GAINS = struct.Struct("<HHH")
# From PRESENT: current, velocity, position, voltage, temperature.
STATE = struct.Struct("<hii8xHB")


def causes(hardware_error: int) -> str:
    """That register in words."""
    named = ", ".join(cause for bit, cause in _CAUSES.items() if hardware_error & bit)
    return named or (f"hardware error {hardware_error:#04x}" if hardware_error else "")
