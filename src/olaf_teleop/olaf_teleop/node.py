"""The teleop node: `joy`, `cmd_vel`, `cmd_vel_stamped` and `cmd_gaze` in, `puppet` out."""

from functools import partial
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped, Vector3
from rclpy.task import Future
from sensor_msgs.msg import Joy
from std_srvs.srv import Trigger

from olaf_msgs.msg import PuppetInput, RobotStatus
from olaf_ros import qos
from olaf_ros.packed import pack
from olaf_ros.spinning import run
from olaf_ros.tick_node import TickNode
from olaf_ros.ticks import Tick
from olaf_teleop.gamepad import SILENCE, Gamepad
from olaf_teleop.gamepad_map import load_gamepad_map
from olaf_teleop.velocity import GazeInput, VelocityInput

# Why a service may be missing, for the operator who has just pressed its button.
SERVICES = {
    "estop": "no node offers this service",
    "rest": "no node offers this service",
    "arm": "no node offers this service",
}


class TeleopNode(TickNode):
    quick = True

    def __init__(self, **options: Any) -> None:
        super().__init__("teleop", **options)

    def configure(self) -> None:
        ranges = self.character.commands.velocity
        self._velocity, self._gaze = VelocityInput(ranges), GazeInput()
        self._pad = Gamepad(load_gamepad_map(self.character.folder), ranges)
        self._time = 0.0  # s, of the last tick
        self._pad_in_use = False
        self._mode = self._reason = self._refusal = ""
        self._puppet = self.publisher(PuppetInput, "puppet")
        self._triggers = {name: self.create_client(Trigger, name) for name in SERVICES}
        for client in self._triggers.values():
            self._configured.callback(self.destroy_client, client)
        self.subscribe(RobotStatus, "status", self._on_status, qos.LATCHED)
        self.subscribe(Joy, "joy", self._on_joy, qos.SENSOR, quick=True)
        self.subscribe(Twist, "cmd_vel", self._on_twist, qos.NEWEST, quick=True)
        self.subscribe(TwistStamped, "cmd_vel_stamped", self._on_stamped, qos.NEWEST, quick=True)
        self.subscribe(Vector3, "cmd_gaze", self._on_gaze, qos.NEWEST)
        super().configure()

    def activate(self) -> None:
        namespace = self.get_namespace()
        option = "" if namespace == "/" else f" --namespace {namespace}"
        self.get_logger().info(f"for a gamepad or the keyboard, run `olaf teleop{option}` as well")

    def tick(self, tick: Tick) -> None:
        self._time = tick.time
        if tick.restarted:
            self._velocity.clear()
            self._gaze.clear()
        if tick.restarted or self._refusal:
            self._pad.halt()
        puppet = self._pad.at(tick.time, self._velocity.at(tick.time), self._gaze.at(tick.time))
        sticks = (*puppet.posture.tolist(), *puppet.gaze.tolist(), puppet.head_roll)
        numbers = (*puppet.velocity.tolist(), puppet.walk, *sticks, puppet.presses)
        self._puppet.publish(pack(PuppetInput, tick.stamp, *numbers, clip=puppet.clip))
        if self._pad_in_use and not self._pad.connected(tick.time):
            self.complain("joy lost", f"nothing usable for {SILENCE:g} s, so the pad is let go")
        self._pad_in_use = puppet.walk or bool(puppet.posture.any())

    def figures(self) -> dict[str, str]:
        return {"gamepad": "connected" if self._pad.connected(self._time) else "silent"}

    def _on_status(self, status: RobotStatus) -> None:
        upright = status.mode in (RobotStatus.STANDING, RobotStatus.WALKING)
        self._mode = status.mode
        self._refusal = "" if upright else f"the mode is {status.mode} ({status.reason})"
        # He may not walk, and must not set off by himself once he may. A reason that merely
        # stays, such as an eye that has dropped out, does not stop him again.
        if status.reason and status.reason != self._reason:
            self._pad.halt()
        self._reason = status.reason

    def _on_joy(self, joy: Joy) -> None:
        objection = self._pad.offer(joy.axes, joy.buttons, self._time)
        if objection and objection.action == "ignored" and self._refusal:
            self.complain("joy refused", self._refusal)
        elif objection:
            self.complain(f"joy {objection.action}", objection.reason)
        requests = self._pad.take_requests()
        if "estop" in requests:
            if self._mode != RobotStatus.FAULT:
                self._call("estop")
        elif "power" in requests:
            self._call("arm" if self._mode == RobotStatus.OFF else "rest")

    def _call(self, name: str) -> None:
        if self._triggers[name].service_is_ready():
            answer = self._triggers[name].call_async(Trigger.Request())
            answer.add_done_callback(partial(self._on_answer, name))
        else:
            self.complain(f"{name} failed", SERVICES[name])

    def _on_answer(self, name: str, answer: Future) -> None:
        if not answer.result().success:
            self.complain(f"{name} refused", answer.result().message)

    def _on_gaze(self, gaze: Vector3) -> None:
        shares = (gaze.x, gaze.y, gaze.z)
        if self._refusal and any(shares):
            self.complain("cmd_gaze refused", self._refusal)
        elif objection := self._gaze.offer(shares):
            self.complain(f"cmd_gaze {objection.action}", objection.reason)

    def _on_stamped(self, message: TwistStamped) -> None:
        # Its stamp is not read: senders often leave it empty, or use another clock.
        self._on_twist(message.twist, "cmd_vel_stamped")

    def _on_twist(self, twist: Twist, topic: str = "cmd_vel") -> None:
        velocity = (twist.linear.x, twist.linear.y, twist.angular.z)
        if self._refusal and any(velocity):
            self.complain(f"{topic} refused", self._refusal)
        elif self._pad.overrides(self._time) and any(velocity):
            self._velocity.clear()
            self.complain(f"{topic} refused", "the gamepad is in use")
        elif objection := self._velocity.offer(velocity):
            self.complain(f"{topic} {objection.action}", objection.reason)


def main() -> None:
    run(TeleopNode)
