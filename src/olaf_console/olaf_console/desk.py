"""What the console decides, with no ROS: pages' messages in, commands and frames out."""

import time
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, get_args

import numpy as np

from olaf_animation.joystick import gaze_sticks
from olaf_console.calls import Calls
from olaf_console.pages import Message, Page, Pages, Service
from olaf_console.sticks import Stick
from olaf_core import Array
from olaf_core.character import Character
from olaf_core.files import is_installed
from olaf_teleop.gamepad_map import load_gamepad_map
from olaf_voice.library import list_sounds

ANSWER_SHOWN = 6.0  # s
NEVER_LATE = ("estop", "stop", "stop_show", "cancel_walk")
ABANDONED = 2.0  # s without an answer from the page that gave him a mark, after which he stops
LABELS = {
    "estop": "Emergency stop",
    "confirm_pose": "Confirm pose",
    "sim/reset": "Back to start",
    "cancel": "Cancel clip",
    "walk_to": "The walk",
    "move_visitor": "The visitor's move",
    "stop_show": "Stop show",
}
_ENDS = {"cancel": "play", "hush": "say", "sound": "say"}  # the goal that each puts an end to


def page_settings(character: Character) -> dict[str, Any]:
    """What the console's page needs to know of a character, beside his figure."""
    return {
        "sounds": list_sounds(character.folder),
        "gazeAxes": gaze_sticks(character),
        "gamepad": load_gamepad_map(character.folder).model_dump(),
        "installed": is_installed(character.folder),
    }


class Desk:
    """Times are steady, in seconds."""

    def __init__(self, character: Character, pages: Pages) -> None:
        self._pages = pages
        self._walk: Stick[Page] = Stick(character.commands.velocity)
        self._gaze: Stick[Page] = Stick(np.outer(gaze_sticks(character), [-1.0, 1.0]))
        self._calls: dict[tuple[Page, str], Calls] = {}
        self._mode = ""
        self._walker: Page | None = None  # that gave him his last mark or path

    def commands(self) -> Iterator[tuple[Message, Calls]]:
        """Read the pages' messages. Yields each command to carry out, with what is to call it."""
        for _ in range(self._pages.inbox.qsize()):
            page, message = self._pages.inbox.get()
            page.last, late = message, message.is_late(time.monotonic())
            if late:
                self._keep([each for each in self._pages.open if each is not page])
            else:
                self._walk.hear(page, message.walk)
                self._gaze.hear(page, message.gaze)
            if not (command := message.command):
                continue
            label = _label(message)
            if late and command not in NEVER_LATE:
                _answer(page, label, "", False, "it came too late, and was dropped")
                continue
            if command in get_args(Service):
                self._walk.release()
            elif command == "walk_to":
                self._walker = page
            # This replaces the page's last call of the kind, whose end is then no news.
            calls = Calls(partial(_answer, page, label))
            self._calls[page, _ENDS.get(command, command)], page.answer = calls, ""
            yield message, calls

    def steer(self, now: float, walks: bool, looks: bool) -> tuple[Array | None, Array | None]:
        """The velocity and the gaze to publish, if any. The flags say which he can follow."""
        self._keep([page for page in self._pages.open if not page.last.is_late(now)])
        for stick, allowed in ((self._walk, walks), (self._gaze, looks)):
            if not allowed:
                stick.release()
        return self._walk.command(now), self._gaze.command(now)

    def abandoned(self, now: float) -> bool:
        """Whether the page that gave him a mark has closed or hangs, and so could not stop him."""
        page = self._walker
        return not page or page not in self._pages.open or now - page.last.seen > ABANDONED

    def is_own(self, velocity: Sequence[float], now: float) -> bool:
        """Whether a velocity that the robot obeys has come from a page."""
        return self._walk.sent(velocity, now)

    def show(self, frame: dict[str, Any], mode: str, other_driver: str, now: float) -> None:
        """Send each page the frame, with what concerns that page alone."""
        self._calls = {key: each for key, each in self._calls.items() if key[0] in self._pages.open}
        changed, self._mode, holder = mode != self._mode, mode, self._walk.holder
        for page in self._pages.open:
            if changed or now - page.answered > ANSWER_SHOWN:
                page.answer = ""
        for calls in self._calls.values():
            calls.poll(now)
        for page in self._pages.open:
            own = {
                "time": time.monotonic(),
                "heard": not page.last.is_late(now),
                "answer": page.answer,
                "driving": holder is page and not other_driver,
                "driver": other_driver or (holder.name if holder else ""),
                "counts": {"walk": self._walk.counts(page), "gaze": self._gaze.counts(page)},
            }
            page.show(frame | own)

    def _keep(self, pages: Sequence[Page]) -> None:
        self._walk.keep(pages)
        self._gaze.keep(pages)


def _label(message: Message) -> str:
    if message.command == "say":
        return f"“{message.words[:30]}{'…' * (len(message.words) > 30)}”"
    command = message.command or ""
    return message.words or LABELS.get(command, command.capitalize())


def _answer(page: Page, label: str, _: str, success: bool, reason: str) -> None:
    """Success needs no words, since the mode or a progress bar shows it."""
    if not success:
        page.answer, page.answered = f"{label}: {reason}", time.monotonic()
