"""The ROS side of `olaf autonomy record` and `olaf autonomy mood`."""

import math
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
from geometry_msgs.msg import PoseArray
from nav_msgs.msg import Odometry
from rclpy.node import Node
from std_msgs.msg import String

from olaf_autonomy.frames import FRAME, Action, to_sticks
from olaf_autonomy.messages import hear_pose_array
from olaf_autonomy.node import whereabouts
from olaf_autonomy.people import People, Whereabouts
from olaf_autonomy.recordings import OFF, Tape
from olaf_core import TICK, Array
from olaf_core.errors import OlafError, unknown_name
from olaf_msgs.msg import AnimationState, AutonomyState, PuppetInput, RobotStatus
from olaf_ros import qos
from olaf_ros.client import AnyRobotOptions, RobotOptions, connect
from olaf_ros.stamps import SECOND, stamp_of

SAVE_EVERY = 10.0  # s, the most that a crash loses

_BACKLOG = 200  # messages, so that none is lost while a long recording is being saved


class Listener:
    """It adds a frame to `tape` whenever one is due and there is something to learn from it."""

    def __init__(self, node: Node, ranges: Array) -> None:
        self.tape = Tape(scripted=False)
        self.pause = ""  # why no frames are being added, in words for the operator
        self.time: float | None = None  # s, of the last frame that was due
        self._ranges, self._people, self._trouble = ranges, People(), ""
        self._me: Whereabouts | None = None
        self._upright = self._autonomous = False
        self._playing: str | None = None
        self._begun = ""  # a clip, since the last frame
        node.create_subscription(RobotStatus, "status", self._on_status, qos.LATCHED)
        node.create_subscription(AutonomyState, "autonomy/state", self._on_autonomy, qos.LATCHED)
        node.create_subscription(AnimationState, "animation_state", self._on_clips, qos.LATCHED)
        node.create_subscription(Odometry, "odom", self._on_odom, qos.NEWEST)
        node.create_subscription(PoseArray, "people", self._on_people, qos.SENSOR)
        node.create_subscription(PuppetInput, "puppet", self._on_puppet, _BACKLOG)

    def _on_status(self, status: RobotStatus) -> None:
        self._upright = status.upright

    def _on_autonomy(self, state: AutonomyState) -> None:
        self._autonomous = bool(state.mood)

    def _on_clips(self, state: AnimationState) -> None:
        # From here and not from `puppet`, since the keyboard and the console start clips too.
        if state.playing and self._playing not in (None, state.playing):
            self._begun = state.playing
        self._playing = state.playing

    def _on_odom(self, odometry: Odometry) -> None:
        self._me = whereabouts(odometry)

    def _on_people(self, message: PoseArray) -> None:
        if self._me and self.time is not None:
            try:
                hear_pose_array(self._people, self.time, message, self._me)
                self._trouble = ""
            except OlafError as error:
                self._trouble = f" ({error})"

    def _on_puppet(self, puppet: PuppetInput) -> None:
        now = stamp_of(puppet.header) / SECOND
        gap = math.inf if self.time is None else now - self.time
        if 0 <= gap < FRAME - TICK / 2:
            return
        if not 0 <= gap < 2 * FRAME:  # he was reset, or messages were lost
            self._people = People()
        self.time, begun, self._begun = now, self._begun, ""
        if not (self._upright and self._me):
            self.pause = "he is not on his feet"
        elif self._autonomous:
            self.pause = "autonomy is on, and the model is not to learn from itself"
        elif not self._people.fresh(now):
            self.pause = f"nothing usable comes on people{self._trouble}"
        else:
            self.pause = ""
            velocity = to_sticks(np.array(puppet.velocity), self._ranges)
            sticks = np.r_[velocity, puppet.posture, puppet.gaze, puppet.head_roll]
            walk = bool(puppet.walk or velocity.any())
            action = Action(np.clip(np.nan_to_num(sticks), -1, 1), walk, begun)
            self.tape.add(self._people.attended(self._me), action)
            return
        self.tape.cut()


def record(robot: RobotOptions, ranges: Array, minutes: float, path: Path) -> None:
    """Keep frames in `path` until there are `minutes` of them, Ctrl-C comes, or the robot ends."""
    with connect(robot, "autonomy_record") as client:
        listener = Listener(client.node, ranges)
        tape = listener.tape
        client.expect("puppet", lambda: listener.time is not None)
        print(f"Recording into {path}; Ctrl-C ends it.", file=sys.stderr)

        def full() -> bool:
            return len(tape) * FRAME >= minutes * 60

        with suppress(KeyboardInterrupt):
            while not full():
                before, began = listener.time, time.monotonic()
                try:
                    client.until(full, SAVE_EVERY)
                finally:
                    if len(tape):
                        tape.recording().save(path)
                if listener.time == before and time.monotonic() - began >= SAVE_EVERY:
                    print("The robot has fallen silent.", file=sys.stderr)
                    break
                pause = listener.pause and f"; paused, because {listener.pause}"
                print(f"{len(tape) * FRAME / 60:.1f} min{pause}", file=sys.stderr)
    if not len(tape):
        raise OlafError(f"nothing was recorded, because {listener.pause}")


def switch(robot: AnyRobotOptions, mood: str) -> None:
    """Set the mood of a robot that is running, or switch it off, and wait until it has."""
    with connect(robot, "autonomy_mood") as client:
        states: list[AutonomyState] = []
        client.node.create_subscription(AutonomyState, "autonomy/state", states.append, qos.LATCHED)
        if not client.until(lambda: states, robot.wait):
            raise OlafError("no robot with autonomy answered; start one with --autonomous MOOD")
        if mood not in (choices := [*states[-1].moods, OFF]):
            raise OlafError(unknown_name("mood", mood, choices))
        client.publisher(String, "autonomy/mood").publish(String(data=mood))
        client.expect("autonomy/state", lambda: (states[-1].mood or OFF) == mood)
