"""`olaf teleop`."""

import sys
import time
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import tyro
from action_msgs.srv import CancelGoal
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import Twist, Vector3
from rclpy.action import ActionClient
from sensor_msgs.msg import Joy
from std_srvs.srv import Trigger

from olaf_bringup.client import Client, RobotOptions, connect
from olaf_console.calls import Calls
from olaf_core import TICK
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_msgs.action import PlayAnimation
from olaf_msgs.msg import AnimationState, RobotStatus
from olaf_ros import qos
from olaf_teleop.gamepad_map import describe, load_gamepad_map
from olaf_teleop.keyboard import HELP, Keyboard, Order
from olaf_teleop.sdl import LocalPad
from olaf_teleop.terminal import Terminal, key_by_key


@dataclass(frozen=True)
class Options(RobotOptions):
    """Puppeteer a robot that is running. Ctrl-C lets go of him."""

    device: tyro.conf.Positional[Literal["gamepad", "keyboard"] | None] = None
    """Only this one. Otherwise a gamepad, and the keyboard too if there is a terminal."""
    character: Path = OLAF
    """The robot's character folder, for its speeds and its map."""


def tell(line: str) -> None:
    with suppress(OSError):  # a terminal that has closed must not keep him from being let go
        print(line, file=sys.stderr, flush=True)


class PadLink:
    """Publishes a local pad on `joy`, and like `game_controller_node` is silent without one."""

    def __init__(self, client: Client, pad: LocalPad) -> None:
        self._node, self._pad = client.node, pad
        self._joy = client.publisher(Joy, "joy")

    def step(self, now: float) -> None:
        if reading := self._pad.read(now):
            joy = Joy(axes=reading[0], buttons=reading[1])
            joy.header.stamp = self._node.get_clock().now().to_msg()
            self._joy.publish(joy)


class KeyLink:
    """Turns keys into `cmd_vel`, `cmd_gaze`, clips and service calls."""

    def __init__(self, client: Client, keyboard: Keyboard, terminal: Terminal) -> None:
        node, self._keyboard, self._terminal = client.node, keyboard, terminal
        self._mode = ""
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
            tell(f"{name}: {message}")

    def _list_clips(self) -> None:
        keys = self._keyboard.clip_keys.items()
        tell("clips  " + ("  ".join(f"{key} {clip}" for key, clip in keys) or "none"))

    def _on_status(self, status: RobotStatus) -> None:
        self._mode = status.mode
        if status.mode not in (RobotStatus.STANDING, RobotStatus.WALKING):
            self._keyboard.gaze = np.zeros(3)

    def _on_clips(self, state: AnimationState) -> None:
        if state.clips != self._clips:
            self._clips = state.clips
            self._keyboard.set_clips(state.clips)
            self._list_clips()


def _relay_reasons(client: Client) -> None:
    """Print the mode, and why input is refused or clamped, which is logged where he runs."""
    told: dict[str, str] = {}

    def on_status(status: RobotStatus) -> None:
        tell(f"{status.mode}: {status.reason}" if status.reason else status.mode)

    def on_reports(reports: DiagnosticArray) -> None:
        for entry in reports.status:
            if entry.name in ("teleop: node", "animation: node"):
                if entry.level != DiagnosticStatus.OK and entry.message != told.get(entry.name):
                    tell(entry.message)
                told[entry.name] = entry.message

    client.node.create_subscription(RobotStatus, "status", on_status, qos.LATCHED)
    client.node.create_subscription(DiagnosticArray, "diagnostics", on_reports, 100)


def main(argv: list[str]) -> int:
    options = tyro.cli(Options, args=argv, prog="olaf teleop")
    at_terminal = bool(sys.stdin and sys.stdin.isatty())
    if options.device == "keyboard" and not at_terminal:
        raise OlafError("the keyboard needs a terminal, and standard input is not one")
    character = load_character(options.character)
    layout = load_gamepad_map(character.folder)
    with connect(options, "teleop") as client, ExitStack() as stack:
        links: list[PadLink | KeyLink] = []
        if options.device != "keyboard":
            links.append(PadLink(client, stack.enter_context(closing(LocalPad(tell)))))
            tell(describe(layout))
            if client.node.count_publishers(client.node.resolve_topic_name("joy")) > 1:
                tell("another node publishes joy too, and two pads at once undo each other")
        if options.device != "gamepad" and at_terminal:
            keyboard = Keyboard(layout, character.commands.velocity)
            terminal = stack.enter_context(key_by_key(sys.stdin.fileno()))
            links.append(stack.enter_context(closing(KeyLink(client, keyboard, terminal))))
            tell(HELP)
        _relay_reasons(client)
        with suppress(EOFError):
            while not client.stop.is_set():
                now = time.monotonic()
                for link in links:
                    link.step(now)
                while (left := now + TICK - time.monotonic()) > 0:
                    client.spin(left)
    return 0
