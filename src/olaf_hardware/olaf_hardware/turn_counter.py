"""One actuator's position from its readings: whole turns, short gaps and brown-outs."""

import math

from olaf_core.deadlines import LATE_AFTER, SECOND, STEP
from olaf_hardware.bus_messages import ActuatorReport, Axis
from olaf_hardware.protocol import Reading

BRIDGED_READS = 3  # so many lost in a row are always bridged
LONG_GAP_READS = 20  # so many never are
LONG_GAP = SECOND // 25  # ns, which decides in between
MAX_START_ERROR = 1 / 3  # of a sector, from the reference pose

_MAX_COAST = 0.1  # s for which a speed says anything of the position
_NOTHING = Reading(math.nan, math.nan, math.nan, math.nan, math.nan, "")


class TurnCounter:
    """A drive knows its angle at power-up only modulo a `sector`, and counts turns from there."""

    def __init__(self, axis: Axis, sector: float) -> None:
        self.axis = axis
        self.position = math.nan  # rad, calibrated
        self.velocity = math.nan  # rad/s
        self.problem = ""  # what the last check of the motor found
        self.trouble = ""  # what has gone wrong since; latched
        self.errors = 0
        self.recounts = 0
        self._sector = sector / axis.ratio
        self._offset = math.nan  # rad, from the directed reading to the position
        self._trusted = False  # it has been armed since its turns were counted
        self._counted: float | None = None  # the last offset; NaN once that is in doubt
        self._astray = 0.0  # rad from the reference pose, while that is too far
        self._last = _NOTHING
        self._heard = self._time = 0
        self._interval = 0  # ns between the last two readings
        self._missed = self._gap = 0  # reads lost in a row, and the ns that they took

    def read(self, reading: Reading | None, now: int) -> None:
        """Take one cycle's reply, or None if it was lost. `now` is in ns."""
        if reading is None or not math.isfinite(sum(reading[:4])):
            self._miss(now)
            return
        jump = self._unexplained_motion(reading, now - self._heard)
        if reading.error:
            self._latch(reading.error)
        if abs(jump) > self._sector / 2:
            self._lose_turns(f"lost its turn count, as in a brown-out: it jumped {jump:+.2f} rad")
        self._last, self._interval = reading, now - self._heard
        self._heard = self._time = now
        self._missed = self._gap = 0
        if math.isnan(self._offset) and not (self.trouble or self.problem):
            self._count_turns(reading.position)
        self.position = self.axis.direction * reading.position + self._offset
        self.velocity = self.axis.direction * reading.velocity

    def to_angle(self, position: float) -> float:
        """What the actuator calls this position."""
        return self.axis.direction * (position - self._offset)

    @property
    def unready(self) -> str:
        if self.problem or self.trouble:
            return self.problem or self.trouble
        if self._last is _NOTHING:
            return "no reply"
        if self.axis.angle is None:
            return "not calibrated; run olaf calibrate"
        if math.isnan(self._offset):
            allowed = MAX_START_ERROR * self._sector
            return (
                f"at least {self._astray:.2f} rad from the rest pose, so its turn is unclear; "
                f"move it to within {allowed:.2f} rad"
            )
        return ""

    def checked(self, problem: str) -> None:
        self.problem = problem
        if problem and self._counted is None:  # its power may come on after the pose is confirmed
            self._counted = math.nan

    def trust(self) -> None:
        """It is being armed, so the operator has confirmed the pose."""
        self._trusted = True

    def reset(self) -> None:
        """Turns that were never trusted are counted anew: he may have been put in the pose."""
        self.trouble = ""
        if not self._trusted:
            self._offset = self.position = math.nan

    def report(self) -> ActuatorReport:
        last = _NOTHING if self.problem else self._last
        if last is _NOTHING:
            return ActuatorReport(math.nan, *last[:5], self.errors)
        torque = self.axis.direction * last.torque
        return ActuatorReport(
            last.position, self.position, self.velocity, torque, *last[3:5], self.errors
        )

    def _unexplained_motion(self, reading: Reading, interval: int) -> float:
        """rad moved since the last reading, beyond what the mean of the two speeds accounts for."""
        moved = reading.position - self._last.position
        speed = (reading.velocity + self._last.velocity) / 2
        # A pause in mid-cycle dates the reply before it too late, so it shows in the next one too.
        if max(interval, self._interval) <= LATE_AFTER:
            return moved - speed * interval / SECOND
        # The drive held its set point in the pause, so the joint may have stopped anywhere.
        least, most = sorted((0.0, speed * _MAX_COAST))
        return moved - min(max(moved, least), most)

    def _miss(self, now: int) -> None:
        self.errors += 1
        if self._last is _NOTHING:
            return
        self._missed += 1
        elapsed, self._time = now - self._time, now
        if elapsed <= LATE_AFTER:
            self.position += self.velocity * elapsed / SECOND
        self._gap += min(elapsed, STEP)  # a pause of ours is not the motor's silence
        long = self._missed > BRIDGED_READS and self._gap > LONG_GAP
        if long or self._missed >= LONG_GAP_READS:
            # It may have lost power meanwhile, and been turned.
            self._lose_turns(f"no reply to {self._missed} reads in a row")
            self._last = _NOTHING

    def _latch(self, cause: str) -> None:
        if not (self.trouble or self.problem):  # a motor that failed its check may be rebooting
            self.trouble = cause

    def _lose_turns(self, cause: str) -> None:
        self._latch(cause)
        self._offset = self.position = self._counted = math.nan
        self._trusted = False

    def _count_turns(self, angle: float) -> None:
        axis = self.axis
        if axis.angle is None:
            return
        away = math.remainder(angle - axis.angle, self._sector)
        self._astray = abs(away)
        if self._astray > MAX_START_ERROR * self._sector:
            self._counted = math.nan
            return
        self._offset = axis.reference + axis.direction * (away - angle)
        same = self._counted is None or abs(self._offset - self._counted) < self._sector / 2
        self.recounts += not same
        self._counted = self._offset
