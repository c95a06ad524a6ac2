"""Checking one servo and setting it up, with its torque off. Nothing is stored in its EEPROM.

Other tools leave settings in a servo that change what a goal means. While its EEPROM is locked, a
write overrides such a setting until the next power-up, so that is how they are undone.
"""

import math

from olaf_feetech import packet, table
from olaf_feetech.control import PAST_THE_END, Control
from olaf_feetech.line import Line
from olaf_feetech.models import COUNTS, MODELS, angle, model_name
from olaf_hardware.protocol import Motor

NO_ANSWER = "does not answer"

_OTHER_SIDE = math.tau * 2 / 3  # rad; a reading this far from the rest pose's is near it, wrapped


class SetupError(Exception):
    """Why a servo cannot be driven."""


def prepare_servo(line: Line, motor: Motor) -> Control:
    """The servo, ready for goals. Raises a `SetupError` if it must get none."""
    id = motor.id
    memory, status = _read_table(line, id)
    if (number := table.word(memory, table.MODEL)) != MODELS[motor.model].number:
        raise SetupError(f"is the wrong model: {model_name(number)}, not {motor.model}")
    highest = table.highest_voltage(memory)
    if cause := table.causes(status, table.STATE.unpack_from(memory, table.PRESENT)[3], highest):
        raise SetupError(f"reports {cause}")
    # A restart would bring the stored mode back, and the next goal would spin a wheel.
    if (mode := memory[table.MODE]) != table.POSITION_MODE:
        raise SetupError(f"is in mode {mode}; store position mode, 0, with the maker's tool")
    if memory[table.RESOLUTION] != 1:
        raise SetupError("has its angle resolution changed; store 1 with the maker's tool")
    settings = _settings(memory)
    for address, wanted in settings.items():
        if not (memory.startswith(wanted, address) or line.write(id, address, wanted)):
            raise SetupError(f"did not take a write to address {address}")
    # The manual has these as read-only, so a refusal is no fault. Builders zero them all the same,
    # since the factory's limits make a servo too sluggish to walk.
    line.send(packet.sync_write(table.ACCELERATION_LIMITS, {id: bytes(2)}))
    phase = memory[table.PHASE]
    encoder_settings = table.word(memory, table.OFFSET) | (phase & table.REVERSED) << 16
    if problem := motor.calibration_problem(encoder_settings) or _position_problem(line, motor):
        raise SetupError(problem)
    return Control(motor, "", table.speed_unit(phase), highest, settings, encoder_settings)


def _settings(memory: bytes) -> dict[int, bytes]:
    """By address, what the servo must hold while we drive it."""
    return {
        table.LOCK: b"\1",  # first, or each later write would be stored
        table.RETURN_DELAY: b"\0",
        table.MIN_ANGLE: bytes(2),  # it clamps goals to these; the joint's range is the gate's job
        table.MAX_ANGLE: (COUNTS - 1).to_bytes(2, "little"),
        table.MAX_VOLTAGE: bytes((table.highest_voltage(memory),)),
        table.PHASE: bytes((memory[table.PHASE] & ~table.MULTI_TURN,)),
        table.D_GAIN: b"\0",
        table.I_GAIN: b"\0",
        table.DEAD_BANDS: b"\1\1",  # counts either way, as from the factory
        table.ACCELERATION: b"\0",
    }


def _position_problem(line: Line, motor: Motor) -> str:
    """Why goals could not take the servo from where it is to its rest pose, if so."""
    count = table.word(_read_table(line, motor.id)[0], table.PRESENT)
    if count >= COUNTS:
        return "still counts whole turns; clear bit 4 of address 18 with the maker's tool"
    rest = motor.rest_angle
    wrapped = rest is not None and abs(angle(count) - math.remainder(rest, math.tau)) > _OTHER_SIDE
    return PAST_THE_END if wrapped else ""


def _read_table(line: Line, id: int) -> tuple[bytes, int]:
    """Its settings and state, and its status byte."""
    if not (reply := line.read(id, 0, table.REGISTERED)):
        raise SetupError(NO_ANSWER)
    return reply.parameters, reply.code
