"""Checking one servo and setting it up for the bus, with its torque off."""

from olaf_dynamixel import packet, table
from olaf_dynamixel.line import Line
from olaf_dynamixel.models import MODELS, model_name
from olaf_hardware.protocol import Motor

WATCHDOG_STEPS = 5  # 100 ms
NO_ANSWER = "does not answer"


class Unfit(Exception):
    """Why a servo cannot be driven."""


def prepare_servo(line: Line, motor: Motor) -> bytes:
    """The goal current that caps its torque. EEPROM wears, so only what differs is written."""
    id, model = motor.id, MODELS[motor.model]
    identity = _read(line, id, table.MODEL, table.IDENTITY.size)
    number, _, _, _, delay, drive_mode, mode, _, current_limit = table.IDENTITY.unpack(identity)
    if number != model.number:
        raise Unfit(f"is the wrong model: {model_name(number)}, not {motor.model}")
    _write(line, id, table.TORQUE_ENABLE, b"\0")
    if cause := table.causes(_read(line, id, table.HARDWARE_ERROR, 1)[0]):
        line.insist(id, packet.encode(id, packet.REBOOT))  # nothing else ends a shutdown
        raise Unfit(f"reports {cause}, and is being rebooted")
    for address, found, wanted in (
        (table.RETURN_DELAY, delay, 0),
        (table.DRIVE_MODE, drive_mode, 0),  # one of its bits turns the torque on at any goal
        (table.MODE, mode, table.CAPPED_POSITION_MODE),  # before the RAM, which it resets
    ):
        if found != wanted:
            _write(line, id, address, bytes((wanted,)))
    cap = int(min(motor.max_torque / model.torque_step, current_limit)).to_bytes(2, "little")
    _write(line, id, table.WATCHDOG, b"\0")  # a tripped one refuses the cap
    _write(line, id, table.GOAL_CURRENT, cap)
    _write(line, id, table.D_GAIN, model.gains(0, 0))
    _write(line, id, table.PROFILE, bytes(8))  # the gate shapes the motion
    _write(line, id, table.WATCHDOG, bytes((WATCHDOG_STEPS,)))
    return cap


def _read(line: Line, id: int, address: int, size: int) -> bytes:
    if (data := line.read(id, address, size)) is None:
        raise Unfit(NO_ANSWER)
    return data


def _write(line: Line, id: int, address: int, data: bytes) -> None:
    if not line.write(id, address, data):
        raise Unfit(f"did not take a write to address {address}")
