"""The entry points `robstride` and `robstride-rs01`."""

import math
from dataclasses import replace

from olaf_hardware.can.slcan import BIT_RATES
from olaf_hardware.protocol import Protocol
from olaf_robstride.bus import RobstrideBus
from olaf_robstride.commissioning import renumber, scan
from olaf_robstride.emulation.network import Network
from olaf_robstride.frames import FACTORY_ID, IDS
from olaf_robstride.models import models_of

ROBSTRIDE = Protocol(
    name="robstride",
    ids=IDS,
    models=models_of("robstride"),
    baud=1_000_000,
    rate=200.0,
    sector=math.tau,
    reply_time=0.0001,
    open_bus=RobstrideBus,
    scan=scan,
    emulate=Network,
    bauds=tuple(sorted(BIT_RATES, reverse=True)),
    voltage=48.0,
    renumber=renumber,
    factory_id=FACTORY_ID,
    can=True,
)
# The others have a second encoder at the output. This one knows only its rotor's angle.
RS01 = replace(
    ROBSTRIDE,
    name="robstride-rs01",
    models=models_of("robstride-rs01"),
    sector=math.tau / 7.75,
    voltage=36.0,
)
