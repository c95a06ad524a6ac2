"""A running robot's clock and mode, for the commands that last a while."""

import time

from olaf_msgs.msg import ActuatorStates, RobotStatus
from olaf_ros import qos
from olaf_ros.client import Client
from olaf_ros.stamps import SECOND, stamp_of


class RobotWatch:
    """It waits until the robot has been heard."""

    def __init__(self, client: Client, timeout: float) -> None:
        self.time = 0.0  # s, on the robot's clock
        self._client, self._timeout, self._heard = client, timeout, 0.0
        self._epochs: set[int] = set()
        self.status = RobotStatus()
        client.node.create_subscription(ActuatorStates, "body/states", self._on_states, qos.NEWEST)
        client.node.create_subscription(RobotStatus, "status", self._on_status, qos.LATCHED)
        client.expect("status", lambda: self.status.mode)
        client.expect("body/states", lambda: self._epochs)

    @property
    def trouble(self) -> str:
        """Why he cannot go on performing; empty if he can."""
        status = self.status
        if not status.upright:
            return f"his mode is {status.mode}" + (f" ({status.reason})" if status.reason else "")
        if len(self._epochs) > 1:
            return "the robot was reset"
        if time.monotonic() - self._heard > self._timeout:
            return f"the robot has been silent for {self._timeout:g} s"
        return ""

    def next_tick(self) -> None:
        """Wait for it, or for trouble. Ctrl-C raises `KeyboardInterrupt`."""
        last = self.time
        self._client.until(lambda: self.time != last or self.trouble)

    def _on_states(self, states: ActuatorStates) -> None:
        self.time, self._heard = stamp_of(states.header) / SECOND, time.monotonic()
        self._epochs.add(states.epoch)

    def _on_status(self, status: RobotStatus) -> None:
        self.status = status
