"""`olaf scan`."""

import json
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

import tyro

from olaf_commissioning.options import PortOptions, parse
from olaf_commissioning.ports import PortError, open_port
from olaf_core.errors import OlafError
from olaf_hardware.clock import Clock
from olaf_hardware.emulation.stepped_clock import open_clock
from olaf_hardware.port import Port
from olaf_hardware.protocol import Protocol, load_protocol

MIN_BAUD, MAX_BAUD = 1200, 12_000_000

Row = dict[str, Any]


@dataclass(frozen=True)
class Scan(PortOptions):
    """List the actuators on a port, with no torque. Exits 1 if there are none."""

    port: Annotated[tyro.conf.Positional[str], tyro.conf.arg(metavar="PORT")]
    """The serial port, such as /dev/ttyUSB0, or the CAN interface, such as can0."""
    protocol: Annotated[str, tyro.conf.arg(metavar="NAME")]
    """unitree-go, unitree-a1, dynamixel, feetech, robstride, or another of `olaf protocols`."""
    baud: int | None = None
    """Try only this rate; by default all that the actuators can be set to."""


def main(argv: list[str]) -> int:
    options = parse(Scan, "scan", argv)
    protocol, baud = load_protocol(options.protocol), options.baud
    if baud is not None and not MIN_BAUD <= baud <= MAX_BAUD:
        raise OlafError(f"baud must be from {MIN_BAUD} to {MAX_BAUD}, found {baud}")
    bauds = [baud] if baud else [protocol.baud, *protocol.bauds]
    rows = find_actuators(options.port, protocol, bauds, open_clock(options.clock))
    if options.json:
        print(json.dumps({"port": options.port, "protocol": protocol.name, "actuators": rows}))
    elif rows:
        print(_table(rows))
    if not rows:
        print(
            f"no {protocol.name} actuator answers on {options.port}; check their power, the two "
            "data wires (they may be swapped), and that this is their port and protocol",
            file=sys.stderr,
        )
    return 0 if rows else 1


def find_actuators(path: str, protocol: Protocol, bauds: Iterable[int], clock: Clock) -> list[Row]:
    """At each rate in turn. Only the first must be one that the adapter can do."""
    found: dict[tuple[int, int | None], Row] = {}
    for turn, baud in enumerate(dict.fromkeys(bauds)):
        try:
            with open_port(path, baud, clock, protocol) as port:
                if turn:
                    print(f"trying {path} at {baud} baud", file=sys.stderr)
                rows = _scan(protocol, port)
        except PortError as error:
            if not turn:
                raise
            print(f"left out {baud} baud: {error.problem}", file=sys.stderr)
            continue
        for row in rows:  # a bridge that ignores our rate shows the same ones at each
            found.setdefault((row["id"], row.get("baud")), row | {"baud": row.get("baud", baud)})
    return sorted(found.values(), key=lambda row: row["id"])


def _scan(protocol: Protocol, port: Port) -> list[Row]:
    """Another package's bug must not end the doctor's look at the other buses."""
    try:
        return [row | {"id": int(row["id"])} for row in protocol.scan(port)]
    except (OSError, OlafError):
        raise
    except Exception as error:
        problem = f"the driver '{protocol.name}' failed in its scan of {port.path}: {error!r}"
        raise PortError(problem, f"see `olaf conform {protocol.name}`") from error


def _table(rows: list[Row]) -> str:
    keys = [*dict.fromkeys(key for row in rows for key in row if key != "error"), "error"]
    cells = [keys, *(["" if row.get(k) is None else str(row[k]) for k in keys] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in cells)
