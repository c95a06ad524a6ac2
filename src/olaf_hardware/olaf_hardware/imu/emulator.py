"""An emulated WitMotion sensor, which sends unasked."""

import math
import termios
from collections.abc import Callable
from random import Random

from olaf_core import GRAVITY
from olaf_core.errors import OlafError, unknown_name
from olaf_hardware.clock import SECOND
from olaf_hardware.emulation.device import EmulatedBus
from olaf_hardware.imu import frames
from olaf_hardware.imu.frames import BAUD_CODES, COMMAND, COMMAND_HEADER, FRAME_SIZE, frame
from olaf_hardware.imu.quaternions import turn_between
from olaf_hardware.imu.sample import Sample, Vector

_FREEZES = {
    "freeze_orientation": frames.QUATERNION,
    "freeze_gyro": frames.GYRO,
    "freeze_acceleration": frames.ACCELERATION,
}
FAULTS = ("repeat", "freeze", *_FREEZES, "spike", "zero_quaternion", "silent", "brownout", "heal")
LEVEL = Sample((1.0, 0.0, 0.0, 0.0), (0.0, 0.0, 0.0), (0.0, 0.0, GRAVITY))

_FACTORY = {frames.CONTENT: 0x1E, frames.RATE: 6, frames.BAUD: BAUD_CODES[frames.FACTORY_BAUD]}
_FACTORY |= {frames.BANDWIDTH: 4, frames.SIX_AXIS: 0}
_RATES = {3: 1, 4: 2, 5: 5, 6: 10, 7: 20, 8: 50, 9: 100, frames.RATE_200_HZ: 200}  # Hz
_BAUDS = {code: baud for baud, code in BAUD_CODES.items()}
_UNLOCKED_FOR = 10 * SECOND
_MAX_BACKLOG = SECOND // 10  # ns of samples that are made up after a stall
# In the maker's logs of a sensor at rest, the gyro reads exactly zero and about one sample in 200
# equals the last in every value. This noise gives that; the three limits of rest are ours.
_NOISE = 0.013  # m/s² each way
_REST_RATE, _REST_TURN, _REST_AFTER = 0.08, 0.004, SECOND  # rad/s, rad and ns
_SPIKE = 16 * GRAVITY  # m/s², the accelerometer's full scale


def terminal_baud(descriptor: int) -> int:
    """The baud rate that the host has set on a pseudo-terminal, or 0 if no sensor has it."""
    speed = termios.tcgetattr(descriptor)[5]
    return next((baud for baud in BAUD_CODES if getattr(termios, f"B{baud}") == speed), 0)


class WitMotionEmulator(EmulatedBus):
    """Set up already at `baud`, or as it leaves the factory if that is None.

    The mechanics write `motion`, in the sensor's axes. If `host_baud` is set, a host at another
    baud rate reads noise and is not understood.
    """

    def __init__(self, baud: int | None = 115200, seed: int = 0) -> None:
        self.motion = LEVEL
        self.host_baud: Callable[[], int] | None = None
        self.saved = dict(_FACTORY)
        if baud is not None:
            if baud not in BAUD_CODES:
                raise OlafError(unknown_name("WitMotion baud rate", baud, map(str, BAUD_CODES)))
            self.saved |= {frames.CONTENT: frames.OUR_CONTENT, frames.RATE: frames.RATE_200_HZ}
            self.saved[frames.BAUD] = BAUD_CODES[baud]
        self.registers = dict(self.saved)
        self.saves = 0
        self._random = Random(seed)
        self._faults: dict[str, float] = {}
        self._tail = b""
        self._locks_at = self._due = self._free_at = 0  # ns
        self._last: list[bytes] = []
        self._values: dict[int, Vector] = {}  # of the last burst, by kind of frame
        self._rest = LEVEL.orientation, 0  # where it has stayed, and since when

    def receive(self, data: bytes, now: int) -> list[tuple[int, bytes]]:
        if "silent" in self._faults or not self._understood():
            return []
        data = self._tail + data
        while 0 <= (at := data.find(COMMAND_HEADER)) <= len(data) - COMMAND.size:
            _, register, value = COMMAND.unpack_from(data, at)
            self._obey(register, value, now)
            data = data[at + COMMAND.size :]
        self._tail = data[1 - COMMAND.size :]
        return []

    def advance(self, now: int) -> list[tuple[int, bytes]]:
        if now - self._due > _MAX_BACKLOG:
            self._due = now
        sent: list[tuple[int, bytes]] = []
        while self._due <= now:
            if "silent" not in self._faults and self._free_at <= self._due:
                burst = self._burst()
                bits = 10 * FRAME_SIZE * len(burst)
                self._free_at = self._due + bits * SECOND // _BAUDS[self.registers[frames.BAUD]]
                if not self._understood():
                    burst = [self._random.randbytes(FRAME_SIZE)]
                sent += [(self._free_at, each) for each in burst]
            self._due += SECOND // _RATES[self.registers[frames.RATE]]
        return sent

    def inject(self, fault: str, id: int | None = None, value: float = 0.0) -> None:
        """`repeat` takes the share of samples. `brownout` loses the settings that are not saved."""
        if fault not in FAULTS:
            raise OlafError(unknown_name("IMU fault", fault, FAULTS))
        if fault == "repeat" and not 0 <= value <= 1:
            raise OlafError(f"'repeat' takes a value from 0 to 1, found {value}")
        if fault == "heal":
            self._faults.clear()
        elif fault == "brownout":
            self.registers, self._locks_at = dict(self.saved), 0
        else:
            self._faults[fault] = value

    def _understood(self) -> bool:
        return self.host_baud is None or self.host_baud() == _BAUDS[self.registers[frames.BAUD]]

    def _obey(self, register: int, value: int, now: int) -> None:
        if (register, value) == (frames.KEY, frames.UNLOCK):
            self._locks_at = now + _UNLOCKED_FOR
        elif now >= self._locks_at:
            return
        elif (register, value) == (frames.SAVE, 0):
            self.saved, self._locks_at = dict(self.registers), 0
            self.saves += 1
        elif value in {frames.BAUD: _BAUDS, frames.RATE: _RATES}.get(register, (value,)):
            self.registers[register] = value

    def _burst(self) -> list[bytes]:
        random, faults = self._random.random, self._faults
        if self._last and ("freeze" in faults or random() < faults.get("repeat", 0)):
            return self._last
        orientation, gyro, acceleration = self.motion
        turn = math.hypot(*turn_between(self._rest[0], orientation))
        if turn > _REST_TURN or math.hypot(*gyro) > _REST_RATE:
            self._rest = orientation, self._due
        elif self._due - self._rest[1] > _REST_AFTER:
            gyro = LEVEL.gyro
        values = {
            frames.ACCELERATION: tuple(a + _NOISE * (2 * random() - 1) for a in acceleration),
            frames.GYRO: gyro,
            frames.QUATERNION: (0.0,) * 4 if "zero_quaternion" in faults else orientation,
        }
        for fault, kind in _FREEZES.items():
            if fault in faults:
                values[kind] = self._values.get(kind, values[kind])
        if faults.pop("spike", None) is not None:
            values[frames.ACCELERATION] = (_SPIKE, *values[frames.ACCELERATION][1:])
        self._values = values
        content = self.registers[frames.CONTENT]
        self._last = [
            frame(kind, values.get(kind, (0.0,) * 3))
            for bit, kind in enumerate(frames.KINDS)
            if content >> bit & 1
        ]
        return self._last
