"""Finding the servos on a port. It only pings and reads."""

import logging
from typing import Any

from olaf_dynamixel import packet, table
from olaf_dynamixel.line import PATIENCE, Line
from olaf_dynamixel.models import VOLTAGE_STEP, angle, model_name
from olaf_hardware.port import Port

_ATTEMPTS = 3


def scan(port: Port) -> list[dict[str, Any]]:
    line = Line(port)
    return [_describe(line, id, number) for id, number in sorted(ping_all(port).items())]


def ping_all(port: Port) -> dict[int, int]:
    """Model numbers by id. A garbled answer has all asked again."""
    found: dict[int, int] = {}
    for _ in range(_ATTEMPTS):
        decoder, each = packet.Decoder(), port.wire_time(packet.STATUS_OVERHEAD + 3)
        port.write(packet.encode(packet.BROADCAST, packet.PING))
        deadline = port.clock.now() + 2 * each + len(table.IDS) * table.PING_SLOT + PATIENCE
        while port.clock.now() < deadline:
            for id, instruction, parameters in decoder.feed(port.read(deadline)):
                if instruction == packet.STATUS and len(parameters) == 4:
                    deadline += 0 if id in found else each
                    found[id] = int.from_bytes(parameters[1:3], "little")
        if not decoder.rejected:
            return found
    logging.getLogger(__name__).warning(
        "%s: garbled answers at %d baud; two servos may share an id", port.path, port.baud
    )
    return found


def _describe(line: Line, id: int, number: int) -> dict[str, Any]:
    found: dict[str, Any] = {"id": id, "model": model_name(number), "temperature_c": None}
    if state := line.read(id, table.PRESENT, table.STATE.size):
        _, _, position, voltage, found["temperature_c"] = table.STATE.unpack(state)
        found["position_rad"] = round(angle(position), 4)
        found["voltage_v"] = round(voltage * VOLTAGE_STEP, 1)
    if identity := line.read(id, table.MODEL, table.IDENTITY.size):
        _, found["firmware"], _, baud, delay, _, mode, limit, _ = table.IDENTITY.unpack(identity)
        if baud < len(table.BAUDS):
            found["baud"] = table.BAUDS[baud]
        found["return_delay_us"] = delay * table.RETURN_DELAY_STEP // 1000
        found |= {"mode": mode, "temperature_limit_c": limit}
    error = line.read(id, table.HARDWARE_ERROR, 1)
    found["error"] = table.causes(error[0]) if error else "answers a ping, but no read"
    return found
