"""Several buses as one driver: they are armed together, and a fault on one damps them all."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from olaf_core.deadlines import LATE_AFTER, SECOND, STALE_AFTER, STEP
from olaf_core.signals import Targets
from olaf_hardware.bus_messages import ActuatorReport, Axis, BusReport, BusSpec, Follow, Keep
from olaf_hardware.bus_process import BusProcess
from olaf_hardware.clock import Clock

REPORT_LASTS = STALE_AFTER - STEP  # ns; it is checked only at ticks, so up to a tick later


class Known(NamedTuple):
    """An actuator whose position is known."""

    axis: Axis
    state: ActuatorReport


@dataclass(frozen=True)
class Survey:
    """The state of all of a driver's buses at one tick."""

    known: list[Known]
    late: bool  # a powered body bus has paused, so `known` is too old to act on
    powered: bool
    unready: list[str]
    fault: str
    dropped: list[str]
    warnings: list[str]
    voltage: float  # V, the lowest; NaN if none is reported
    recounts: int  # goes up whenever a body joint's position may have changed by whole turns


class Driver:
    """It is armed only by a permit that it sees begin, so a restart never brings torque back.

    An `objection` is a reason, known from the start, why it may never be armed.
    """

    def __init__(
        self, specs: Sequence[BusSpec], clock_path: str, clock: Clock, objection: str = ""
    ) -> None:
        self._objections = [objection] if objection else []
        self.carries_body = any(axis.body for spec in specs for axis in spec.axes)
        self.armed = False
        self.fault = ""
        self._clock_path, self._clock = clock_path, clock
        self._drive: bool | None = None
        self._resets: int | None = None
        self._sent: dict[bool, Targets] = {}
        self._since: dict[bool, int] = {}  # ns, of the last targets: the body's, and the show's
        self._recounts = dict.fromkeys((spec.name for spec in specs), 0)
        self._restarts = 0
        self.buses = [BusProcess(spec, clock_path, clock) for spec in specs]
        try:
            for bus in self.buses:
                bus.wait_until_open()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        for bus in self.buses:
            bus.hang_up()
        for bus in self.buses:
            bus.close()

    def permit(self, drive: bool, resets: int, arm: bool = True) -> None:
        """Arm when `drive` begins, damp when it ends, and clear a fault when `resets` goes up.

        A permit that begins without `arm` is a simulator's, and is refused.
        """
        if self._resets is not None and resets > self._resets and not drive:
            self._reset()
        if drive and not self._drive:
            survey = self.survey()
            why_not = survey.unready if self._drive is False else ["it has been restarted"]
            why_not = why_not or ([] if arm else ["the permit did not begin with a call to arm"])
            self.armed = not (why_not or survey.fault)
            if why_not:
                self._fail(f"refused to arm: {'; '.join(why_not)}")
        elif self.armed and not drive:
            self._damp()
        self._drive, self._resets = drive, resets

    def follow(self, body: bool, names: Sequence[str], targets: Targets, since: int) -> float:
        """Send on the body's targets or the show's. The same ones again only feed the watchdogs.

        `since` is the older of their stamp and the permit's, in ns. Returns the seconds of a pause
        that they end and that was ridden out, or else zero.
        """
        if not self.armed:
            return 0.0
        gap, self._since[body] = since - self._since.get(body, since), since
        again, self._sent[body] = self._sent.get(body) is targets, targets
        for bus in self.buses:
            at = [names.index(axis.joint) for axis in bus.spec.axes if axis.body == body]
            if at and again:
                bus.order(Keep(body, since))
            elif at:
                fields = {name: row[0, at].tolist() for name, row in vars(targets).items()}
                bus.order(Follow(body, since=since, **fields))
        return gap / SECOND if LATE_AFTER < gap < STALE_AFTER else 0.0

    def survey(self) -> Survey:
        """Read the buses' reports, and damp them all if one has a fault or targets are stale."""
        now, late = self._clock.now(), False
        reports: list[BusReport] = []
        known: list[Known] = []
        unready = list(self._objections)
        for bus in self.buses:
            report, spec = bus.poll(), bus.spec
            if bus.ended:
                self._fail(f"bus {spec.name}: {bus.ended}")
            elif report is None or now - report.time >= REPORT_LASTS:
                unready.append(f"bus {spec.name} is not reporting")
            else:
                reports.append(report)
                late |= now - report.time > LATE_AFTER and any(axis.body for axis in spec.axes)
                pairs = map(Known, spec.axes, report.actuators)
                known += [each for each in pairs if math.isfinite(each.state.position)]
                unready += report.unready
                self._recounts[spec.name] = report.recounts
                if report.fault:
                    self._fail(report.fault)
        if self.armed and unready and self.carries_body:  # one leg must not go on alone
            self._fail("; ".join(unready))
        # A tick before the buses' own watchdogs, so that the other drivers hear of it in time.
        if now - self._since.get(True, now) >= STALE_AFTER:
            self._fail(f"no fresh targets and permit for {STALE_AFTER / SECOND:g} s")
        volts = [each.voltage for report in reports for each in report.actuators]
        refusals = [f"refused targets: {r.refused}" for r in reports if r.refused and self.armed]
        return Survey(
            known,
            late=late and self.armed,
            powered=any(report.powered for report in reports),
            unready=unready,
            fault=self.fault,
            dropped=[each for report in reports for each in report.dropped],
            warnings=[each for report in reports for each in report.warnings] + refusals,
            voltage=min(filter(math.isfinite, volts), default=math.nan),
            recounts=self._restarts + sum(self._recounts.values()),
        )

    def _fail(self, cause: str) -> None:
        if not self.fault:
            self.fault = cause
            self._damp()

    def _damp(self) -> None:
        self.armed = False
        self._sent.clear()
        self._since.clear()
        for bus in self.buses:
            bus.damp()

    def _reset(self) -> None:
        self._damp()
        self.fault = ""
        for at, bus in enumerate(self.buses):
            if bus.ended:
                bus.close()
                self.buses[at] = BusProcess(bus.spec, self._clock_path, self._clock)
                self._restarts += 1 + self._recounts[bus.spec.name]
                self._recounts[bus.spec.name] = 0
            else:
                bus.reset()
