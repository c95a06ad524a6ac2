"""Finding the servos on a port. It only reads."""

import logging
from typing import Any

from olaf_feetech import table
from olaf_feetech.line import PADDING, TIMEOUT, Line
from olaf_feetech.models import VOLTAGE_STEP, angle, model_name
from olaf_feetech.packet import Packet, read, replies, signed
from olaf_hardware.port import Port

_SLOT = 1_500_000  # ns for a servo to answer in, before the next id is asked
_SHORT = 3  # bytes


def scan(port: Port) -> list[dict[str, Any]]:
    """A row for each servo that answers at the port's baud rate, by rising id."""
    line, rows = Line(port), []
    for id in sorted(_find_ids(line)):
        if reply := line.read(id, 0, table.REGISTERED):
            rows.append(_describe(reply))
    return rows


def _find_ids(line: Line) -> set[int]:
    """All would answer a broadcast at once. Each id is asked, with no wait for a slow adapter."""
    port, heard, echo = line.port, b"", b""
    line.send(PADDING)
    for id in table.IDS:
        port.write(request := read(id, table.MODEL, _SHORT))
        echo += request
        wait = port.wire_time(2 * len(request) + _SHORT) + _SLOT
        deadline = port.clock.now() + wait + (TIMEOUT if id == table.IDS[-1] else 0)
        while port.clock.now() < deadline:
            heard += port.read(deadline)
    found = replies(heard, _SHORT)[0]
    if len(heard) - len(found) * (_SHORT + 6) not in (0, len(echo)):
        logging.getLogger(__name__).warning(
            "%s: garbled answers at %d baud; two servos may share an id", port.path, port.baud
        )
    return {reply.id for reply in found}


def _describe(reply: Packet) -> dict[str, Any]:
    memory = reply.parameters
    position, _, _, voltage, temperature = table.STATE.unpack_from(memory, table.PRESENT)
    row = {
        "id": reply.id,
        "model": model_name(table.word(memory, table.MODEL)),
        "temperature_c": temperature,
        "position_rad": round(angle(signed(position)), 4),
        "voltage_v": round(voltage * VOLTAGE_STEP, 1),
        "firmware": f"{memory[table.FIRMWARE]}.{memory[table.FIRMWARE + 1]}",
        "mode": memory[table.MODE],
        "temperature_limit_c": memory[table.MAX_TEMPERATURE],
        "error": table.causes(reply.code, voltage, table.highest_voltage(memory)),
    }
    limits = [table.word(memory, address) for address in (table.MIN_ANGLE, table.MAX_ANGLE)]
    if any(limits):
        row["travel_rad"] = [round(angle(count), 3) for count in limits]
    if memory[table.BAUD] < len(table.BAUDS):
        row["baud"] = table.BAUDS[memory[table.BAUD]]
    return row
