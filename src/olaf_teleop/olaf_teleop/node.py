"""The teleop node: `joy`, `cmd_vel`, `cmd_vel_stamped` and `cmd_gaze` in, `puppet` out."""

from functools import partial
from typing import Any, get_args

from geometry_msgs.msg import Twist, TwistStamped, Vector3
from rclpy.task import Future
from sensor_msgs.msg import Joy
from std_srvs.srv import Trigger

from olaf_msgs.msg import Permit, PuppetInput, RobotStatus
from olaf_ros import qos
from olaf_ros.packed import pack
from olaf_ros.spinning import run
from olaf_ros.tick_node import TickNode
from olaf_ros.ticks import Tick
from olaf_teleop.teleop import Service, Teleop


class TeleopNode(TickNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("teleop", **options)

    def configure(self) -> None:
        teleop = self._teleop = Teleop(self.character, self.complain)
        self._puppet = self.publisher(PuppetInput, "puppet")
        self._triggers = {name: self.create_client(Trigger, name) for name in get_args(Service)}
        for client in self._triggers.values():
            self._configured.callback(self.destroy_client, client)
        self._permits = self.inbox(Permit, "permit")
        self.subscribe(RobotStatus, "status", self._on_status, qos.LATCHED)
        self.subscribe(
            Joy,
            "joy",
            lambda joy: self._call(teleop.hear_joy(joy.axes, joy.buttons)),
            qos.SENSOR,
            overruled=lambda joy: self._call(teleop.hear_second_pad(joy.buttons)),
        )
        self.subscribe(Twist, "cmd_vel", self._on_twist, qos.NEWEST)
        self.subscribe(TwistStamped, "cmd_vel_stamped", self._on_stamped, qos.NEWEST)
        self.subscribe(Vector3, "cmd_gaze", self._on_gaze, qos.NEWEST)
        super().configure()

    def activate(self) -> None:
        namespace = self.get_namespace()
        option = "" if namespace == "/" else f" --namespace {namespace}"
        self.get_logger().info(f"for a gamepad or the keyboard, run `olaf teleop{option}` as well")

    def tick(self, tick: Tick) -> None:
        permit = self._permits.previous(tick)
        puppet = self._teleop.step(tick.time, tick.restarted, permit.walk if permit else None)
        self._puppet.publish(pack(PuppetInput, tick.stamp, **vars(puppet)))

    def figures(self) -> dict[str, str]:
        teleop = self._teleop
        return {"gamepad": "connected" if teleop.pad.connected(teleop.time) else "silent"}

    def _on_status(self, status: RobotStatus) -> None:
        self._teleop.hear_status(status.mode, status.upright, status.reason)

    def _on_gaze(self, gaze: Vector3) -> None:
        self._teleop.hear_gaze((gaze.x, gaze.y, gaze.z))

    def _on_stamped(self, message: TwistStamped) -> None:
        # It lasts from its arrival: senders often leave the stamp empty, or use another clock.
        self._on_twist(message.twist, "cmd_vel_stamped")

    def _on_twist(self, twist: Twist, topic: str = "cmd_vel") -> None:
        self._teleop.hear_velocity((twist.linear.x, twist.linear.y, twist.angular.z), topic)

    def _call(self, name: Service | None) -> None:
        if name and self._triggers[name].service_is_ready():
            answer = self._triggers[name].call_async(Trigger.Request())
            answer.add_done_callback(partial(self._on_answer, name))
        elif name:
            self.complain(f"{name} failed", "no node offers this service")

    def _on_answer(self, name: str, answer: Future) -> None:
        if not answer.result().success:
            self.complain(f"{name} refused", answer.result().message)


def main() -> None:
    run(TeleopNode)
