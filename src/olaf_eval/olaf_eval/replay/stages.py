"""Hands the animation's and the show's step objects the ticks that their nodes answered.

A stage notes its inputs when a body state comes, and works when the recording shows that its node
answered. It so takes the same ticks as that node did.
"""

from collections import defaultdict, deque
from typing import Any

from olaf_animation import node as animation_node
from olaf_animation.journal import JournalReplayer
from olaf_core.character import Character
from olaf_core.signals import Targets
from olaf_msgs.msg import PolicyCommand, ShowPose
from olaf_ros.cdr import Reader
from olaf_ros.joints import BadMessage, in_order
from olaf_ros.packed import pack, pack_command
from olaf_ros.stamps import stamp_of
from olaf_ros.ticks import Inbox, Tick
from olaf_show.controller import ShowController

Inboxes = defaultdict[str, Inbox]  # by topic

_BACKLOG = 1000  # ticks that a node can be behind


def ignore(subject: str, reason: str) -> None:
    """The node made this complaint when the recording was made."""


class Pending:
    """Ticks that a node has yet to answer, each with the inputs that it would read."""

    def __init__(self) -> None:
        self._ticks: deque[tuple[Tick, tuple[Any, ...]]] = deque(maxlen=_BACKLOG)

    def put(self, tick: Tick, *inputs: Any) -> None:
        self._ticks.append((tick, inputs))

    def take(self, stamp: int) -> tuple[Any, ...]:
        """The oldest tick of this stamp, and its inputs. Those before it were not answered."""
        if not any(tick.stamp == stamp for tick, _ in self._ticks):
            raise BadMessage("its body state is not in the recording")
        while (oldest := self._ticks.popleft())[0].stamp != stamp:
            pass
        return oldest[0], *oldest[1]


class AnimationStage:
    def __init__(self, character: Character) -> None:
        self._character, self._pending = character, Pending()
        self.journal = JournalReplayer(character)
        self._read_command, self._read_pose = Reader(PolicyCommand), Reader(ShowPose)

    def tick(self, tick: Tick, inboxes: Inboxes) -> None:
        topics = "puppet", "odom", "policy_state"
        self._pending.put(tick, *(inboxes[topic].previous(tick) for topic in topics))

    def answer(self, stamp: int) -> tuple[PolicyCommand, ShowPose] | None:
        """None while the engine's state is unknown."""
        if (engine := self.journal.engine) is None:
            return None
        tick, message, odometry, policy = self._pending.take(stamp)
        performance = animation_node.answer(engine, tick, message, odometry, policy, ignore)
        neck, gaits = self._character.neck.names, engine.gaits.names
        command = pack_command(stamp, performance.command, neck, gaits)
        pose = pack(ShowPose, stamp, name=engine.pose_names, position=performance.pose)
        return self._read_command(command), self._read_pose(pose)


class ShowStage:
    def __init__(self, character: Character) -> None:
        self._names, self._controller = character.show.names, ShowController(character)
        self._poses: deque[ShowPose] = deque(maxlen=_BACKLOG)

    def pose(self, message: ShowPose) -> None:
        self._poses.append(message)

    def answer(self, stamp: int) -> Targets | None:
        """None for an answer to a pose from before the recording."""
        if not self._poses:
            return None
        pose = next((p for p in reversed(self._poses) if stamp_of(p.header) == stamp), None)
        if pose is None:
            raise BadMessage("its show pose is not in the recording")
        return self._controller.targets(*in_order(self._names, pose.name, position=pose.position))
