"""Checking one motor and setting it up, switched off. Nothing is stored in its flash memory."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar

from olaf_core.deadlines import SECOND, STALE_AFTER
from olaf_hardware.can.slcan import Frame
from olaf_hardware.protocol import Motor, SetPoint
from olaf_robstride import frames
from olaf_robstride.frames import Parameter, State
from olaf_robstride.line import Line
from olaf_robstride.models import MODELS, Model, models_with

NO_ANSWER = "does not answer"
ATTEMPTS = 4
# After so long with no frame, a motor switches itself off. From the factory it never does.
WATCHDOG = STALE_AFTER * frames.TIMEOUT_COUNTS // SECOND

_OPERATION_MODE = 0  # the only one that takes a position with its gains

Answer = TypeVar("Answer")


class SetupError(Exception):
    """Why a motor cannot be driven."""


class Setup(NamedTuple):
    voltage: float  # V
    encoder_settings: int


def query(
    line: Line, request: Frame, understand: Callable[[Frame], Answer | None]
) -> Answer | None:
    """The first reply of the motor that `understand` makes something of, in a few attempts."""
    for _ in range(ATTEMPTS):
        for reply in line.ask([request]):
            ours = frames.sender_of(reply) == request.identifier & 0xFF
            if ours and (answer := understand(reply)) is not None:
                return answer
    return None


def read(line: Line, id: int, parameter: Parameter) -> float | None:
    return query(line, frames.read(id, parameter), partial(frames.value_in, parameter=parameter))


def switch_off(line: Line, id: int, model: Model, clear_faults: bool = False) -> State | None:
    return query(line, frames.stop(id, clear_faults), partial(frames.state_in, model=model))


def prepare_motor(line: Line, motor: Motor, clear_faults: bool) -> Setup:
    """Leaves it off, and ready to be enabled. Raises a `SetupError` if it must not be."""
    id, model = motor.id, MODELS[motor.model]
    # Enabling a motor may bring back the last set point that an earlier host gave it.
    line.ask([frames.move(id, model, SetPoint(0, 0, 0))])
    if not switch_off(line, id, model, clear_faults):
        raise SetupError(NO_ANSWER)
    line.faults.pop(id, None)
    _check_model(line, motor)
    if motor.damping > model.kd:
        raise SetupError(f"can damp at most {model.kd:g} N·m·s/rad; lower the joint's kd")
    _set(line, id, frames.RUN_MODE, _OPERATION_MODE, "mode")
    _set(line, id, frames.CAN_TIMEOUT, WATCHDOG, "CAN time-out")
    # The gate keeps to the limit too, so a firmware that rounds or ignores this one does no harm.
    line.ask([frames.write(id, frames.TORQUE_LIMIT, min(motor.max_torque, model.torque))])
    # A firmware that will not tell one of these cannot have a change of it noticed.
    zero, offset = (int(read(line, id, p) or 0) for p in (frames.STORED_ZERO, frames.ADDED_OFFSET))
    voltage, state = read(line, id, frames.VOLTAGE), switch_off(line, id, model)
    if voltage is None or state is None:
        raise SetupError(NO_ANSWER)
    if causes := state.faults or line.faults.get(id):
        raise SetupError(f"reports {causes}")
    if problem := motor.calibration_problem(settings := offset << 32 | zero):
        raise SetupError(problem)
    return Setup(voltage, settings)


def _check_model(line: Line, motor: Motor) -> None:
    """The same counts ask one model for ten times the stiffness of another."""
    firmware = query(line, frames.ask_version(motor.id), frames.version_in)
    if firmware and motor.model not in (found := models_with(firmware)):
        raise SetupError(
            f"is the wrong model: {' or '.join(found) or 'unknown'}, not {motor.model}"
        )
    if not firmware or firmware < MODELS[motor.model].oldest_firmware:
        fault = "misreads gains" if firmware else "does not tell its model"
        raise SetupError(f"has an old firmware, which {fault}; update it with the maker's tool")


def _set(line: Line, id: int, parameter: Parameter, value: int, name: str) -> None:
    for _ in range(ATTEMPTS):
        line.ask([frames.write(id, parameter, value)])
        if read(line, id, parameter) == value:
            return
    raise SetupError(f"did not take its {name}; update its firmware with the maker's tool")
