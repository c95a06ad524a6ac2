"""The drivers' reports, summed up for the supervisor."""

from collections.abc import Iterable
from dataclasses import dataclass

from olaf_core.deadlines import STALE_AFTER, STEP
from olaf_safety.signs import Drivers

# Ticks without a report after which a driver counts as lost.
BODY_SILENCE = STALE_AFTER // STEP
SHOW_SILENCE = 25  # nothing falls meanwhile, so a slow servo bus gets the benefit of the doubt


@dataclass(frozen=True)
class DriverReport:
    """The fields of `DriverStatus` that decide anything."""

    name: str
    carries_body: bool
    unready: tuple[str, ...] = ()
    fault: str = ""
    dropped: tuple[str, ...] = ()


class DriverWatch:
    """Silence is counted in ticks, so the drivers' clocks need not agree.

    A driver that reports without being `expected` is watched from then on.
    """

    def __init__(self, expected: Iterable[str]) -> None:
        self._expected = tuple(expected)
        self._reports: dict[str, DriverReport] = {}
        self._silence: dict[str, int] = {}
        self._death = ""

    def read(self, report: DriverReport) -> None:
        self._reports[report.name], self._silence[report.name] = report, 0
        if report.carries_body:
            self._death = ""

    def body_driver_died(self) -> None:
        """Its process is known to have ended, so no timeout is waited for."""
        self._death = "the body's driver has ended"

    def tick(self) -> None:
        for name in self._silence:
            self._silence[name] += 1

    @property
    def summary(self) -> Drivers:
        reports = self._reports.values()
        unheard = [f"nothing from {name}" for name in self._expected if name not in self._reports]
        return Drivers(
            lost=self._death or self._trouble(True, BODY_SILENCE),
            impaired=self._trouble(False, SHOW_SILENCE),
            unready=(*unheard, *(f"{r.name}: {why}" for r in reports for why in r.unready)),
            dropped=tuple(actuator for report in reports for actuator in report.dropped),
        )

    def _trouble(self, carries_body: bool, timeout: int) -> str:
        for name, report in self._reports.items():
            if report.carries_body == carries_body:
                if report.fault:
                    return f"{name}: {report.fault}"
                if self._silence[name] >= timeout:
                    return f"{name} has stopped reporting"
        return ""
