"""What the animation and show nodes do in a tick, on their cores, with no topics.

A stage notes its inputs when a body state comes, and works when the recording shows that its node
answered. It so takes the same ticks as that node did.
"""

from collections import defaultdict, deque
from contextlib import suppress
from typing import Any

from olaf_animation.inputs import Body, Puppet
from olaf_animation.journal import Understudy
from olaf_core.character import Character
from olaf_core.signals import Targets
from olaf_msgs.msg import PolicyCommand, ShowPose
from olaf_ros.joints import BadMessage, command_message, finite, in_order
from olaf_ros.sensors import read_odometry
from olaf_ros.stamps import stamp_of
from olaf_ros.ticks import Inbox, Tick
from olaf_show.controller import ShowController

Inboxes = defaultdict[str, Inbox]  # by topic

_BACKLOG = 1000  # ticks that a node can be behind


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
        self.understudy = Understudy(character)

    def tick(self, tick: Tick, inboxes: Inboxes) -> None:
        self._pending.put(tick, inboxes["puppet"].previous(tick), inboxes["odom"].previous(tick))

    def answer(self, stamp: int) -> tuple[PolicyCommand, ShowPose] | None:
        """None while the engine's state is unknown."""
        if (engine := self.understudy.engine) is None:
            return None
        tick, message, odometry = self._pending.take(stamp)
        character, states, puppet, body = self._character, tick.states, None, None
        if message:
            with suppress(BadMessage):
                puppet = Puppet(
                    velocity=finite("velocity", message.velocity)[0],
                    walk=message.walk,
                    posture=finite("posture", message.posture)[0],
                    gaze=finite("gaze", message.gaze)[0],
                    head_roll=finite("head_roll", [message.head_roll]).item(),
                )
        if odometry and engine.looking:
            with suppress(BadMessage):
                (neck,) = in_order(character.neck.names, states.name, position=states.position)
                body = Body.of(read_odometry(odometry), neck)
        performance = engine.step(tick.time, puppet, body)
        position = performance.pose
        return (
            command_message(states.header, performance.command, character.neck.names),
            ShowPose(header=states.header, name=engine.pose_names, position=position),
        )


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
