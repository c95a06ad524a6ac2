"""Several buses as one driver: they are armed together, and a fault on one damps them all."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from olaf_core.signals import Targets
from olaf_hardware.bus_messages import STEP, ActuatorReport, Axis, BusSpec, Follow, Keep, Report
from olaf_hardware.bus_process import BusProcess
from olaf_hardware.clock import SECOND, Clock
from olaf_hardware.watchdog import PATIENCE

REPORT_LASTS = SECOND // 10  # ns
# The last tick before the buses' watchdogs act. A fault here lets other drivers damp within 0.1 s.
TARGETS_LAST = PATIENCE - PATIENCE % STEP  # ns


class Known(NamedTuple):
    axis: Axis
    state: ActuatorReport


@dataclass(frozen=True)
class Survey:
    known: list[Known]  # the actuators whose positions are
    powered: bool
    unready: list[str]
    fault: str
    dropped: list[str]
    warnings: list[str]
    voltage: float  # V, the lowest; NaN if none is reported
    recounts: int  # goes up whenever a body joint's position may have changed by whole turns


class Driver:
    """It is armed only by a permit that it sees begin, so a restart never brings torque back."""

    def __init__(self, specs: Sequence[BusSpec], clock_path: str, clock: Clock) -> None:
        self.carries_body = any(axis.body for spec in specs for axis in spec.axes)
        self.armed = False
        self.fault = ""
        self._clock_path, self._clock = clock_path, clock
        self._drive: bool | None = None
        self._resets: int | None = None
        self._sent: dict[bool, Targets] = {}
        self._since = 0  # of the body's last targets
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
        """One that begins without `arm` is a simulator's, whose robot starts on its feet."""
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

    def follow(self, body: bool, names: Sequence[str], targets: Targets, since: int) -> None:
        """The body's targets or the show's. The same ones again only feed the watchdogs."""
        if not self.armed:
            return
        if body:
            self._since = since
        again, self._sent[body] = self._sent.get(body) is targets, targets
        for bus in self.buses:
            at = [names.index(axis.joint) for axis in bus.spec.axes if axis.body == body]
            if at and again:
                bus.order(Keep(body, since))
            elif at:
                position, kp, kd = (row[0, at].tolist() for row in vars(targets).values())
                bus.order(Follow(body, position, kp, kd, since))

    def survey(self) -> Survey:
        """Hear the buses, and act on what they say."""
        now = self._clock.now()
        reports: list[Report] = []
        known: list[Known] = []
        unready: list[str] = []
        for bus in self.buses:
            report, spec = bus.poll(), bus.spec
            if bus.ended:
                self._fail(f"bus {spec.name}: {bus.ended}")
            elif report is None or now - report.time > REPORT_LASTS:
                unready.append(f"bus {spec.name} is not reporting")
            else:
                reports.append(report)
                pairs = map(Known, spec.axes, report.actuators)
                known += [each for each in pairs if math.isfinite(each.state.position)]
                unready += report.unready
                self._recounts[spec.name] = report.recounts
                if report.fault:
                    self._fail(report.fault)
        if self.armed and unready and self.carries_body:  # one leg must not go on alone
            self._fail("; ".join(unready))
        if True in self._sent and now - self._since >= TARGETS_LAST:
            self._fail(f"no fresh targets and permit for {TARGETS_LAST / SECOND:g} s")
        volts = [each.voltage for report in reports for each in report.actuators]
        refusals = [f"refused targets: {r.refused}" for r in reports if r.refused and self.armed]
        return Survey(
            known,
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
