"""A driver's side of the target topics: what it accepts, and when it damps instead."""

import numpy as np

from olaf_core.character import JointGroup
from olaf_core.signals import Targets
from olaf_msgs.msg import JointTargets, Permit
from olaf_ros.joints import BadMessage, read_targets
from olaf_ros.stamps import SECOND, STALE_AFTER, stamp_of


class TargetIntake:
    """Keeps one group's newest usable targets. Times are the driver's stamps, in ns.

    With `latch`, control that was lost stays lost until the supervisor withdraws its permit:
    a body that has begun to collapse must not be jerked back by a policy that returns.
    """

    def __init__(self, group: JointGroup, start: int, latch: bool) -> None:
        self.lost = ""  # why permitted joints are damping; empty if they are not
        self._names = group.names
        self._latch = latch
        self._damping = Targets(group.home[None], np.zeros((1, len(group))), group.kd[None])
        self._targets = self._damping
        self._drive = False
        self._targets_stamp = self._permit_stamp = start

    @property
    def permitted(self) -> bool:
        return self._drive

    @property
    def fresh_since(self) -> int:
        """The older of the stamps of the targets and the permit."""
        return min(self._targets_stamp, self._permit_stamp)

    def offer(self, message: JointTargets, now: int) -> None:
        """Accept the targets, or raise `BadMessage` and keep the last ones."""
        stamp = stamp_of(message.header)
        if stamp > now:
            raise BadMessage(f"its stamp is {(stamp - now) / SECOND:g} s in the future")
        if stamp < max(self._targets_stamp, now - STALE_AFTER):
            raise BadMessage(f"its stamp is {(now - stamp) / SECOND:g} s old")
        self._targets = read_targets(message, self._names)
        self._targets_stamp = stamp

    def permit(self, message: Permit, now: int) -> None:
        """Take the supervisor's permit, unless it is older than the last or from the future."""
        stamp = stamp_of(message.header)
        if self._permit_stamp <= stamp <= now:
            self._drive, self._permit_stamp = message.drive, stamp

    def targets(self, now: int) -> Targets:
        """What to send to the gate for the tick that starts at `now`.

        Through a pause these are the last targets; after `STALE_AFTER`, damping.
        """
        if not (self._drive and self._latch):
            self.lost = ""
        if self._drive and not self.lost:
            if now - self._permit_stamp >= STALE_AFTER:
                self.lost = "the supervisor is silent"
            elif now - self._targets_stamp >= STALE_AFTER:
                self.lost = f"no usable targets for {STALE_AFTER / SECOND:g} s"
        return self._targets if self._drive and not self.lost else self._damping
