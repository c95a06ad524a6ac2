"""Finding the motors on a port. Every poll is also a command, so these ask for idle."""

import logging
from typing import Any

from olaf_hardware.port import Port
from olaf_unitree.drives import Drive
from olaf_unitree.line import NO_ANSWER, Line


def scan(drive: Drive, port: Port) -> list[dict[str, Any]]:
    line, found = Line(drive, port), []
    for id in drive.ids:
        reply, delay, trouble = line.probe(id)
        if reply is None:
            if trouble != NO_ANSWER:
                logging.getLogger(__name__).warning("%s: id %d %s", port.path, id, trouble)
            continue
        _, _, _, speed, position, celsius, error = reply
        found.append(
            {
                "id": id,
                "model": drive.model,
                "temperature_c": celsius,
                "position_rad": round(position / drive.position, 5),
                "velocity_rad_s": round(speed / drive.speed, 3),
                "error": drive.complaint(error) if error else "",
                "reply_ms": round(delay / 1e6, 3),
            }
        )
    return found
