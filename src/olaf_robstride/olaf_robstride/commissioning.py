"""Finding the motors on a bus, and giving one its id. Both leave them switched off."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from olaf_core.errors import OlafError
from olaf_hardware.can import slcan
from olaf_hardware.port import Port
from olaf_robstride import frames
from olaf_robstride.frames import Kind
from olaf_robstride.line import Line
from olaf_robstride.models import MODELS, models_with
from olaf_robstride.preparation import query, read, switch_off

_ROUNDS = 2  # of asking, since a frame can be lost
_AT_ONCE = 32  # ids; more replies than this could overflow the port's buffer
_STORING = 100_000_000  # ns that a new id is given to reach the flash memory
_ANY_MODEL = MODELS["RS02"]  # angle, temperature and faults read the same on all


def scan(port: Port) -> list[dict[str, Any]]:
    """A row for each motor that answers at the port's bit rate, by rising id."""
    line, rows = Line(port), []
    for id, chips in sorted(_identify(line, frames.IDS).items()):
        if not (state := switch_off(line, id, _ANY_MODEL)):
            continue
        row: dict[str, Any] = {"id": id}
        if firmware := query(line, frames.ask_version(id), frames.version_in):
            names = models_with(firmware)
            row["model"] = names[0] if len(names) == 1 else None
            row["firmware"] = ".".join(map(str, firmware))
        row |= {"temperature_c": state.temperature, "position_rad": round(state.position, 4)}
        if (voltage := read(line, id, frames.VOLTAGE)) is not None:
            row["voltage_v"] = round(voltage, 1)
        shared = f"{len(chips)} motors with this id" if len(chips) > 1 else ""
        rows.append(row | {"error": shared or line.faults.get(id) or state.faults})
    return rows


def renumber(port: Port, old: int, new: int) -> None:
    """Store a new id in the one motor that has the old one, unless another has it."""
    line = Line(port)
    found = _identify(line, {old, new})
    if old not in found:
        raise OlafError(f"{port.path}: id {old} does not answer, at {port.baud} baud")
    if len(found[old]) > 1:
        raise OlafError(f"{port.path}: {len(found[old])} motors have id {old}; connect only one")
    if new == old:
        return
    if new in found:
        raise OlafError(f"{port.path}: id {new} is taken")
    line.ask([frames.stop(old), frames.set_id(old, new)])
    port.clock.wait(port.clock.now() + _STORING)
    if _identify(line, [new]).get(new) != found[old]:
        raise OlafError(f"{port.path}: id {old} did not take the id {new}")


def _identify(line: Line, ids: Iterable[int]) -> dict[int, set[bytes]]:
    """For each of these ids that answers, the serial numbers of the chips that did."""
    line.port.write(slcan.END)
    requests, chips = [frames.request(Kind.IDENTIFY, id) for id in ids] * _ROUNDS, defaultdict(set)
    for at in range(0, len(requests), _AT_ONCE):
        for reply in line.ask(requests[at : at + _AT_ONCE]):
            if frames.kind_of(reply) == Kind.IDENTIFY:
                chips[frames.sender_of(reply)].add(reply.data)
    return chips
