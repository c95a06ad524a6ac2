"""What the keys do."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from olaf_core import Array
from olaf_teleop.gamepad_map import GamepadMap

HOLD = 0.7  # s after a key's last repeat, since a terminal does not report its release
GAZE_STEP = 0.25
CLIP_KEYS = "1234567890"
WALKING = {  # forward, left, turn
    "w": (1, 0, 0),
    "s": (-1, 0, 0),
    "a": (0, 0, 1),
    "d": (0, 0, -1),
    "q": (1, 0, 1),
    "e": (1, 0, -1),
    "z": (0, 1, 0),
    "c": (0, -1, 0),
}
LOOKING = {  # left, up, roll
    "left": (1, 0, 0),
    "right": (-1, 0, 0),
    "up": (0, 1, 0),
    "down": (0, -1, 0),
    ",": (0, 0, -1),
    ".": (0, 0, 1),
}
HELP = """\
hold  w s  forward, back    a d  turn    q e  forward and turn    z c  sidestep    Shift  full speed
arrows  look    , .  tilt the head    f  face ahead    x  cancel the clip    Tab  more clips
Space  stop    Backspace  EMERGENCY STOP    Ctrl-P  rest, or arm when off    Ctrl-C  quit"""


def help_for(tilts: bool) -> str:
    """Without the keys that tilt the head, for a neck that cannot."""
    return HELP if tilts else HELP.replace(", .  tilt the head    ", "")


class Order(NamedTuple):
    verb: Literal["stop", "estop", "power", "cancel", "list", "play"]
    clip: str = ""


_ORDERS = {
    "space": Order("stop"),
    "backspace": Order("estop"),
    "\x10": Order("power"),
    "x": Order("cancel"),
}


class Keyboard:
    def __init__(self, layout: GamepadMap, ranges: Array) -> None:
        """The pad's map gives the speed of a stroll, and the clips that come first."""
        self._map, self._ranges = layout, ranges
        self._velocity: Array = np.zeros(3)
        self._until = -math.inf
        self._clips: list[str] = []
        self._first = 0  # of the clips that have a key
        self.gaze: Array = np.zeros(3)  # left, up and roll, from -1 to 1

    @property
    def clip_keys(self) -> dict[str, str]:
        return dict(zip(CLIP_KEYS, self._clips[self._first :], strict=False))

    def set_clips(self, clips: Sequence[str]) -> None:
        favourites = [clip for clip in self._map.clips.values() if clip in clips]
        self._clips, self._first = list(dict.fromkeys([*favourites, *clips])), 0

    def press(self, key: str, now: float) -> Order | None:
        """Take a key at a time in seconds, and return what it asks of the robot's services."""
        if key.lower() in WALKING:
            signs = np.array(WALKING[key.lower()])
            reach = np.where(signs < 0, -self._ranges[:, 0], self._ranges[:, 1])
            self._velocity = signs * reach * (1.0 if key.isupper() else self._map.stroll)
            self._until = now + HOLD
        elif key in LOOKING:
            self.gaze = np.clip(self.gaze + GAZE_STEP * np.array(LOOKING[key]), -1, 1)
        elif key.lower() == "f":
            self.gaze = np.zeros(3)
        elif key == "\t":
            following = self._first + len(CLIP_KEYS)
            self._first = following if following < len(self._clips) else 0
            return Order("list")
        elif key in self.clip_keys:
            return Order("play", self.clip_keys[key])
        order = _ORDERS.get(key.lower())
        if order and order.verb != "cancel":
            self._until = -math.inf
        return order

    def velocity(self, now: float) -> Array:
        return self._velocity if now < self._until else np.zeros(3)
