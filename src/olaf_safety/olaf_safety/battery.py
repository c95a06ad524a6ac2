"""The battery's voltage limits. A stride sags the voltage, so only a lasting low counts."""

import math

LOW_FOR = 5.0  # s
CRITICAL_FOR = 0.5  # s
READINGS = 3  # in a row as well, so that a slow sender's one sag is no more than a fast one's
STALE_AFTER = 5.0  # s; battery monitors often report only once a second
UNWATCHED_FOR = 120.0  # s without a voltage, in which a person can reach him


class _Spell:
    """An unbroken run of readings below a limit."""

    def __init__(self, limit: float, seconds: float) -> None:
        self.limit, self._seconds = limit, seconds
        self.lasting = False  # no mutation: until a first reading, silence decides
        self._count, self._since = 0, math.nan

    def read(self, volts: float, time: float) -> None:
        self._count = self._count + 1 if volts < self.limit else 0
        if self._count == 1:
            self._since = time
        self.lasting = self._count >= READINGS and time - self._since >= self._seconds


class BatteryWatch:
    """Limits are in volts, and times in seconds on any one clock."""

    def __init__(self, low: float, critical: float) -> None:
        self._low, self._critical = _Spell(low, LOW_FOR), _Spell(critical, CRITICAL_FOR)
        self._volts, self._time = math.nan, -math.inf

    def read(self, volts: float, time: float) -> None:
        """A voltage that is not finite is no reading: `BatteryState` says "unmeasured" so."""
        if math.isfinite(volts):
            self._volts, self._time = volts, time
            self._low.read(volts, time)
            self._critical.read(volts, time)

    def drained(self, time: float) -> str:
        """Why he must rest. A battery that is not watched may be flat, so silence counts too."""
        if time - self._time >= STALE_AFTER:
            return "the battery's voltage is not being reported"
        for word, spell in (("critical", self._critical), ("low", self._low)):
            if spell.lasting:
                return f"the battery is {word}: {self._volts:.1f} V, below {spell.limit:g} V"
        return ""

    def critical(self, time: float) -> bool:
        """Whether even a robot that cannot sit must stop drawing on it."""
        return self._critical.lasting or time - self._time >= UNWATCHED_FOR

    def caution(self, time: float) -> str:
        """Why he may not be armed, short of `drained`."""
        if self._volts < self._low.limit and not self.drained(time):
            return f"the battery reads {self._volts:.1f} V, below {self._low.limit:g} V"
        return ""
