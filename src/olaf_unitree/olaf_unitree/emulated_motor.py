"""One emulated drive: what it does with a command, and what it reports."""

from random import Random

from olaf_hardware.emulation.device import Shaft
from olaf_unitree.drives import GO_DRIVE, IDLE, Drive
from olaf_unitree.frames import Command, Reply

CUT_OFF = 90.0  # °C, of the GO. The maker gives none for the A1.

_OVERHEATED, _OVERCURRENT = 1, 2  # the GO's error codes
_POSITION_JITTER = (-2, -1, 0, 1, 2)  # counts
_SPEED_JITTER = (-3, -2, -1, 1, 2, 3)  # counts; a GO at rest never reads zero


def _fit(value: float, bits: int) -> int:
    limit = 1 << bits - 1
    return round(value) if -limit <= value <= limit - 1 else -limit if value < 0 else limit - 1


class EmulatedMotor:
    """It has no watchdog and no torque limit: its last command holds for ever."""

    def __init__(self, drive: Drive, id: int, shaft: Shaft) -> None:
        self._drive, self._id, self._shaft = drive, id, shaft
        self._random = Random(id).random
        self.power_up()

    def power_up(self) -> None:
        # The whole turns that it cannot know of. They are counted at the first command, by when
        # the mechanics have placed the shaft.
        self._unknown_counts: int | None = None
        self._overheated = False
        self._idle()
        self.heal()

    def heal(self) -> None:
        self.error = 0
        self._overloaded = False

    def overload(self) -> None:
        """The A1 has no code for it, and shows it by its mode alone."""
        self._overloaded = True
        self.error = _OVERCURRENT if self._drive is GO_DRIVE else 0
        self._idle()

    def check_heat(self) -> None:
        if self._shaft.temperature >= CUT_OFF and self._drive is GO_DRIVE:
            self._overheated = True
            self._idle()

    def obey(self, command: Command) -> None:
        drive, shaft = self._drive, self._shaft
        _, mode, torque, speed, position, kp, kd = command
        if self._unknown_counts is None:
            self._unknown_counts = int(shaft.position * drive.position // drive.turn) * drive.turn
        self.check_heat()
        if mode != drive.run or self._overheated or self._overloaded:
            self._idle()
            return
        self._mode = mode
        shaft.target = (position + self._unknown_counts) / drive.position
        shaft.kp, shaft.kd = kp / drive.kp, kd / drive.kd
        shaft.feedforward = torque / drive.torque + shaft.kd * speed / drive.speed

    def report(self) -> Reply:
        drive, shaft, random = self._drive, self._shaft, self._random
        position = shaft.position * drive.position - (self._unknown_counts or 0)
        return (
            self._id,
            self._mode,
            _fit(shaft.torque * drive.torque, 16),
            _fit(shaft.velocity * drive.speed + _SPEED_JITTER[int(random() * 6)], 16),
            _fit(position + _POSITION_JITTER[int(random() * 5)], 32),
            _fit(shaft.temperature // 1, 8),
            _OVERHEATED if self._overheated else self.error,
        )

    def _idle(self) -> None:
        self._mode = IDLE
        self._shaft.kp = self._shaft.kd = self._shaft.feedforward = 0.0
