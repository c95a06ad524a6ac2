"""Footwork that is ready to play: a frame for every tick, and a way to end it early."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_core.signals import FRAME
from olaf_motion.cache import cached
from olaf_motion.footwork import Footwork
from olaf_motion.footwork.check import Plan
from olaf_motion.footwork.frames import frames_of
from olaf_motion.footwork.planner import balanced, completed, cut_short
from olaf_motion.phase import smoothstep

_RUN_UP = 40  # ticks before a cut that are planned again, so that the pendulum has its true swing
_BLEND = 15  # ticks from the frames that were planned to those of the early ending


@dataclass(frozen=True, eq=False)
class Routine:
    character: Character
    footwork: Footwork  # completed, so its ticks are those of the frames
    frames: Array  # of `signals.FRAME`
    lead: float  # s by which their set points lead

    @classmethod
    def of(cls, plan: Plan, lead: float) -> "Routine":
        frames = frames_of(plan.character, plan.motion, lead)
        return cls(plan.character, plan.footwork, frames, lead)

    @classmethod
    def checked(cls, character: Character, footwork: Footwork, lead: float) -> "Routine":
        """Raises `OlafError` with the plan's problems, if it has any."""

        def make() -> dict[str, Any]:
            plan = Plan(character, footwork)
            return {
                "frames": cls.of(plan, lead).frames,
                "refusal": "; ".join(map(str, plan.problems)),
            }

        inputs = repr((footwork.steps, lead)).encode() + footwork.curves.tobytes()
        arrays = cached("footwork", character, inputs, make)
        if refusal := str(arrays["refusal"]):
            raise OlafError(refusal)
        return cls(character, completed(character, footwork), arrays["frames"], lead)

    def ending(self, tick: int) -> Array:
        """The frames from `tick` on that soonest leave him standing, with his feet side by side."""
        since, rest = max(tick - _RUN_UP, 0), self.frames[tick:]
        footwork = cut_short(self.character, self.footwork, tick, since)
        if len(rest) <= len(footwork.curves) - (tick - since) + _BLEND:
            return rest
        plan = balanced(self.character, footwork)
        frames = frames_of(self.character, plan, self.lead)[tick - since :]
        kept = 1 - smoothstep(np.arange(_BLEND) / _BLEND)[:, None]
        for name in ("velocity", "position", "attitude", "legs", "set_points", "preview"):
            frames[name][:_BLEND] += kept * (rest[name][:_BLEND] - frames[name][:_BLEND])
        return frames.astype(FRAME)
