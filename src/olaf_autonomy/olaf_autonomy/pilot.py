"""All that the autonomy node decides, with no ROS: people and ticks in, puppet input out."""

import math
from collections.abc import Callable, Container

import numpy as np

from olaf_animation.library import Library
from olaf_autonomy.frames import FRAME, HEAD, POSTURE, VELOCITY, Action, Operator, to_velocity
from olaf_autonomy.guard import AREA, Guard
from olaf_autonomy.people import SILENCE, People, Whereabouts
from olaf_core import TICK, Array
from olaf_teleop.arbiter import OperatorInput

STICK_SPEED = 4.0  # of full travel a second, the most for the torso and the head
LED_OUT = 0.5  # m beyond the area's edge, where only an operator can have taken him

_TICKS_A_FRAME = round(FRAME / TICK)


def clips_on_the_spot(library: Library) -> set[str]:
    """The clips that autonomy may play. One that moves his legs would get past the guard."""
    return set(library.names) - set(library.routines)


class Pilot:
    """An operator behind the guard. Give `people` each message, and call `step` once a tick.

    `ranges` are the character's lowest and highest velocities, `clips` those that may be played,
    and `operator` makes the operator for a mood. The `area` is a radius around the place where he
    first performs.
    """

    def __init__(
        self,
        ranges: Array,
        clips: Container[str],
        operator: Callable[[str], Operator],
        area: float = AREA,
    ) -> None:
        self._ranges, self.clips, self._make_operator, self._area = ranges, clips, operator, area
        self.mood = ""  # empty while he is switched off
        self.remark = ""  # why he does not perform, in words for the operator
        self._presses, self._clip = 0, ""
        self.reset()

    def reset(self) -> None:
        """Forget the past, but not the mood."""
        self.people, self._guard = People(), Guard(self._ranges, self._area)
        self._operator: Operator | None = None
        self._action, self._ticks = Action(), 0
        self._sticks = self._action.sticks
        self._permitted = False
        self._centre: Array | None = None  # of the area, in `odom`
        self._has_begun = False  # to perform, since he was switched on

    def switch(self, mood: str, remark: str = "") -> None:
        """To a mood that `operator` knows, or off with an empty one."""
        if mood != self.mood:
            self.mood, self.remark, self._operator = mood, remark, None
            self._has_begun &= bool(mood)

    def stop(self) -> None:
        """Whatever stops him switches autonomy off, so that he never sets off again by himself."""
        self.switch("", "switched off, because he was stopped")

    def hear_permit(self, may_walk: bool) -> None:
        if self._permitted and not may_walk:
            self.stop()
        self._permitted = may_walk

    def step(self, time: float, me: Whereabouts | None, playing: str = "") -> OperatorInput:
        """The input for the tick at `time`, in s. The clip that is `playing` is not interrupted."""
        if self.mood:
            self.remark = self._hindrance(time, me, playing)
        if me and self.mood and not self.remark:
            self._keep_to_area(me.position[:2])
        if me is None or not self.mood or self.remark:
            self._operator, self._action = None, Action()
        elif self._ticks % _TICKS_A_FRAME == 0:
            self._operator = self._operator or self._make_operator(self.mood)
            self._action = self._operator.act(self.people.attended(me))
            if self._action.clip in self.clips and not playing:
                self._presses, self._clip = self._presses + 1, self._action.clip
        # The sticks reach the frame's values as it ends.
        to_go = np.clip(np.nan_to_num(self._action.sticks), -1, 1) - self._sticks
        change = to_go / (_TICKS_A_FRAME - self._ticks % _TICKS_A_FRAME)
        sticks = self._sticks + np.clip(change, -STICK_SPEED * TICK, STICK_SPEED * TICK)
        self._sticks, self._ticks = sticks, self._ticks + 1

        wanted, people, centre = None, np.zeros((0, 2)), np.zeros(2)
        if me and self._centre is not None and self._action.walk:
            wanted = to_velocity(sticks[VELOCITY], self._ranges)
            people, centre = self.people.around(me), me.relative(self._centre)
        velocity, walk = self._guard.step(TICK, wanted, people, centre)
        head = sticks[HEAD]
        puppet = velocity, walk, sticks[POSTURE], head[:2], head[2]
        return OperatorInput(*puppet, presses=self._presses, clip=self._clip)

    def _keep_to_area(self, place: Array) -> None:
        """He never walks back to an area that he was led out of, since he sees no obstacles."""
        if self._centre is None or math.dist(place, self._centre) > self._area + LED_OUT:
            if self._has_begun:
                self.switch("", "switched off outside his area; a mood starts a new one here")
                return
            self._centre = place.copy()
        self._has_begun = True

    def _hindrance(self, time: float, me: Whereabouts | None, playing: str) -> str:
        if not self._permitted:
            return "waiting until he is on his feet and may walk"
        if me is None:
            return "standing, because nothing comes on odom"
        if not self.people.fresh(time):
            return f"standing, because nothing usable has come on people for {SILENCE:g} s"
        if playing and playing != self._clip:
            return "standing, while the operator's clip plays"
        return ""
