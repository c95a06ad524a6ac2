"""The teleop node: `cmd_vel` and `cmd_vel_stamped` in, `puppet` out."""

from typing import Any

from geometry_msgs.msg import Twist, TwistStamped

from olaf_msgs.msg import PuppetInput, RobotStatus
from olaf_ros import qos
from olaf_ros.spinning import run
from olaf_ros.tick_node import TickNode
from olaf_ros.ticks import Tick
from olaf_teleop.velocity import VelocityInput


class TeleopNode(TickNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("teleop", **options)

    def configure(self) -> None:
        self._velocity = VelocityInput(self.character.commands.velocity)
        self._refusal = ""
        self._puppet = self.publisher(PuppetInput, "puppet")
        self.subscribe(RobotStatus, "status", self._on_status, qos.LATCHED)
        self.subscribe(Twist, "cmd_vel", self._on_twist, qos.NEWEST)
        self.subscribe(TwistStamped, "cmd_vel_stamped", self._on_stamped, qos.NEWEST)
        super().configure()

    def tick(self, tick: Tick) -> None:
        if tick.restarted:
            self._velocity.clear()
        velocity = self._velocity.at(tick.time)
        self._puppet.publish(PuppetInput(header=tick.states.header, velocity=velocity.tolist()))

    def _on_status(self, status: RobotStatus) -> None:
        upright = status.mode in (RobotStatus.STANDING, RobotStatus.WALKING)
        self._refusal = "" if upright else f"the mode is {status.mode} ({status.reason})"

    def _on_stamped(self, message: TwistStamped) -> None:
        # Its stamp is not read: senders often leave it empty, or use another clock.
        self._on_twist(message.twist, "cmd_vel_stamped")

    def _on_twist(self, twist: Twist, topic: str = "cmd_vel") -> None:
        velocity = (twist.linear.x, twist.linear.y, twist.angular.z)
        if self._refusal and any(velocity):
            self.complain(f"{topic} refused", self._refusal)
        elif objection := self._velocity.offer(velocity):
            self.complain(f"{topic} {objection.action}", objection.reason)


def main() -> None:
    run(TeleopNode)
