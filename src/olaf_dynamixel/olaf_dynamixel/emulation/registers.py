"""An emulated servo's control table: what each register holds, accepts and starts with."""

from collections.abc import Container
from typing import NamedTuple

from olaf_dynamixel import table
from olaf_dynamixel.models import COUNTS, Model
from olaf_dynamixel.table import FULL_PWM

SIZE = 147
FIRMWARE = 45


class Register(NamedTuple):
    size: int
    valid: Container[int]  # empty: read only
    initial: int = 0
    signed: bool = False


def _up_to(highest: int) -> range:
    return range(highest + 1)


def _within(highest: int) -> range:
    return range(-highest, highest + 1)


def registers(model: Model) -> dict[int, Register]:
    gain = _up_to(table.MAX_GAIN)
    currents = {
        table.CURRENT_LIMIT: Register(2, _up_to(model.current_limit), model.current_limit),
        table.GOAL_CURRENT: Register(2, _within(max(model.current_limit, 2047)), signed=True),
    }
    modes = (0, 1, 3, 4, 5, 16) if model.current_limit else (1, 3, 4, 16)
    return (currents if model.current_limit else {}) | {
        table.MODEL: Register(2, (), model.number),
        table.FIRMWARE: Register(1, (), FIRMWARE),
        table.ID: Register(1, table.IDS, table.FACTORY_ID),
        table.BAUD: Register(1, range(len(table.BAUDS)), table.BAUDS.index(table.FACTORY_BAUD)),
        table.RETURN_DELAY: Register(1, _up_to(254), 250),
        table.DRIVE_MODE: Register(1, _up_to(13)),
        table.MODE: Register(1, modes, table.POSITION_MODE),
        table.SECONDARY_ID: Register(1, _up_to(255), 255),
        13: Register(1, (2,), 2),  # protocol
        table.HOMING_OFFSET: Register(4, _within(1_044_479), signed=True),
        24: Register(4, _up_to(1023), 10),  # moving threshold
        table.TEMPERATURE_LIMIT: Register(1, _up_to(100), model.temperature_limit),
        32: Register(2, range(55, 301), 300),  # highest voltage
        34: Register(2, range(55, 301), 55),  # lowest voltage
        table.PWM_LIMIT: Register(2, _up_to(FULL_PWM), FULL_PWM),
        44: Register(4, _up_to(1023), 230),  # velocity limit
        table.MAX_POSITION: Register(4, range(COUNTS), COUNTS - 1),
        table.MIN_POSITION: Register(4, range(COUNTS)),
        table.STARTUP: Register(1, _up_to(3)),
        table.SHUTDOWN: Register(1, _up_to(63), 52),
        table.TORQUE_ENABLE: Register(1, (0, 1)),
        65: Register(1, (0, 1)),  # LED
        table.STATUS_LEVEL: Register(1, _up_to(2), 2),
        table.HARDWARE_ERROR: Register(1, ()),
        76: Register(2, gain, 1920),  # velocity I
        78: Register(2, gain, 100),  # velocity P
        table.D_GAIN: Register(2, gain),
        table.I_GAIN: Register(2, gain),
        table.P_GAIN: Register(2, gain, 800),
        table.FEEDFORWARD: Register(2, gain),  # of acceleration
        90: Register(2, gain),  # feedforward of velocity
        table.WATCHDOG: Register(1, _up_to(127), signed=True),
        table.GOAL_PWM: Register(2, _within(FULL_PWM), FULL_PWM, signed=True),
        table.GOAL_VELOCITY: Register(4, _within(1023), signed=True),
        table.PROFILE: Register(4, _up_to(32767)),  # acceleration
        112: Register(4, _up_to(32767)),  # the profile's velocity
        table.GOAL_POSITION: Register(4, _within(table.MAX_GOAL), signed=True),
    }


class ControlTable:
    """Bytes, which are also registers by address."""

    def __init__(self, model: Model) -> None:
        self.registers = registers(model)
        self.memory = bytearray(SIZE)
        self.reset(range(SIZE))

    def __getitem__(self, address: int) -> int:
        size, _, _, signed = self.registers[address]
        return int.from_bytes(self.memory[address : address + size], "little", signed=signed)

    def __setitem__(self, address: int, value: int) -> None:
        size, _, _, signed = self.registers[address]
        self.memory[address : address + size] = value.to_bytes(size, "little", signed=signed)

    def reset(self, addresses: Container[int]) -> None:
        for address, register in self.registers.items():
            if address in addresses:
                self[address] = register.initial
