"""What the animation, policy and show nodes do in a tick, on their cores, with no topics.

A stage notes its inputs when a body state comes, and works when the recording shows that its node
answered. It so takes the same ticks as that node did.
"""

from collections import defaultdict, deque
from contextlib import suppress
from pathlib import Path
from typing import Any

from olaf_animation.inputs import Body, Puppet
from olaf_animation.journal import Understudy
from olaf_core.character import Character
from olaf_core.signals import Command, Targets
from olaf_msgs.msg import PolicyCommand, ShowPose
from olaf_policy.controller import Controller
from olaf_ros.joints import BadMessage, command_message, finite, in_order, read_command
from olaf_ros.sensors import read_measurement, read_odometry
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
        position = performance.show[0].tolist()
        return (
            command_message(states.header, performance.command, character.neck.names),
            ShowPose(header=states.header, name=character.show.names, position=position),
        )


class PolicyStage:
    def __init__(self, character: Character, policies: Path | None) -> None:
        self._character, self._pending = character, Pending()
        self._controller = Controller(character, policies)
        self._drive, self._arm = True, False  # as last permitted
        self._epoch: int | None = None  # of the last tick that was answered
        self._last: tuple[int, Targets] | None = None
        self._known = False

    def tick(self, tick: Tick, inboxes: Inboxes) -> None:
        if tick.restarted:
            self._drive, self._arm = True, False
        permit = inboxes["permit"].previous(tick)
        if permit and (permit.drive or stamp_of(permit.header) > tick.epoch_start):
            self._drive, self._arm = permit.drive, permit.arm
        imu, command = inboxes["imu/data"].current(tick), inboxes["policy_command"].previous(tick)
        if imu:  # without one, the node does not answer
            self._pending.put(tick, imu, command, permit, self._drive, self._arm)

    def answer(self, stamp: int, first: bool) -> Targets | None:
        """`first` is for the node's very first answer. None while its state is unknown."""
        self._known |= first
        if self._known and self._last and self._last[0] == stamp:
            return self._last[1]  # the driver asked again
        try:
            tick, imu, message, permit, drive, arm = self._pending.take(stamp)
        except BadMessage:
            if self._known:
                raise BadMessage("its body state or IMU reading is not in the recording") from None
            return None
        if self._epoch not in (None, tick.states.epoch):
            self._controller.reset()
            self._known = True
        self._epoch = tick.states.epoch
        if not self._known:
            return None
        measured = read_measurement(tick.states, imu, self._character.body.names)
        command = Command.still(self._character)
        if message:
            with suppress(BadMessage):
                command = read_command(message, self._character.neck.names)
        if not (permit and permit.walk):
            command.walk[:], command.velocity[:] = False, 0
        rest = bool(permit and permit.rest)
        self._last = stamp, self._controller.step(measured, command, rest, drive=drive, arm=arm)
        return self._last[1]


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
