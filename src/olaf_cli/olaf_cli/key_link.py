"""The keyboard's side of `olaf teleop`."""

from collections.abc import Callable

import numpy as np
from action_msgs.srv import CancelGoal
from geometry_msgs.msg import Twist, Vector3
from rclpy.action import ActionClient
from std_srvs.srv import Trigger

from olaf_console.calls import Calls
from olaf_msgs.action import PlayAnimation
from olaf_msgs.msg import AnimationState, RobotStatus
from olaf_ros import qos
from olaf_ros.client import Client
from olaf_teleop.keyboard import Keyboard, Order
from olaf_teleop.terminal import Terminal


class KeyLink:
    """Turns keys into `cmd_vel`, `cmd_gaze`, clips and service calls."""

    def __init__(
        self, client: Client, keyboard: Keyboard, terminal: Terminal, tell: Callable[[str], None]
    ) -> None:
        node, self._keyboard, self._terminal = client.node, keyboard, terminal
        self._tell, self._mode = tell, ""
        self._clips: list[str] | None = None
        self._calls = Calls(self._report)
        services = ("stop", "estop", "rest", "arm")
        self._triggers = {name: node.create_client(Trigger, name) for name in services}
        self._play = ActionClient(node, PlayAnimation, "play_animation")
        self._cancel = node.create_client(CancelGoal, "play_animation/_action/cancel_goal")
        node.create_subscription(RobotStatus, "status", self._on_status, qos.LATCHED)
        node.create_subscription(AnimationState, "animation_state", self._on_clips, qos.LATCHED)
        self._cmd_vel = client.publisher(Twist, "cmd_vel")
        self._cmd_gaze = client.publisher(Vector3, "cmd_gaze")
        self._driving = self._looking = False
        client.expect("estop", self._triggers["estop"].service_is_ready)

    def step(self, now: float) -> None:
        for key in self._terminal.read():
            if order := self._keyboard.press(key, now):
                self._obey(order, now)
        self._calls.poll(now)
        self._publish(self._keyboard.velocity(now).tolist(), self._keyboard.gaze.tolist())

    def close(self) -> None:
        self._publish([0.0] * 3, [0.0] * 3)

    def _publish(self, velocity: list[float], gaze: list[float]) -> None:
        """One zero on release, then nothing, so that others can drive."""
        if any(velocity) or self._driving:
            twist = Twist()
            twist.linear.x, twist.linear.y, twist.angular.z = velocity
            self._cmd_vel.publish(twist)
        if any(gaze) or self._looking:
            self._cmd_gaze.publish(Vector3(x=gaze[0], y=gaze[1], z=gaze[2]))
        self._driving, self._looking = any(velocity), any(gaze)

    def _obey(self, order: Order, now: float) -> None:
        if order.verb == "play":
            self._calls.start(order.clip, self._play, PlayAnimation.Goal(name=order.clip), now)
        elif order.verb == "cancel":
            self._cancel.call_async(CancelGoal.Request())  # no id: anyone's goal
        elif order.verb == "list":
            self._list_clips()
        else:
            power = "arm" if self._mode == RobotStatus.OFF else "rest"
            name = power if order.verb == "power" else order.verb
            self._calls.trigger(name, self._triggers[name], now)

    def _report(self, name: str, success: bool, message: str) -> None:
        if not success:
            self._tell(f"{name}: {message}")

    def _list_clips(self) -> None:
        keys = self._keyboard.clip_keys.items()
        self._tell("clips  " + ("  ".join(f"{key} {clip}" for key, clip in keys) or "none"))

    def _on_status(self, status: RobotStatus) -> None:
        self._mode = status.mode
        if not status.upright:
            self._keyboard.gaze = np.zeros(3)

    def _on_clips(self, state: AnimationState) -> None:
        if state.clips != self._clips:
            self._clips = state.clips
            self._keyboard.set_clips(state.clips)
            self._list_clips()
