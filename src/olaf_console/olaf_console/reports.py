"""What the page shows of `diagnostics`: refusals and clamps, and temperatures."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from olaf_console.markup import AMBER, GREEN, GREY, RED, block, text

SHOWN_FOR = 8.0  # s, after a node last made a complaint
STALE_AFTER = 3.0  # s: three reports missed
MOST_NOTICES = 5
HOTTEST = 3
COOL = 20.0  # °C, where a bar starts
_MONITOR = "thermal_monitor: "
_COLOURS = {0: GREEN, 1: AMBER, 2: RED}  # by level


@dataclass(frozen=True)
class Heat:
    temperature: float  # °C
    limit: float  # °C, to hold below
    level: int
    time: float  # s, when it was heard

    @property
    def share(self) -> float:
        return min(max((self.temperature - COOL) / max(self.limit - COOL, 1.0), 0.0), 1.0)


class Reports:
    """Times are steady, in seconds."""

    def __init__(self, actuators: tuple[str, ...]) -> None:
        self._heat: dict[str, Heat | None] = dict.fromkeys(actuators)
        self._notices: dict[str, tuple[str, float]] = {}  # by subject, oldest first

    def take(
        self, name: str, level: int, message: str, values: Mapping[str, str], now: float
    ) -> None:
        """One entry of `diagnostics`."""
        source, actuator = name.removesuffix(": node"), name.removeprefix(_MONITOR)
        if actuator in self._heat:
            self._heat[actuator], source = _heat(level, values, now), actuator
        if level in (1, 2):  # warning or error
            # A node's entry speaks of one subject after another, each ahead of a colon.
            subject = source + (message.partition(":")[0] if name.endswith(": node") else "")
            self._notices[subject] = (f"{source}: {message}", now)
            if len(self._notices) > MOST_NOTICES:
                del self._notices[min(self._notices, key=lambda key: self._notices[key][1])]

    def notices(self, now: float) -> list[str]:
        """The newest subject first."""
        self._notices = {k: n for k, n in self._notices.items() if now - n[1] < SHOWN_FOR}
        return [words for words, _ in reversed(self._notices.values())]

    def temperatures(self, now: float) -> tuple[str, str]:
        """HTML of the actuators nearest their limits, and of all of them."""
        fresh = {
            name: heat
            for name, heat in self._heat.items()
            if heat and now - heat.time < STALE_AFTER
        }
        hottest = sorted(fresh, key=lambda name: fresh[name].limit - fresh[name].temperature)
        top = "".join(_row(name, fresh[name]) for name in hottest[:HOTTEST])
        rows = "".join(_row(name, fresh.get(name)) for name in self._heat)
        return block("hottest", top or "no temperatures"), block("temperatures", rows)


def _heat(level: int, values: Mapping[str, str], now: float) -> Heat | None:
    try:
        temperature, limit = float(values["temperature"]), float(values["hold_below"])
    except (KeyError, ValueError):
        return None
    return Heat(temperature, limit, level, now) if math.isfinite(temperature + limit) else None


def _row(name: str, heat: Heat | None) -> str:
    colour, share = (_COLOURS.get(heat.level, GREY), heat.share) if heat else (GREY, 0.0)
    figure = f"{heat.temperature:.0f} of {heat.limit:g} °C" if heat else "no reading"
    return (
        '<div style="display:grid;grid-template-columns:9em 1fr 6em;gap:0.5em;align-items:center">'
        f'<span>{text(name)}</span><div style="background:#e9ecef">'
        f'<div style="height:0.6em;width:{share:.0%};background:{colour}"></div></div>'
        f'<span style="text-align:right">{figure}</span></div>'
    )
