"""The legs' part of a whole-body clip: one frame a tick for the policy's clip skill."""

import math
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from olaf_core import Array
from olaf_core.signals import FRAME
from olaf_motion.footwork.routine import Routine
from olaf_policy.skills.clip import ClipSkill

TIMEOUT = 6.0  # s for which a clip waits, which lets him end a walk or a recovery

_PLANNING = 12  # ticks for which a cancelled routine plays on, while its ending is planned
_NOTHING = np.zeros(0, FRAME)


class Legs:
    """A routine waits with its first frame until the skill has him, and is then played through."""

    def __init__(self) -> None:
        self.frame = _NOTHING  # for this tick's command; empty while there is none
        self._next: Routine | None = None
        self._playing: Routine | None = None  # None too while an early ending plays
        self._left: Array = _NOTHING  # the frames to come
        self._ending: Future[Array] | None = None  # of frames that follow those
        self._held = False  # whether the skill may still have him from the routine before
        self._time, self._deadline = -math.inf, math.inf  # s

    @property
    def waiting(self) -> bool:
        return self._next is not None

    @property
    def busy(self) -> bool:
        """Whether he may not walk."""
        return self.waiting or len(self._left) > 0

    def request(self, routine: Routine) -> None:
        self.cancel()
        self._next, self._deadline = routine, math.inf

    def cancel(self) -> None:
        """Any step that has begun is finished, and the feet are put side by side."""
        if (routine := self._playing) and len(self._left) > _PLANNING:
            # Planning takes several ticks, in which the policy must go on getting frames.
            tick, planner = len(routine.frames) - len(self._left) + _PLANNING, ThreadPoolExecutor(1)
            self._ending, self._left = planner.submit(routine.ending, tick), self._left[:_PLANNING]
            planner.shutdown(wait=False)
        self._next = self._playing = None

    def advance(self, time: float, skill: str | None) -> str:
        """The tick at `time`, with the skill that had him in the one before, if that is known.

        Returns why the routine that was requested has failed, if it just has.
        """
        if time == self._time:  # the simulator repeats a tick until everyone has answered it
            return ""
        self._time, tracked = time, skill == ClipSkill.name
        failure = ""
        if len(self._left) and skill is not None and not tracked:
            failure = "he had to stop, or to step to keep his balance" if self._playing else ""
            self._left, self._playing, self._ending = _NOTHING, None, None
        self._held &= skill is None or tracked
        self.frame = _NOTHING
        if self._next and not (self._held or len(self._left)):
            self._deadline = min(self._deadline, time + TIMEOUT)
            if tracked:
                self._playing, self._left, self._next = self._next, self._next.frames, None
                self._held = True
            elif time > self._deadline:
                failure = (
                    f"it could not begin in {TIMEOUT:g} s: he did not stand still, level and cool"
                    " enough, or his tracker does not fit him"
                )
                self._next = None
            else:
                self.frame = self._next.frames[:1]
        if len(self._left):
            self.frame, self._left = self._left[:1], self._left[1:]
        if not len(self._left):
            self._left = self._ending.result() if self._ending else _NOTHING
            self._playing = self._ending = None
        return failure
