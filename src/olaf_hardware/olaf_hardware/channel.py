"""The axes of a bus that follow one stream of targets, through one gate and one watchdog."""

from collections.abc import Sequence

import numpy as np

from olaf_core import TICK, Array
from olaf_core.deadlines import LATE_AFTER, SECOND
from olaf_core.signals import Targets
from olaf_hardware.bus_messages import Axis, Follow
from olaf_hardware.gate import Gate
from olaf_hardware.protocol import SetPoint
from olaf_hardware.turn_counter import TurnCounter
from olaf_hardware.watchdog import Watchdog

# The share of a torque limit that is used. The rest covers encoder jitter and a frame's rounding.
USABLE_TORQUE = 0.98
SOFT_START = 0.5  # s over which stiffness rises after damping, whatever the targets ask


class _Limits:
    def __init__(self, axes: Sequence[Axis]) -> None:
        self.names = tuple(axis.joint for axis in axes)
        self.lower: Array = np.array([axis.lower for axis in axes])
        self.upper: Array = np.array([axis.upper for axis in axes])
        self.home: Array = np.array([axis.reference for axis in axes], dtype=float)
        self.kd: Array = np.array([axis.kd for axis in axes], dtype=float)
        self.max_torque: Array = np.array([axis.max_torque for axis in axes]) * USABLE_TORQUE
        self.max_speed: Array = np.array([axis.max_speed for axis in axes])


class Channel:
    """Either the body's axes or the show's, out of all the `counters` of a bus."""

    def __init__(self, counters: Sequence[TurnCounter], body: bool) -> None:
        self.powered = False
        self.watchdog = Watchdog()
        self._slots = [at for at, counter in enumerate(counters) if counter.axis.body == body]
        self._counters = [counters[at] for at in self._slots]
        self._gate = Gate(_Limits([counter.axis for counter in self._counters]))
        self._time = self._powered_at = 0

    def follow(self, order: Follow, now: int) -> None:
        """Take new targets, or raise `ValueError` and keep the last ones."""
        none = [0.0] * len(self._slots)
        fields = (order.position, order.kp, order.kd, order.velocity or none, order.torque or none)
        if any(len(values) != len(self._slots) for values in fields):
            raise ValueError(f"they are not for {len(self._slots)} joints")
        # A joint with no stiffness is wherever it has been pushed, so it starts from there.
        limp = self._gate.kp == 0
        if limp.any():
            measured = np.nan_to_num([[counter.position for counter in self._counters]])
            self._gate.reset(limp, measured[limp])
        position, kp, kd, velocity, torque = np.array(fields, dtype=float)[:, None]
        running = (now - self._powered_at) / SECOND if self.powered else 0.0
        share = min((running + TICK) / SOFT_START, 1)
        self._gate.accept(Targets(position, kp * share, kd, velocity * share, torque * share))
        self.watchdog.feed(order.since, now)
        if not self.powered:
            self.powered, self._time, self._powered_at = True, now, now

    def damp(self) -> None:
        self.powered = False
        self._gate.kp[:] = 0

    def fill(self, set_points: list[SetPoint | None], now: int) -> None:
        """Write this cycle's set point for each healthy axis, as an angle of its actuator."""
        counters, gate = self._counters, self._gate
        elapsed, self._time = now - self._time, now
        # The gate's time stands still in a pause, so the set point goes on from the last one sent.
        set_point = gate.advance(elapsed / SECOND if elapsed <= LATE_AFTER else 0.0)
        position, velocity = np.array([(each.position, each.velocity) for each in counters]).T
        sent = gate.limit(set_point, position, velocity)
        rows = sent.position[0].tolist(), sent.kp[0].tolist(), sent.kd[0].tolist()
        for at, counter, target, kp, kd in zip(self._slots, counters, *rows, strict=True):
            if not counter.trouble:
                set_points[at] = SetPoint(counter.to_angle(target), kp, kd)
