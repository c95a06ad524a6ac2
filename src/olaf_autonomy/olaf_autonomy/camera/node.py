"""The camera node: images in, `people` out."""

import math
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

import numpy as np
from geometry_msgs.msg import PoseArray
from PIL.Image import Image
from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs import msg

from olaf_animation.channels import Channels
from olaf_animation.face import FaceRoles
from olaf_animation.head import Head
from olaf_autonomy.camera.detector import FaceDetector, find_detector
from olaf_autonomy.camera.geometry import locate
from olaf_autonomy.camera.images import RATE, Device, read_image
from olaf_autonomy.camera.options import CameraOptions
from olaf_autonomy.people import MAX_PEOPLE
from olaf_core import Array
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_core.rotations import from_euler
from olaf_msgs.msg import ActuatorStates
from olaf_ros import qos
from olaf_ros.client import RobotOptions, connect
from olaf_ros.heads import pack_heads
from olaf_ros.joints import BadMessage, in_order
from olaf_ros.stamps import stamp_of

_NEWEST_IMAGE = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
_REPORT_EVERY = 5.0  # s, the least between two lines about what it sees


class Watcher:
    """Call `look` with each image. `detect` finds the faces in one."""

    def __init__(
        self,
        node: Node,
        character: Character,
        options: CameraOptions,
        detect: Callable[[Image], Array],
    ) -> None:
        self._character, self._options, self._detect = character, options, detect
        self._head = Head(character, FaceRoles(character, Channels(character)))
        self._tilt = from_euler(np.array([0, -math.radians(options.tilt), 0]))
        self._states: ActuatorStates | None = None
        self._people = node.create_publisher(PoseArray, "people", qos.NEWEST)
        node.create_subscription(ActuatorStates, "body/states", self._on_states, qos.NEWEST)

    def look(self, image: Image) -> int:
        """Publish the heads in it, and return how many. An `OlafError` says why it cannot."""
        options, states = self._options, self._states
        position, rotation = np.zeros(3), np.eye(3)
        if options.mount == "head":
            if states is None:
                raise OlafError("no robot says on body/states where the head is")
            try:
                names = self._character.neck.names
                (neck,) = in_order(names, states.name, position=states.position)
            except BadMessage as error:
                raise OlafError(f"body/states does not fit --character: {error}") from None
            position, rotation = self._head.pose(neck[0])
        seen = locate(self._detect(image), image.size, math.radians(options.field_of_view))
        nearest = seen[np.argsort(seen[:, 0])[:MAX_PEOPLE]]
        heads = position + (options.offset + nearest @ self._tilt.T) @ rotation.T
        stamp = stamp_of(states.header) if states else 0
        self._people.publish(pack_heads(stamp, "base_link", heads))
        return len(heads)

    def _on_states(self, states: ActuatorStates) -> None:
        self._states = states


def watch(robot: RobotOptions, character: Character, options: CameraOptions) -> None:
    """Publish `people` until Ctrl-C. With no image nothing is published, and so he stands."""
    detector = FaceDetector(find_detector(options.detector))
    with connect(robot, "camera") as client, ExitStack() as stack, suppress(KeyboardInterrupt):
        watcher = Watcher(client.node, character, options, detector)
        if options.topic:
            take = _subscribe(client.node, options.topic)
        else:
            device = Device(options.device)
            stack.callback(device.close)
            take = device.take
        said, said_at = "", -math.inf
        while options.topic or device.open:
            began = time.monotonic()
            try:
                image = client.until(take, _REPORT_EVERY)
                source = options.topic or options.device
                news = (
                    f"people in view: {watcher.look(image)}" if image else f"no image from {source}"
                )
            except OlafError as error:
                news = f"image dropped: {error}"
            if news != said and began - said_at > _REPORT_EVERY:
                said, said_at = news, began
                print(news, file=sys.stderr)
            client.until(lambda: False, began + 1 / RATE - time.monotonic())
            if client.stop.is_set():
                return
        if not options.device.is_file():
            raise OlafError(f"{options.device} has stopped giving images")


def _subscribe(node: Node, topic: str) -> Callable[[], Image | None]:
    """A function that takes the topic's newest image, if there is a new one."""
    newest: dict[str, msg.Image] = {}
    try:
        node.create_subscription(msg.Image, topic, lambda m: newest.update(image=m), _NEWEST_IMAGE)
    except InvalidTopicNameException:
        raise OlafError(f"'{topic}' cannot be the name of a topic") from None
    return lambda: read_image(newest.pop("image")) if newest else None
