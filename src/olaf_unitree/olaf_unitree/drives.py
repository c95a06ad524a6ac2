"""The two drives, and how a joint's SI units become their rotor-side counts."""

import struct
from collections.abc import Mapping
from dataclasses import dataclass
from math import tau

from olaf_unitree.frames import A1Layout, FrameLayout, GoLayout

IDLE = 0  # the mode in which both power up, and drive no current
MAX_GAIN = 0x7FFF  # counts


@dataclass(frozen=True)
class Drive:
    model: str
    layout: FrameLayout
    baud: int
    ids: range
    broadcast: int
    modes: range  # those that its field can hold
    run: int  # the mode of the control law
    errors: Mapping[int, str]
    turn: int  # counts a turn of the rotor
    # Counts for one SI unit at the output shaft.
    position: float
    speed: float
    torque: float
    kp: float
    kd: float

    @property
    def sector(self) -> float:
        """rad of the output shaft in a turn of the rotor."""
        return self.turn / self.position

    def command(
        self,
        id: int,
        mode: int,
        position: float = 0.0,
        kp: float = 0.0,
        kd: float = 0.0,
        speed: float = 0.0,
        torque: float = 0.0,
    ) -> bytes:
        """A frame, or `ValueError` where the maker's library would wrap, clamp or send a NaN.

        Counts are cut towards zero, as the maker's are, so no gain exceeds the one asked for.
        """
        if not (id in self.ids or id == self.broadcast) or mode not in self.modes:
            raise ValueError(f"the {self.model} has no id {id} with mode {mode}")
        try:
            if kp >= 0 and kd >= 0:
                return self.layout.pack_command(
                    (
                        id,
                        mode,
                        int(torque * self.torque),
                        int(speed * self.speed),
                        int(position * self.position),
                        int(kp * self.kp),
                        int(kd * self.kd),
                    )
                )
        except (ValueError, OverflowError, struct.error):
            pass
        extra = f", speed {speed:g}, torque {torque:g}" if speed or torque else ""
        raise ValueError(
            f"no {self.model} frame holds position {position:g}, kp {kp:g}, kd {kd:g}{extra}; "
            f"kp must be from 0 to {MAX_GAIN / self.kp:.0f}, kd from 0 to {MAX_GAIN / self.kd:.0f}"
        )

    def complaint(self, error: int) -> str:
        return f"{self.errors.get(error, 'an unknown fault')} (error {error})"


_GO_GEAR, _A1_GEAR = 6.33, 9.1

GO_DRIVE = Drive(
    model="GO-M8010-6",
    layout=GoLayout(),
    baud=4_000_000,
    ids=range(15),
    broadcast=15,
    modes=range(8),
    run=1,
    errors={1: "overheating", 2: "overcurrent", 3: "overvoltage", 4: "an encoder fault"},
    turn=32768,
    position=_GO_GEAR * 32768 / tau,
    speed=_GO_GEAR * 256 / tau,
    torque=256 / _GO_GEAR,
    kp=1280 / _GO_GEAR**2,
    kd=1280 / _GO_GEAR**2,
)

A1_DRIVE = Drive(
    model="A1",
    layout=A1Layout(),
    baud=4_800_000,
    ids=range(3),
    broadcast=0xBB,
    modes=range(256),
    run=10,
    errors={4: "overheating"},
    turn=16384,
    position=_A1_GEAR * 16384 / tau,
    speed=_A1_GEAR * 128,
    torque=256 / _A1_GEAR,
    kp=2048 / _A1_GEAR**2 / 26.07,  # this factor and the next are the maker's
    kd=1024 / _A1_GEAR**2 * 100,
)

DRIVES = (GO_DRIVE, A1_DRIVE)
