"""The entry point `feetech`."""

import math

from olaf_feetech.bus import FeetechBus
from olaf_feetech.commissioning import centre, renumber
from olaf_feetech.emulation.chain import Chain
from olaf_feetech.models import ANGLE_STEP, COUNTS, MODELS, angle
from olaf_feetech.scan import scan
from olaf_feetech.table import BAUDS, IDS
from olaf_hardware.protocol import Protocol

FEETECH = Protocol(
    name="feetech",
    ids=IDS,
    models=tuple(MODELS),
    baud=BAUDS[0],
    rate=100.0,
    sector=math.tau,
    reply_time=0.0,  # the stop frame gets no reply
    open_bus=FeetechBus,
    scan=scan,
    emulate=Chain,
    bauds=BAUDS,
    voltage=MODELS["STS3215"].voltage,
    travel=(angle(0), angle(COUNTS - 1)),
    own_damping=MODELS["STS3215"].damping,
    armature=MODELS["STS3215"].armature,
    top_speed=MODELS["STS3215"].top_speed * ANGLE_STEP,
    measures_torque=False,
    renumber=renumber,
    centre=centre,
)
