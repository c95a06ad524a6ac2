"""Start a robot by any command, walk him, and end it with Ctrl-C, all by the public interface.

    python tools/check_walk.py [--arm] [--tf] [--namespace NAME] COMMAND ...

It checks an installed copy, so it needs neither pytest nor the checkout.
"""

import argparse
import os
import signal
import subprocess
import sys
import time

import rclpy
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_srvs.srv import Trigger

from olaf_msgs.msg import RobotStatus

DISTANCE = 1.0  # m
SPEED = 0.3  # m/s
WITHIN = 10.0  # simulated seconds
GIVE_UP = 600.0  # s of wall time, for a run that would otherwise hang
LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Check:
    def __init__(self, robot, namespace):
        self.robot, self.deadline = robot, time.monotonic() + GIVE_UP
        self.node = rclpy.create_node("check_walk", namespace=namespace)
        self.statuses = self.listen(RobotStatus, "status", LATCHED)
        self.truths = self.listen(Odometry, "sim/ground_truth", 1)
        self.cmd_vel = self.node.create_publisher(Twist, "cmd_vel", 1)

    def listen(self, kind, topic, profile):
        messages = []
        self.node.create_subscription(kind, topic, messages.append, profile)
        return messages

    def until(self, condition, what):
        while not condition():
            if self.robot.poll() is not None or time.monotonic() > self.deadline:
                sys.exit(f"check_walk: never saw {what}; the last status was {self.statuses[-1:]}")
            rclpy.spin_once(self.node, timeout_sec=0.1)

    def arm(self):
        """He refuses until every driver has checked its motors."""
        client = self.node.create_client(Trigger, "arm")
        self.until(lambda: client.service_is_ready() and self.statuses, "the service arm")
        while self.statuses[-1].mode == "off":
            client.call_async(Trigger.Request())
            again = time.monotonic() + 1
            self.until(lambda again=again: time.monotonic() > again, "him armed")

    def walk(self):
        self.until(lambda: self.statuses and self.statuses[-1].mode == "standing", "him standing")
        self.until(lambda: self.truths and self.cmd_vel.get_subscription_count(), "the topics")
        began, start = seconds(self.truths[-1]), self.truths[-1].pose.pose.position.x
        while (gone := self.truths[-1].pose.pose.position.x - start) < DISTANCE:
            if seconds(self.truths[-1]) - began > WITHIN:
                sys.exit(f"check_walk: only {gone:.2f} m in {WITHIN:g} s: {self.statuses[-1]}")
            self.cmd_vel.publish(Twist(linear=Vector3(x=SPEED)))
            seen = len(self.truths)
            self.until(lambda seen=seen: len(self.truths) > seen, "the next tick")
        if self.statuses[-1].mode != "walking":
            sys.exit(f"check_walk: he got there, but not by walking: {self.statuses[-1]}")
        print(f"check_walk: walked {gone:.2f} m in {seconds(self.truths[-1]) - began:.1f} s")

    def find_frames(self):
        from tf2_msgs.msg import TFMessage

        moving, fixed = (
            self.listen(TFMessage, "tf", 10),
            self.listen(TFMessage, "tf_static", LATCHED),
        )

        def root(frame):
            sent = [each for message in fixed + moving[-100:] for each in message.transforms]
            parents = {each.child_frame_id: each.header.frame_id for each in sent}
            while frame in parents:
                frame = parents.pop(frame)
            return frame

        frames = ("base_footprint", "imu_link", "l_sole", "r_sole")
        for frame in frames:
            self.until(lambda frame=frame: root(frame) == "odom", f"{frame} joined to odom")
        print(f"check_walk: odom is joined to {', '.join(frames)}")


def seconds(message):
    return message.header.stamp.sec + message.header.stamp.nanosec * 1e-9


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--arm", action="store_true", help="he starts without power")
    parser.add_argument("--tf", action="store_true", help="also check the tree of transforms")
    parser.add_argument("--namespace", default="", help="the one that the command uses")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    # Not the default domain, in which a real robot might hear the commands.
    os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", SDL_AUDIODRIVER="dummy")
    os.environ["ROS_DOMAIN_ID"] = os.environ.get("CHECK_DOMAIN_ID", "39")
    os.environ.pop("ROS_STATIC_PEERS", None)

    rclpy.init(args=[])
    robot = subprocess.Popen(arguments.command, stdin=subprocess.DEVNULL, start_new_session=True)
    try:
        check = Check(robot, arguments.namespace)
        if arguments.arm:
            check.arm()
        check.walk()
        if arguments.tf:
            check.find_frames()
    finally:
        if robot.poll() is None:
            os.killpg(robot.pid, signal.SIGINT)  # as a terminal sends it
        status = robot.wait(GIVE_UP)
    if status:
        sys.exit(f"check_walk: the command exited with status {status}")


if __name__ == "__main__":
    main()
