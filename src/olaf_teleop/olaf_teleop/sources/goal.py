"""The source that walks him to a mark, or along a path, by odometry."""

import math
from typing import Literal

import numpy as np

from olaf_core import Array
from olaf_core.errors import OlafError, unknown_name
from olaf_core.rotations import wrap
from olaf_teleop.arbiter import BodyInput, SourceInput
from olaf_teleop.route import SETTLE, Pursuit, Route

FRAMES = ("odom", "base_link")
SILENCE = 0.5  # s without odometry
REPEAT = 2.5  # s within which the same goal again is a repeat, as `ros2 topic pub` sends
STALL = 8.0  # s in one place, after which he is getting nowhere
_PLACE = 0.1, 0.35  # m at Olaf's size, and rad: what counts as one place
_JUMP = 0.5  # m or rad between two readings; more is `odom` itself moving
_OVERRUN = 4.0  # times the expected duration, after which he gives up

State = Literal["", "walking", "arrived", "ended"]


class Goal:
    """Follows one route at a time. One that has ended is never taken up again.

    `ranges` are the character's, of the velocity, and `size` is its height over Olaf's.
    """

    def __init__(self, ranges: Array, size: float, pivots: bool = True) -> None:
        self._ranges, self._size, self._pivots = ranges, size, pivots
        self.state: State = ""
        self.reason = ""  # why it ended
        self.route: Route | None = None  # in `odom`, once he has set off
        self.start: Array = np.zeros(3)  # the pose that he set off from
        self._halted = False  # since the last goal was taken
        self._pursuit: Pursuit | None = None
        self._pose: Array | None = None
        self._asked: tuple[Route, str] | None = None
        self._place: Array = self.start  # where he has been since `_moved`
        self._reached: float | None = None  # when he was told to stand at the end
        self._time = self._offered = self._located = self._moved = self._deadline = 0.0

    @property
    def walking(self) -> bool:
        return self.state == "walking"

    def offer(self, route: Route, frame: str) -> bool:
        """Replace the goal, unless this only repeats one that is under way or was cut short."""
        recent, self._offered = self._time - self._offered < REPEAT, self._time
        if recent and self._asked == (route, frame) and (self._halted or self.state != "arrived"):
            return False
        self._halted = False
        self.state, self.reason, self._asked = "walking", "", (route, frame)
        self.route = self._pursuit = self._pose = None
        self._located = self._time
        if frame not in FRAMES:
            self.end(unknown_name("frame", frame, FRAMES))
        if not self._pivots:
            self.end("he cannot turn on the spot, which marks and paths need")
        return True

    def refuse(self, reason: str) -> None:
        """A new goal is unusable. He does not go on to the one that it was to replace."""
        self.state, self.reason, self.route, self._asked = "ended", reason, None, None

    def cancel(self) -> None:
        self.end("cancelled")
        self._asked = None

    def halt(self, reason: str) -> None:
        """End it. Even if he had arrived, a repeat of the goal will not set him off again."""
        self.end(reason)
        self._halted = True

    def end(self, reason: str) -> None:
        if self.walking:
            self.state, self.reason = "ended", reason

    def locate(self, pose: Array) -> None:
        """His x, y and heading in `odom`."""
        if self._pose is not None and _apart(pose, self._pose, _JUMP, _JUMP):
            self.end("odom has jumped, so the place is lost")
        self._pose, self._located = pose, self._time

    def at(self, time: float) -> SourceInput:
        if not 0 < self._time <= time:  # the first tick, or a clock that has started again
            self._offered = self._located = time
        self._time = time
        if time - self._located > SILENCE:
            self.end(f"no odometry for {SILENCE:g} s")
        velocity = np.zeros(3)
        if self.walking and self._pose is not None:
            try:
                velocity = self._follow(self._pose, time)
            except OlafError as error:
                self.end(str(error))
        return SourceInput(BodyInput(velocity) if self.walking else None)

    def _follow(self, pose: Array, time: float) -> Array:
        pursuit = self._pursuit = self._pursuit or self._set_off(pose, time)
        if self._reached is not None:
            if time - self._reached >= SETTLE:
                self.state = "arrived"
            return np.zeros(3)
        if _apart(pose, self._place, _PLACE[0] * self._size, _PLACE[1]):
            self._place, self._moved = pose, time
        if time - self._moved > STALL or time > self._deadline:
            raise OlafError(f"he is getting nowhere, {pursuit.remaining:.2f} m from the end")
        velocity = pursuit.velocity(pose)
        if not velocity.any():
            self._reached = time
        return velocity

    def _set_off(self, pose: Array, time: float) -> Pursuit:
        assert self._asked
        route, frame = self._asked
        route = route.seen_from(pose) if frame == "base_link" else route
        pursuit = Pursuit(route, pose, self._ranges, self._size)
        self.route, self.start = route, pose
        self._place, self._moved = pose, time
        self._reached = None
        self._deadline = time + STALL + _OVERRUN * route.duration(self._ranges, pose)
        return pursuit


def _apart(first: Array, second: Array, distance: float, angle: float) -> bool:
    turned = abs(float(wrap(first[2] - second[2])))
    return math.dist(first[:2], second[:2]) > distance or turned > angle
