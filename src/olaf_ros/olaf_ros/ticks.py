"""The 50 Hz tick, which a body state starts, and the inputs that are read at it."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from olaf_msgs.msg import ActuatorStates
from olaf_ros.stamps import SECOND, STALE_AFTER, stamp_of

KEPT = 32  # messages in an inbox


@dataclass(frozen=True)
class Tick:
    states: ActuatorStates
    stamp: int  # ns
    epoch_start: int  # ns, the first stamp since the driver last started afresh
    restarted: bool  # the driver has started afresh since the last tick: forget the past
    repeated: bool  # the driver is asking again, as it does until every node is listening

    @property
    def time(self) -> float:
        return self.stamp / SECOND


class TickSequence:
    """Turns body states into ticks."""

    def __init__(self) -> None:
        self._last: Tick | None = None

    def next(self, states: ActuatorStates) -> Tick | None:
        """The tick that these states start, or None if they are older than the last."""
        stamp, last = stamp_of(states.header), self._last
        if last is None or states.epoch != last.states.epoch:
            self._last = Tick(states, stamp, stamp, restarted=last is not None, repeated=False)
        elif stamp >= last.stamp:
            repeated = stamp == last.stamp
            self._last = Tick(states, stamp, last.epoch_start, restarted=False, repeated=repeated)
        else:
            return None
        return self._last


class Inbox:
    """Recent stamped messages of one topic.

    Reading by stamp, and not by arrival, makes the result independent of which process ran first.
    With `read`, it holds bytes, and decodes only those that are asked for.
    """

    def __init__(self, read: Callable[[Any], Any] = lambda message: message) -> None:
        self._read = read
        self._messages: deque[tuple[int, Any]] = deque(maxlen=KEPT)

    def put(self, message: Any, stamp: int | None = None) -> None:
        self._messages.append((stamp_of(message.header) if stamp is None else stamp, message))

    def previous(self, tick: Tick) -> Any | None:
        """Another node's answer to an earlier tick, unless it is stale."""
        found = self._newest(tick, tick.stamp if tick.repeated else tick.stamp - 1)
        return None if found is None else self._read(found)

    def answered(self, tick: Tick) -> bool:
        """Whether `previous` would find a message."""
        return self._newest(tick, tick.stamp if tick.repeated else tick.stamp - 1) is not None

    def current(self, tick: Tick) -> Any | None:
        """A sensor's reading up to this tick, unless it is stale."""
        found = self._newest(tick, tick.stamp)
        return None if found is None else self._read(found)

    def _newest(self, tick: Tick, latest: int) -> Any | None:
        earliest = max(tick.epoch_start, tick.stamp - STALE_AFTER)
        for stamp, item in reversed(self._messages):
            if earliest <= stamp <= latest:
                return item
        return None
