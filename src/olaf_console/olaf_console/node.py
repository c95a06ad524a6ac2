"""The browser view's node."""

import math
from contextlib import ExitStack

import numpy as np
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from rclpy.task import Future
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from olaf_console.panel import SERVICES, Panel
from olaf_console.scene import Scene
from olaf_console.server import Server
from olaf_core import rotations
from olaf_msgs.msg import RobotStatus
from olaf_ros import qos
from olaf_ros.lifecycle import IDLE, OlafNode
from olaf_ros.spinning import run

FRAME = 0.04  # s, between two poses sent to the browser
PATIENCE = 5.0  # s, for the answer of a service


class ConsoleNode(OlafNode):
    """Serves the page while it is active, so that no button is ever shown that does nothing."""

    def __init__(self) -> None:
        super().__init__("console")
        self._host = self.parameter("host", "127.0.0.1", "Address to serve on; there is no login")
        self._port = self.parameter(
            "port", 8080, "Port to serve on, or the next free one; 0 is any"
        )

    def configure(self) -> None:
        self._status = RobotStatus()
        self.subscribe(RobotStatus, "status", self._on_status, qos.LATCHED)
        self._cmd_vel = self.publisher(Twist, "cmd_vel")
        self._push = self.publisher(Vector3, "sim/push")
        self._triggers = {name: self.create_client(Trigger, name) for name in SERVICES}
        for client in self._triggers.values():
            self._configured.callback(self.destroy_client, client)

    def activate(self) -> None:
        self._server = Server(self._host, self._port, self.character.name.capitalize())
        self._scene = Scene(self._server, self.character)
        self._panel = Panel(self._server.gui, self.character)
        self._watching: ExitStack | None = None
        self._pending: list[tuple[str, Future, float]] = []
        self._drawn = -math.inf
        self._simulated = False
        moved = self._port not in (0, self._server.get_port())
        note = f" (port {self._port} is in use)" if moved else ""
        self.get_logger().info(f"the view is at {self._server.url}{note}")

    def deactivate(self) -> None:
        self._drive(attended=False)
        self._watch(False)
        self._server.stop()

    def figures(self) -> dict[str, str]:
        return {"url": self._server.url, "browsers": str(len(self._server.get_clients()))}

    def poll(self, now: float) -> float:
        self._call_services(now)
        if now - self._drawn >= FRAME:
            attended = self._server.attended
            self._watch(attended)
            if attended:
                self._show(now - self._drawn)
            self._drive(attended)
            self._drawn = now
        return self._drawn + FRAME - now if self._watching else IDLE

    def _watch(self, wanted: bool) -> None:
        """Receiving the robot's state is most of this node's work, so do it only for a browser."""
        if wanted and not self._watching:
            self._watching = ExitStack()
            for kind, topic, callback in (
                (JointState, "joint_states", self._on_joints),
                (Odometry, "sim/ground_truth", self._on_torso),
                (Odometry, "odom", self._on_estimate),
            ):
                subscription = self.create_subscription(kind, topic, callback, qos.SENSOR)
                self._watching.callback(self.destroy_subscription, subscription)
        elif self._watching and not wanted:
            self._watching.close()
            self._watching = None

    def _show(self, elapsed: float) -> None:
        # The last status of a supervisor that has gone would be a lie.
        status = self._status if self._is_published("status") else RobotStatus()
        self._simulated = self._is_published("sim/ground_truth")
        self._panel.show_status(status.mode, status.reason)
        self._panel.show_simulation(self._simulated)
        self._scene.draw(elapsed)

    def _is_published(self, topic: str) -> bool:
        return bool(self.count_publishers(self.resolve_topic_name(topic)))

    def _drive(self, attended: bool) -> None:
        velocity = self._panel.velocity(attended)
        if velocity is not None:
            twist = Twist()
            twist.linear.x, twist.linear.y, twist.angular.z = velocity.tolist()
            self._cmd_vel.publish(twist)
        while not self._panel.pushes.empty():
            x, y, z = rotations.turn(self._panel.pushes.get(), self._scene.heading).tolist()
            self._push.publish(Vector3(x=x, y=y, z=z))

    def _call_services(self, now: float) -> None:
        while not self._panel.calls.empty():
            name = self._panel.calls.get()
            if self._triggers[name].service_is_ready():
                future = self._triggers[name].call_async(Trigger.Request())
                self._pending.append((name, future, now + PATIENCE))
            else:
                self._panel.show_answer(name, False, "no node offers this service")
        for call in [call for call in self._pending if call[1].done() or now > call[2]]:
            self._pending.remove(call)
            name, future, _ = call
            if future.done():
                self._panel.show_answer(name, future.result().success, future.result().message)
            else:
                self._triggers[name].remove_pending_request(future)
                self._panel.show_answer(name, False, f"no answer in {PATIENCE:g} s")

    def _on_status(self, status: RobotStatus) -> None:
        self._status = status

    def _on_joints(self, state: JointState) -> None:
        self._scene.set_joints(state.name, state.position)

    def _on_torso(self, odometry: Odometry) -> None:
        p, q = odometry.pose.pose.position, odometry.pose.pose.orientation
        self._scene.set_torso(np.array([p.x, p.y, p.z]), np.array([q.w, q.x, q.y, q.z]))

    def _on_estimate(self, odometry: Odometry) -> None:
        if not self._simulated:
            self._on_torso(odometry)


def main() -> None:
    run(ConsoleNode)
