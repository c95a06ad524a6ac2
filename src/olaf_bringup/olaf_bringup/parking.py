"""Ending a real robot's run: a first Ctrl-C sits him down, and a second damps at once."""

import math
import signal
import time
from collections.abc import Callable
from threading import Event

from rclpy.node import Node
from std_srvs.srv import Trigger

from olaf_core.stopping import stop_handler
from olaf_msgs.msg import RobotStatus
from olaf_ros import qos

ECHO = 0.05  # s; a wrapper that passes a signal on to its child repeats the terminal's
_ASK_AGAIN = 1.0  # s
_ESTOP_TIMEOUT = 0.5  # s; shutting the drivers down, which comes next, damps too


class Parking:
    """Takes over SIGINT, SIGTERM and SIGHUP, which must reach no other node. They set `stop`."""

    def __init__(self, node: Node, stop: Event, timeout: float, echo: float = ECHO) -> None:
        self._log, self._set_stop = node.get_logger(), stop_handler(stop)
        self._timeout, self._echo = timeout, echo
        self._first = math.inf  # s, steady time of the first signal
        self._urgent = self._hung_up = False
        self._status: RobotStatus | None = None
        node.create_subscription(RobotStatus, "status", self._on_status, qos.LATCHED)
        self._rest = node.create_client(Trigger, "rest")
        self._operator_lost = node.create_client(Trigger, "operator_lost")
        self._estop = node.create_client(Trigger, "estop")
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._on_signal)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
            signal.signal(signal.SIGHUP, self._on_signal)

    def announce(self) -> None:
        self._log.info("all nodes are up; `olaf arm` stands him up, and Ctrl-C sits him down")

    def hang_up(self) -> None:
        """Act as on a closed terminal: nobody may be there to hold him."""
        self._on_signal(signal.SIGHUP, None)

    def park(self, spin: Callable[[], None], obstacle: Callable[[], str] = lambda: "") -> None:
        """After a signal, return once he has no power. `obstacle` says why waiting is useless."""
        if self._first == math.inf:
            return
        deadline, asked, answer = time.monotonic() + self._timeout, -math.inf, None
        answered = announced = False
        service = self._operator_lost if self._hung_up else self._rest
        # The status that we hold may be old, so it counts only once the supervisor has answered.
        while not (answered and self._mode in ("off", "fault")):
            now = time.monotonic()
            if self._status and self._status.alarm:  # he cannot sit, and stands until he is helped
                deadline = now + self._timeout
            late = f"he has not sat down within {self._timeout:g} s" if now > deadline else ""
            if reason := "interrupted again" if self._urgent else obstacle() or late:
                self._damp(reason, spin)
                return
            if now - asked > _ASK_AGAIN and not (answered and self._mode == "resting"):
                asked, answer = now, service.call_async(Trigger.Request())
            spin()
            if answer and answer.done():
                # If he was willing, an `off` from before he was armed must not end the wait.
                answered |= not answer.result().success or self._mode == "resting"
            if self._mode == "resting" and not announced:
                announced = True
                self._log.info(
                    "he is sitting down; a second Ctrl-C damps at once, and he will fall"
                )

    @property
    def _mode(self) -> str:
        return self._status.mode if self._status else ""

    def _damp(self, reason: str, spin: Callable[[], None]) -> None:
        answer, deadline = (
            self._estop.call_async(Trigger.Request()),
            time.monotonic() + _ESTOP_TIMEOUT,
        )
        self._log.warning(f"damping: {reason}")
        while not answer.done() and time.monotonic() < deadline:
            spin()

    def _on_status(self, status: RobotStatus) -> None:
        self._status = status

    def _on_signal(self, number: int, _: object) -> None:
        now = time.monotonic()
        # A terminal that closes may hang up twice, and nobody meant that as an emergency.
        self._urgent |= number != signal.SIGHUP and now - self._first > self._echo
        self._hung_up |= number != signal.SIGINT and self._first == math.inf  # nobody may be there
        self._first = min(self._first, now)
        self._set_stop()
