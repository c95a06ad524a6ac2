"""The entry point `dynamixel`."""

import math

from olaf_dynamixel.bus import DynamixelBus
from olaf_dynamixel.emulation.chain import Chain
from olaf_dynamixel.models import MODELS
from olaf_dynamixel.scan import scan
from olaf_dynamixel.table import BAUDS, IDS
from olaf_hardware.protocol import Protocol

DYNAMIXEL = Protocol(
    name="dynamixel",
    ids=IDS,
    models=tuple(MODELS),
    baud=1_000_000,
    rate=100.0,
    sector=math.tau,
    reply_time=0.0,  # the stop frame gets no reply
    open_bus=DynamixelBus,
    scan=scan,
    emulate=Chain,
    bauds=BAUDS,
    voltage=24.0,  # of the default model
)
