"""The entry points `unitree-go` and `unitree-a1`."""

from functools import partial

from olaf_hardware.protocol import Protocol
from olaf_unitree.bus import UnitreeBus
from olaf_unitree.drives import A1_DRIVE, GO_DRIVE, Drive
from olaf_unitree.emulator import UnitreeEmulator
from olaf_unitree.scan import scan


def _protocol(name: str, drive: Drive) -> Protocol:
    return Protocol(
        name=name,
        ids=drive.ids,
        models=(drive.model,),
        baud=drive.baud,
        rate=600.0,
        sector=drive.sector,
        reply_time=0.001,  # the wire needs a third of it, but USB may bunch what comes sooner
        open_bus=partial(UnitreeBus, drive),
        scan=partial(scan, drive),
        emulate=partial(UnitreeEmulator, drive),
    )


GO = _protocol("unitree-go", GO_DRIVE)
A1 = _protocol("unitree-a1", A1_DRIVE)
