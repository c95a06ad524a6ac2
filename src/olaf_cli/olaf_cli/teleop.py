"""`olaf teleop`."""

import sys
import time
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import tyro
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from sensor_msgs.msg import Joy

from olaf_animation.joystick import gaze_sticks
from olaf_cli.key_link import KeyLink
from olaf_core import TICK
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_msgs.msg import RobotStatus
from olaf_ros import qos
from olaf_ros.client import Client, RobotOptions, connect
from olaf_teleop.gamepad_map import describe, load_gamepad_map
from olaf_teleop.keyboard import Keyboard, help_for
from olaf_teleop.sdl import LocalPad
from olaf_teleop.terminal import key_by_key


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
            links.append(stack.enter_context(closing(KeyLink(client, keyboard, terminal, tell))))
            tell(help_for(tilts=gaze_sticks(character)[2]))
        _relay_reasons(client)
        with suppress(EOFError):
            while not client.stop.is_set():
                now = time.monotonic()
                for link in links:
                    link.step(now)
                while (left := now + TICK - time.monotonic()) > 0:
                    client.spin(left)
    return 0
