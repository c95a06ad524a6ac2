"""Checking one servo and setting it up for the bus, with its torque off."""

from olaf_core.deadlines import STALE_AFTER
from olaf_dynamixel import packet, table
from olaf_dynamixel.line import Line
from olaf_dynamixel.models import MODELS, Model, model_name
from olaf_dynamixel.table import Eeprom
from olaf_hardware.protocol import Motor

WATCHDOG_STEPS = STALE_AFTER // table.WATCHDOG_STEP  # it outlasts a pause that is ridden out
NO_ANSWER = "does not answer"

# What the bus needs in the EEPROM: by field of `Eeprom`, the address and the value. Stored position
# limits need no change, since our modes ignore them.
_STORED = {
    "return_delay": (table.RETURN_DELAY, 0),
    "drive_mode": (table.DRIVE_MODE, 0),  # its bits reverse the servo, or let a goal turn it on
    "mode": (table.MODE, table.CAPPED_POSITION_MODE),  # or the model's own
    "secondary_id": (table.SECONDARY_ID, 255),  # none, or it would obey another servo's goals
    "startup": (table.STARTUP, 0),  # or it would come back from a brown-out with full torque
}


class SetupError(Exception):
    """Why a servo cannot be driven."""


def would_store(eeprom: Eeprom, model: Model | None) -> dict[str, int]:
    """By name, the values that `set_up` stores. EEPROM wears, so only those that differ."""
    wanted = {name: value for name, (_, value) in _STORED.items()}
    wanted |= {"mode": model.mode} if model else {}
    return {name: value for name, value in wanted.items() if getattr(eeprom, name) != value}


def check(line: Line, motor: Motor) -> Eeprom:
    """Read what the servo has stored, or raise a `SetupError`. One that has shut down reboots."""
    id = motor.id
    line.port.write(packet.sync_write(table.STATUS_LEVEL, {id: b"\2"}))  # answer every request
    eeprom = Eeprom.unpack(_read(line, id, table.MODEL, table.TORQUE_ENABLE))
    if eeprom.model != MODELS[motor.model].number:
        raise SetupError(f"is the wrong model: {model_name(eeprom.model)}, not {motor.model}")
    _write(line, id, table.TORQUE_ENABLE, b"\0")
    harmless = MODELS[motor.model].expected_errors & ~eeprom.shutdown  # which stays its owner's
    if cause := table.causes(_read(line, id, table.HARDWARE_ERROR, 1)[0] & ~harmless):
        line.retry(id, packet.encode(id, packet.REBOOT))  # nothing else ends a shutdown
        raise SetupError(f"reports {cause}, and is being rebooted")
    if problem := motor.calibration_problem(eeprom.homing_offset):
        raise SetupError(problem)
    return eeprom


def set_up(line: Line, motor: Motor, eeprom: Eeprom) -> int:
    """Write the EEPROM and then the RAM, which a change of mode resets.

    Returns the highest cap on its output, duty or current, that its stored limits allow.
    """
    id, model = motor.id, MODELS[motor.model]
    for name, value in would_store(eeprom, model).items():
        _write(line, id, _STORED[name][0], bytes((value,)))
    limit = eeprom.pwm_limit if model.sets_voltage else eeprom.current_limit
    cap = int(min(model.cap(motor.max_torque), limit)).to_bytes(2, "little")
    duty = b"" if model.sets_voltage else eeprom.pwm_limit.to_bytes(2, "little")
    _write(line, id, table.WATCHDOG, b"\0")  # a tripped one refuses the cap
    _write(line, id, table.GOAL_PWM, duty + cap)
    _write(line, id, table.D_GAIN, model.gains(0, 0))
    _write(line, id, table.FEEDFORWARD, bytes(4))
    _write(line, id, table.PROFILE, bytes(8))  # the gate shapes the motion
    _write(line, id, table.WATCHDOG, bytes((WATCHDOG_STEPS,)))
    return limit


def _read(line: Line, id: int, address: int, size: int) -> bytes:
    if (data := line.read(id, address, size)) is None:
        raise SetupError(NO_ANSWER)
    return data


def _write(line: Line, id: int, address: int, data: bytes) -> None:
    if not line.write(id, address, data):
        raise SetupError(f"did not take a write to address {address}")
