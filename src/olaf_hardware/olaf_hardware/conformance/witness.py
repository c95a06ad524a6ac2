"""What the host's bytes mean, for any protocol: what they make healthy drives do."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from olaf_hardware.bus_messages import Axis, BusSpec
from olaf_hardware.clock import SECOND
from olaf_hardware.emulation.device import EmulatedBus, Shaft
from olaf_hardware.protocol import Protocol

MS = SECOND // 1000  # ns
REACTION = 100 * MS  # from a fault until every motor has been told to stop
KP, KD, MAX_TORQUE = 25.0, 0.6, 20.0

_MOTORS = 3
_MOST_RATE = 200.0  # Hz; a faster bus only makes the checks cost more
_START = 0.1  # of a sector; no zero, so that a reading that was made up shows

Check = Callable[[Protocol], None]


class Breach(AssertionError):
    """How a driver failed a check."""


def require(condition: object, complaint: str) -> None:
    """Fail the check with this complaint unless the condition holds."""
    if not condition:
        raise Breach(complaint)


class ControlLaw(NamedTuple):
    """One drive's control law at one moment."""

    time: int  # ns
    driven: bool  # it pulls, and does not merely damp
    torque: float  # N·m
    kp: float  # N·m/rad
    lead: float  # rad from its shaft to its target


def law(shaft: Shaft, now: int) -> ControlLaw:
    """The control law that an emulated drive has given its shaft, with the torque that results."""
    lead = shaft.target - shaft.position
    torque = shaft.kp * lead - shaft.kd * shaft.velocity + shaft.feedforward
    limit = shaft.max_torque
    driven = bool(limit and (shaft.kp or shaft.feedforward))
    torque = math.copysign(min(abs(torque), limit), torque)
    return ControlLaw(now, driven, torque, shaft.kp, lead)


class BusMonitor(EmulatedBus):
    """The drives that answer the host, and healthy twins that only listen to the same bytes.

    Checks judge by the twins, so a drive that has gone deaf or shut down hides nothing.
    """

    def __init__(self, protocol: Protocol) -> None:
        self.protocol = protocol
        self.ids = list(protocol.ids[-_MOTORS:] if protocol.ids[0] == 0 else protocol.ids[:_MOTORS])
        start = _START * min(protocol.sector, math.tau)
        self.shafts = [Shaft(start, voltage=protocol.voltage or 24.0) for _ in self.ids]
        self.twins = [replace(shaft) for shaft in self.shafts]
        self.drives, self._listeners = self.power_up(self.shafts), self.power_up(self.twins)
        self.sent: list[tuple[int, bytes]] = []
        self.told: list[list[ControlLaw]] = [[] for _ in self.ids]

    def power_up(self, shafts: Sequence[Shaft]) -> EmulatedBus:
        model = self.protocol.models[0]
        by_id = {id: (model, shaft) for id, shaft in zip(self.ids, shafts, strict=True)}
        return self.protocol.emulate(self.protocol.baud, by_id)

    def spec(self, port: str, body: bool = True, max_torque: float = MAX_TORQUE) -> BusSpec:
        """Calibrated so that each joint is at zero now."""
        protocol, rate = self.protocol, min(self.protocol.rate, _MOST_RATE)
        axes = tuple(
            Axis(
                f"joint_{at}",
                id,
                protocol.models[0],
                body,
                lower=-4.0,
                upper=4.0,
                kd=KD,
                max_torque=max_torque,
                max_speed=1000.0,
                angle=shaft.position,
            )
            for at, (id, shaft) in enumerate(zip(self.ids, self.shafts, strict=True))
        )
        return BusSpec("bus", port, protocol.name, protocol.baud, rate, rate / 2, axes)

    def receive(self, data: bytes, now: int) -> list[tuple[int, bytes]]:
        self.sent.append((now, data))
        self._mirror()
        self._listeners.receive(data, now)
        self._note(now)
        return self.drives.receive(data, now)

    def advance(self, now: int) -> list[tuple[int, bytes]]:
        self._mirror()
        self._listeners.advance(now)
        self._note(now)
        return self.drives.advance(now)

    def inject(self, fault: str, id: int | None = None, value: float = 0.0) -> None:
        self.drives.inject(fault, id, value)

    def since(self, at: int, time: int) -> list[ControlLaw]:
        return [told for told in self.told[at] if told.time >= time]

    def require_torque(self, since: int, motors: Iterable[int] | None = None) -> None:
        for at in range(len(self.ids)) if motors is None else motors:
            steady = all(told.driven for told in self.since(at, since) or self.told[at][-1:])
            require(steady, f"id {self.ids[at]} lacked torque when it should have had it")

    def require_no_torque(self, when: str, since: int = 0) -> None:
        for at, id in enumerate(self.ids):
            driven = any(told.driven for told in self.since(at, since))
            require(not driven, f"id {id} was given torque {when}")

    def require_stop(
        self, since: int, motors: Iterable[int] | None = None, within: int = REACTION
    ) -> None:
        """Each motor is told to damp or switch off `within` ns of `since`, and stays so."""
        for at in range(len(self.ids)) if motors is None else motors:
            history, id = self.told[at], self.ids[at]
            require(not history[-1].driven, f"id {id} was left with torque")
            driven = [place for place, told in enumerate(history) if told.driven]
            took = history[driven[-1] + 1].time - since if driven else 0
            require(took <= within, f"id {id} had torque for {took / MS:.0f} ms more")

    def _mirror(self) -> None:
        for shaft, twin in zip(self.shafts, self.twins, strict=True):
            twin.position, twin.velocity = shaft.position, shaft.velocity

    def _note(self, now: int) -> None:
        for twin, history in zip(self.twins, self.told, strict=True):
            history.append(law(twin, now))
