"""Checking one servo and setting it up, with its torque off. Nothing is stored in its EEPROM."""

from olaf_feetech import packet, table
from olaf_feetech.line import Line
from olaf_feetech.models import MODELS, model_name
from olaf_hardware.protocol import Motor

NO_ANSWER = "does not answer"
# What a restart would undo. The lock comes first, or each later write would wear the EEPROM.
SETTINGS = {table.LOCK: 1, table.D_GAIN: 0, table.I_GAIN: 0, table.ACCELERATION: 0}


class Unfit(Exception):
    """Why a servo cannot be driven."""


def prepare_servo(line: Line, motor: Motor) -> int:
    """The unit of its speeds, in counts a second."""
    id = motor.id
    if not (reply := line.read(id, 0, table.PRESENT)):
        raise Unfit(NO_ANSWER)
    memory = reply.parameters
    if (number := table.word(memory, table.MODEL)) != MODELS[motor.model].number:
        raise Unfit(f"is the wrong model: {model_name(number)}, not {motor.model}")
    if reply.code:
        raise Unfit(f"reports {table.causes(reply.code)}")
    # A restart would bring the stored mode back, and the next goal would spin a wheel.
    if (mode := memory[table.MODE]) != table.POSITION_MODE:
        raise Unfit(f"is in mode {mode}; store position mode, 0, with the maker's tool")
    if memory[table.RESOLUTION] != 1:
        raise Unfit("has its angle resolution changed; store 1 with the maker's tool")
    for address, wanted in SETTINGS.items():
        if memory[address] != wanted and not line.write(id, address, bytes((wanted,))):
            raise Unfit(f"did not take a write to address {address}")
    # The manual has these as read-only, so a refusal is no fault. Builders zero them all the same,
    # since the factory's limits make a servo too sluggish to walk.
    line.send(packet.sync_write(table.ACCELERATION_LIMITS, {id: bytes(2)}))
    return table.speed_unit(memory[table.PHASE])
