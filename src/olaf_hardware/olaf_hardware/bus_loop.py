"""One bus, cycle by cycle: when its motors may have torque, and what stops them."""

from olaf_hardware.bus_messages import BusReport, BusSpec, Damp, Follow, Keep
from olaf_hardware.channel import Channel
from olaf_hardware.clock import SECOND, Clock
from olaf_hardware.protocol import Bus, SetPoint
from olaf_hardware.rate_meter import RateMeter
from olaf_hardware.turn_counter import TurnCounter
from olaf_hardware.watchdog import TIMEOUT

CHECK_AGAIN = SECOND  # ns, between checks of a motor that is missing or wrong


class BusLoop:
    """It is armed by the first targets that it takes, and disarmed by `Damp` or a fault.

    Trouble at a body joint is a fault. A show actuator only drops out until the bus is disarmed.
    """

    def __init__(self, spec: BusSpec, bus: Bus, sector: float, clock: Clock) -> None:
        self._spec, self._bus, self._clock = spec, bus, clock
        self._counters = [TurnCounter(axis, sector) for axis in spec.axes]
        kinds = sorted({axis.body for axis in spec.axes}, reverse=True)  # the body's first
        self._channels = {body: Channel(self._counters, body) for body in kinds}
        self._meter = RateMeter(spec)
        self._armed = False
        self._checked = self._sent_torque = False
        self._next_check = 0
        self._fault = self._refused = ""
        self._resets = 0

    @property
    def powered(self) -> bool:
        return any(channel.powered for channel in self._channels.values())

    @property
    def live(self) -> bool:
        """A motor has torque, or is about to."""
        return self._sent_torque or self.powered

    def obey(self, order: Follow | Keep | Damp, now: int) -> None:
        """Act on a message from the owner. The next report says if targets were refused."""
        if isinstance(order, Follow):
            self._refused = self._follow(order, now)
        elif isinstance(order, Keep):
            self._channels[order.body].watchdog.feed(order.since, now)
        else:
            self._disarm(now)
            if order.reset:
                self._resets += 1
                self._fault, self._checked = "", False
                for counter in self._counters:
                    counter.reset()

    def cycle(self, now: int) -> int:
        """Send to every motor and read its reply. Returns the time at which that ended."""
        if not (self._armed or self._sent_torque) and self._check_is_due(now):
            self._check()
        set_points: list[SetPoint | None] = [None] * len(self._counters)
        for body, channel in self._channels.items():
            if channel.powered and channel.watchdog.expired(now):
                channel.damp()
                if body:
                    self.fail(f"no fresh targets and permit for {TIMEOUT / SECOND:g} s", now)
            if channel.powered:
                channel.fill(set_points, now)
        readings = self._bus.exchange(set_points)
        now, self._sent_torque = self._clock.now(), any(set_points)
        for counter, reading in zip(self._counters, readings, strict=True):
            counter.read(reading, now)
            if counter.trouble and counter.axis.body:
                self.fail(f"{self._spec.place(counter.axis)}: {counter.trouble}", now)
        self._meter.count(now)
        return now

    def fail(self, cause: str, now: int) -> None:
        """Damp, and keep the first cause until a reset."""
        self._fault = self._fault or cause
        self._disarm(now)

    def report(self, now: int) -> BusReport:
        place = self._spec.place
        troubled = [each for each in self._counters if each.trouble and self._armed]
        return BusReport(
            time=now,
            cycles=self._meter.cycles,
            rate=self._meter.rate,
            actuators=tuple(counter.report() for counter in self._counters),
            powered=self.powered,
            unready=self._unready(),
            fault=self._fault,
            dropped=tuple(f"{place(each.axis)}: {each.trouble}" for each in troubled),
            warnings=(warning,) if (warning := self._meter.warning) else (),
            refused=self._refused,
            resets=self._resets,
            recounts=sum(each.recounts for each in self._counters if each.axis.body),
        )

    def _follow(self, order: Follow, now: int) -> str:
        if reason := self._fault or "; ".join(self._unready()):
            return reason
        if now - order.since >= TIMEOUT:
            return f"they are {(now - order.since) / SECOND:g} s old"
        try:
            self._channels[order.body].follow(order, now)
        except ValueError as error:
            return str(error)
        if not self._armed:
            self._armed = True
            for counter in self._counters:
                counter.trust()
        return ""

    def _disarm(self, now: int) -> None:
        if self._armed:
            self._armed = False
            self._next_check = now + CHECK_AGAIN  # a check may leave the motors limp
            for channel in self._channels.values():
                channel.damp()

    def _unready(self) -> tuple[str, ...]:
        if self._armed:
            return ()
        if not self._checked:
            return (f"the motors on {self._spec.port} are still being checked",)
        place = self._spec.place
        motors = tuple(f"{place(t.axis)}: {why}" for t in self._counters if (why := t.unready))
        # Missing motors slow a bus, so its rate says little until they are there.
        return motors or ((slow,) if (slow := self._meter.unready) else ())

    def _check_is_due(self, now: int) -> bool:
        if not self._checked:
            return True
        due = now >= self._next_check and not self._fault
        return due and any(counter.problem or counter.trouble for counter in self._counters)

    def _check(self) -> None:
        for counter, problem in zip(self._counters, self._bus.prepare(), strict=True):
            counter.checked(problem)
            if not counter.axis.body:
                counter.reset()
        now = self._clock.now()
        self._checked, self._next_check = True, now + CHECK_AGAIN
        self._meter.restart(now)
