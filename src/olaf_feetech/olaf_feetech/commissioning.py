"""What `olaf servo` stores in a servo: its id, and the angle that is its middle."""

from olaf_core.errors import OlafError
from olaf_feetech import table
from olaf_feetech.line import PADDING, Line
from olaf_feetech.models import CENTRE
from olaf_hardware.port import Port

_NEAR = 20  # counts


def renumber(port: Port, old: int, new: int) -> None:
    """Store a new id in the servo that has the old one, unless another has it."""
    line = _contact(port, old)
    if new == old:
        return
    if line.read(new, table.ID, 1) or line.garbled:
        raise OlafError(f"{port.path}: id {new} is taken")
    _set(line, old, table.LOCK, 0)
    line.store(old, table.ID, bytes((new,)))
    done = line.read(new, table.ID, 1)
    _set(line, new if done else old, table.LOCK, 1)
    if not done:
        raise OlafError(f"{port.path}: id {old} did not take the id {new}")


def centre(port: Port, id: int) -> None:
    """Store the offset that makes the servo's present angle the middle of its turn."""
    line = _contact(port, id)
    _set(line, id, table.LOCK, 0)
    line.store(id, table.TORQUE, bytes((table.CENTRE_HERE,)))
    _set(line, id, table.TORQUE, table.OFF)
    _set(line, id, table.LOCK, 1)
    reply = line.read(id, table.PRESENT, table.STATE.size)
    if not reply or abs(table.word(reply.parameters, 0) - CENTRE) > _NEAR:
        raise OlafError(f"{port.path}: id {id} did not take its angle as its middle")


def _contact(port: Port, id: int) -> Line:
    line = Line(port)
    line.send(PADDING)
    if not line.read(id, table.ID, 1):
        why = "answers garbled, as when two share it" if line.garbled else "does not answer"
        raise OlafError(f"{port.path}: id {id} {why}, at {port.baud} baud")
    _set(line, id, table.TORQUE, table.OFF)
    return line


def _set(line: Line, id: int, address: int, value: int) -> None:
    if not line.write(id, address, bytes((value,))):
        raise OlafError(f"{line.port.path}: id {id} did not take a write to address {address}")
