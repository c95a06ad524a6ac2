"""The source made of a gamepad: from the arrays of `joy`, and the time, to its input."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from olaf_core import Array
from olaf_teleop.arbiter import BodyInput, Complaint, SourceInput
from olaf_teleop.gamepad_map import GamepadMap
from olaf_teleop.layout import BUTTONS
from olaf_teleop.sources.controls import Controls, flaw

SILENCE = 0.4  # s; with the two ticks to the policy, a lost pad's command is gone within 0.5 s
TAP = 0.4  # s; a longer press is a hold
LONG_HOLD = 1.0  # s, of the power button
HAND_BACK = 0.5  # s, so that a stick passing through its centre does not let `cmd_vel` in

Request = Literal["estop", "power", "gait"]


class Gamepad:
    """`offer` it each message, and ask what it wants `at` each tick. Times are in seconds."""

    def __init__(self, layout: GamepadMap, ranges: Array) -> None:
        """`ranges` are the character's, of the velocity."""
        self._map, self._ranges = layout, ranges
        self._controls = Controls(layout.dead_zone)
        self._heard = self._steered = -math.inf
        self._down_since: dict[str, float] = {}
        self._requests: set[Request] = set()
        self._latched = False
        self._clips: list[str] = []

    def connected(self, time: float) -> bool:
        return time - self._heard < SILENCE

    def overrides(self, time: float) -> bool:
        """Whether the pad has the body. One that lies idle, or only turns the head, does not."""
        return time - self._steered < HAND_BACK

    def offer(self, axes: Sequence[float], buttons: Sequence[int], time: float) -> Complaint | None:
        """Take one message. One that is dropped counts as silence."""
        self.offer_estop(buttons)
        if reason := flaw(axes, buttons):
            return Complaint("dropped", reason)
        self._notice_silence(time)
        self._heard = time
        for button in self._controls.read(axes, buttons):
            self._down_since[button] = time
            if button in self._map.clips or button == self._map.buttons.cancel:
                self._clips.append(self._map.clips.get(button, ""))
            elif button == self._map.buttons.gait:
                self._requests.add("gait")
        self._follow_holds(time)
        if ignored := self._controls.ignored:
            return Complaint("ignored", f"{', '.join(ignored)}, until let go")
        return None

    def offer_estop(self, buttons: Sequence[int]) -> None:
        """The emergency stop asks for no trust: neither sound axes nor a release before it."""
        if len(buttons) >= len(BUTTONS) and buttons[BUTTONS.index(self._map.buttons.estop)]:
            self._requests.add("estop")
            self.halt()

    def at(self, time: float) -> SourceInput:
        """The input for a tick."""
        self._notice_silence(time)
        pad, layout = self._controls, self._map
        held = time - self._down_since.get(layout.buttons.walk, math.inf) >= TAP
        walk = self._latched or held
        velocity, posture = np.zeros(3), np.zeros(4)
        if walk:
            sticks = np.array([pad[stick] for _, stick in layout.walking])
            reach = np.where(sticks < 0, -self._ranges[:, 0], self._ranges[:, 1])
            velocity = sticks * reach * (1.0 if held else layout.stroll)
        else:
            lean, twist, roll = (pad[stick] for _, stick in layout.standing)
            posture = np.array([-roll, max(lean, 0.0), twist, min(lean, 0.0)])  # left is -roll
        if walk or posture.any():
            self._steered = time
        body = BodyInput(velocity, walk, posture) if self.overrides(time) else None
        head = np.array([pad[stick] for _, stick in layout.head]) * (1, 1, -1)
        clips, self._clips = tuple(self._clips), []
        return SourceInput(body, head if head.any() else None, clips)

    def take_requests(self) -> set[Request]:
        """What the buttons have asked for, beyond the puppet's input, since the last call."""
        requests, self._requests = self._requests, set()
        return requests

    def halt(self) -> None:
        """Cancel walking. What is held has to be let go before it moves the body again."""
        self._latched = False
        self._down_since.pop(self._map.buttons.walk, None)
        self._controls.ignore(stick for _, stick in (*self._map.walking, *self._map.standing))

    def _notice_silence(self, time: float) -> None:
        if self._heard > -math.inf and not self.connected(time):
            self._heard, self._latched = -math.inf, False
            self._down_since.clear()
            self._controls.ignore()

    def _follow_holds(self, time: float) -> None:
        for button, since in list(self._down_since.items()):
            if not self._controls[button]:
                del self._down_since[button]
                if button == self._map.buttons.walk and time - since < TAP:
                    self._latched = not self._latched
            elif button == self._map.buttons.power and time - since >= LONG_HOLD:
                del self._down_since[button]
                self._requests.add("power")
