"""The show node: `show_pose` in, `show/targets` and the topic functions out."""

import time
from typing import Any

from std_msgs.msg import Float32, Float64, Int32, UInt8, UInt16

from olaf_core.errors import OlafError, unknown_name
from olaf_core.signals import Targets
from olaf_msgs.msg import JointTargets, Permit, ShowPose
from olaf_ros import qos
from olaf_ros.joints import BadMessage, in_order, read_targets
from olaf_ros.lifecycle import IDLE, OlafNode
from olaf_ros.packed import pack_targets
from olaf_ros.spinning import run
from olaf_ros.stamps import SECOND, STALE_AFTER, stamp_of
from olaf_show.controller import ShowController
from olaf_show.jaw import JAW_FILE, load_feedforward
from olaf_show.mechanisms import SHOW_FILE
from olaf_show.topics import TopicGate

OVERRIDE_LASTS = SECOND // 2  # ns; its sender is not paced, so it may miss some ticks
SILENCE = 0.5  # s on the steady clock with no pose, after which the topic functions stop

_KINDS = {kind.__name__.lower(): kind for kind in (Float64, Float32, Int32, UInt16, UInt8)}


class ShowNode(OlafNode):
    """It answers each pose at once, with the pose's stamp, and so adds no tick of delay."""

    def __init__(self, **options: Any) -> None:
        super().__init__("show", **options)

    def configure(self) -> None:
        self._controller = ShowController(self.character)
        if self._controller.jaw is not None and not self._controller.feedforward:
            self.get_logger().warning("the jaw has no feedforward: run olaf show calibrate-jaw")
        self._override: tuple[int, list[int], Targets] | None = None
        self._targets = self.publisher(JointTargets, "show/targets")
        self.subscribe(JointTargets, "show/override", self._on_override, qos.NEWEST)
        self.subscribe(ShowPose, "show_pose", self._on_pose)
        self.serve("show/reload_jaw", self._reload_jaw)
        self._configure_topics()

    def activate(self) -> None:
        self._publish(self._gate.stop())

    def deactivate(self) -> None:
        self._publish(self._gate.stop())

    def poll(self, now: float) -> float:
        if now - self._followed > SILENCE:
            self._publish(self._gate.stop())
        return IDLE

    def _configure_topics(self) -> None:
        functions = self._controller.topics
        self._gate, self._followed = TopicGate(functions), 0.0
        self._permitted: int | None = None  # the stamp of the permit to drive
        if functions:
            self.subscribe(Permit, "permit", self._on_permit)
        self._outlets = {}
        for function in functions:
            topic, kind = self.resolve_topic_name(function.topic), _KINDS[function.entry.type]
            ends: list[Any] = [*self.publishers, *self.subscriptions]
            if topic in [each.topic_name for each in ends]:
                path = self.character.folder / SHOW_FILE
                raise OlafError(f"{path}: topics.{function.name}: {topic} has another use")
            # Latched, so that a board which connects late still learns that it is to be off.
            self._outlets[function.name] = kind, self.publisher(kind, function.topic, qos.LATCHED)

    def _on_permit(self, permit: Permit) -> None:
        self._permitted = stamp_of(permit.header) if permit.drive else None
        if not permit.drive:
            self._publish(self._gate.stop())

    def _follow(self, message: ShowPose) -> None:
        """The topic functions move when the motors may: under a permit that is fresh."""
        stamp = stamp_of(message.header)
        if self._permitted is None or abs(stamp - self._permitted) > STALE_AFTER:
            self._publish(self._gate.stop())
            return
        try:
            (values,) = in_order(tuple(self._outlets), message.name, position=message.position)
        except BadMessage as error:
            self.complain("show_pose", f"the topic functions were left out, because {error}")
            return
        self._followed = time.monotonic()
        self._publish(self._gate.follow(stamp / SECOND, values[0]))

    def _publish(self, outputs: dict[str, float]) -> None:
        for name, number in outputs.items():
            kind, publisher = self._outlets[name]
            publisher.publish(kind(data=number))

    def _on_pose(self, message: ShowPose) -> None:
        names = self.character.show.names
        try:
            (pose,) = in_order(names, message.name, position=message.position)
        except BadMessage as error:
            self.complain("show_pose", f"dropped, because {error}")
            return
        targets = self._controller.targets(pose)
        if self._override:
            stamp, joints, override = self._override
            if abs(stamp_of(message.header) - stamp) < OVERRIDE_LASTS:
                for field, values in vars(override).items():
                    getattr(targets, field)[:, joints] = values
            else:
                self._override = None
        self._targets.publish(pack_targets(stamp_of(message.header), targets, names))
        if self._outlets:
            self._follow(message)

    def _on_override(self, message: JointTargets) -> None:
        """Take the actuators that it names from the animation; naming none gives them back."""
        names = self.character.show.names
        try:
            for name in message.name:
                if name not in names:
                    raise BadMessage(unknown_name("show function", name, names))
            targets = read_targets(message, tuple(message.name))
        except BadMessage as error:
            self.complain("show/override", f"dropped: {error}")
            return
        self._override = (stamp_of(message.header), list(map(names.index, message.name)), targets)

    def _reload_jaw(self) -> tuple[bool, str]:
        folder, jaw = self.character.folder, self._controller.jaw
        if jaw is None:
            return False, f"{self.character.name} has no jaw"
        try:
            feedforward = load_feedforward(folder, self.character.show.names[jaw])
        except OlafError as error:
            return False, str(error)
        self._controller.feedforward = feedforward
        return True, f"read {folder / JAW_FILE}" if feedforward else "the jaw has no feedforward"


def main() -> None:
    run(ShowNode)
