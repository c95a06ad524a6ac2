"""The show node: `show_pose` in, `show/targets` out."""

from typing import Any

from olaf_core.errors import OlafError, unknown_name
from olaf_core.signals import Targets
from olaf_msgs.msg import JointTargets, ShowPose
from olaf_ros import qos
from olaf_ros.joints import BadMessage, in_order, read_targets
from olaf_ros.lifecycle import OlafNode
from olaf_ros.packed import pack_targets
from olaf_ros.spinning import run
from olaf_ros.stamps import SECOND, stamp_of
from olaf_show.controller import ShowController
from olaf_show.jaw import JAW_FILE, load_feedforward

OVERRIDE_LASTS = SECOND // 2  # ns; its sender is not paced, so it may miss some ticks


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
        self.subscribe(ShowPose, "show_pose", self._on_pose, quick=True)
        self.serve("show/reload_jaw", self._reload_jaw)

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
