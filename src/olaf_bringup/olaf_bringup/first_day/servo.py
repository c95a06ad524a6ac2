"""`olaf servo`."""

import json
from dataclasses import dataclass
from typing import Annotated

import tyro

from olaf_bringup.first_day.options import PortOptions, parse
from olaf_bringup.first_day.ports import open_port
from olaf_dynamixel.commissioning import commission
from olaf_dynamixel.protocol import DYNAMIXEL
from olaf_hardware.emulation.stepped_clock import open_clock


@dataclass(frozen=True)
class Servo(PortOptions):
    """Give a new Dynamixel its id, baud rate and return delay. Connect one new servo at a time."""

    port: Annotated[tyro.conf.Positional[str], tyro.conf.arg(metavar="PORT")]
    """The serial port, such as /dev/ttyUSB0."""
    id: int
    """The id to give it."""
    baud: int = DYNAMIXEL.baud
    """The baud rate to give it."""
    return_delay: int = 0
    """Microseconds that it waits before a reply."""
    from_id: int | None = None
    """Its present id, if it is not as it left the factory."""


def main(argv: list[str]) -> int:
    options = parse(Servo, "servo", argv)
    path, clock = options.port, open_clock(options.clock)
    with open_port(path, DYNAMIXEL.baud, clock) as port:
        port.close()  # it is opened anew at each rate
        done = commission(
            path, clock, options.id, options.baud, options.return_delay, options.from_id
        )
    text = "The {model} that was id {was[id]} at {was[baud]} baud is now id {id} at {baud} baud"
    print(json.dumps(done) if options.json else text.format(**done))
    return 0
