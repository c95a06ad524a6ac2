"""`olaf servo`."""

import json
from dataclasses import dataclass
from typing import Annotated

import tyro

from olaf_commissioning.options import PortOptions, parse
from olaf_commissioning.ports import open_port
from olaf_core.errors import OlafError, unknown_name
from olaf_dynamixel.commissioning import commission
from olaf_dynamixel.protocol import DYNAMIXEL
from olaf_hardware.clock import Clock
from olaf_hardware.emulation.stepped_clock import open_clock
from olaf_hardware.protocol import Protocol, load_protocol


@dataclass(frozen=True)
class ServoOptions(PortOptions):
    """Give a new servo its id, and a Dynamixel its baud rate. Connect one new servo at a time."""

    port: Annotated[tyro.conf.Positional[str], tyro.conf.arg(metavar="PORT")]
    """The serial port, such as /dev/ttyUSB0, or the CAN interface, such as can0."""
    id: int
    """The id to give it."""
    baud: int = DYNAMIXEL.baud
    """The baud rate to give a Dynamixel, or at which another kind listens."""
    return_delay: int = 0
    """Microseconds that a Dynamixel waits before a reply."""
    from_id: int | None = None
    """Its present id, if it is not as it left the factory."""
    protocol: Annotated[str, tyro.conf.arg(metavar="NAME")] = DYNAMIXEL.name
    """dynamixel, feetech, robstride, or another driver that can set an id."""
    centre: bool = False
    """Also store its present angle as the middle of its turn. Not for a Dynamixel."""


def main(argv: list[str]) -> int:
    options = parse(ServoOptions, "servo", argv)
    path, clock = options.port, open_clock(options.clock)
    protocol = load_protocol(options.protocol)
    if options.centre and not protocol.centre:
        raise OlafError(f"the driver '{protocol.name}' cannot centre a servo")
    if protocol.name != DYNAMIXEL.name:
        return _renumber(options, protocol, clock)
    with open_port(path, DYNAMIXEL.baud, clock) as port:
        port.close()  # it is opened anew at each rate
        done = commission(
            path, clock, options.id, options.baud, options.return_delay, options.from_id
        )
    text = "The {model} that was id {was[id]} at {was[baud]} baud is now id {id} at {baud} baud"
    print(json.dumps(done) if options.json else text.format(**done))
    return 0


def _renumber(options: ServoOptions, protocol: Protocol, clock: Clock) -> int:
    old = protocol.factory_id if options.from_id is None else options.from_id
    ids = protocol.ids
    if not protocol.renumber:
        raise OlafError(f"the driver '{protocol.name}' cannot set an id; use the maker's tool")
    if options.return_delay:
        raise OlafError("return_delay is only for a Dynamixel")
    for id in (old, options.id):
        if id not in ids:
            raise OlafError(f"an id must be from {ids[0]} to {ids[-1]}, found {id}")
    if protocol.bauds and options.baud not in protocol.bauds:
        raise OlafError(unknown_name("baud", options.baud, map(str, protocol.bauds)))
    with open_port(options.port, options.baud, clock, protocol) as port:
        protocol.renumber(port, old, options.id)
        if options.centre and protocol.centre:
            protocol.centre(port, options.id)
    done = {"id": options.id, "baud": options.baud, "was": {"id": old}, "centred": options.centre}
    text = f"The servo that was id {old} is now id {options.id}"
    print(json.dumps(done) if options.json else text + ", and is centred" * options.centre)
    return 0
