"""From what an actor asks to a clip that the character can play: smaller, and slower if need be."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter

from olaf_animation.authoring.footfalls import Footfall
from olaf_animation.authoring.keyframes import TOLERANCE, Limited, fit_keys, reduce_motion
from olaf_animation.authoring.retarget import Retargeting
from olaf_animation.authoring.scaling import fit_ranges, scaled_within
from olaf_animation.authoring.stepping import fit_steps, slowing_for
from olaf_animation.channels import TORSO
from olaf_animation.clip import Clip
from olaf_animation.whole_body import MAX_DURATION, plan_clip
from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.errors import OlafError

POSE_LENGTH = 1.0  # s, for which a single frame is held

_PITCH = TORSO.index("torso_pitch")
_DEEPEST_BOW = 0.45  # rad, of the torso's and the pelvis's pitch together
_BOW = 2.0  # times the torso's range, beyond which a lean needs the pelvis
_TORSO_TIME = 0.08  # s over which the torso of a whole-body clip is smoothed
_ROUNDS = 18  # in the second half of which the clip is also slowed
_SHRINK = 0.3  # of the motion around a problem, in each round
_AROUND = 1.0  # s either side of it
_LOCAL_ROUNDS = 3  # after each so many, the whole clip is made smaller
_SMALLER, _SLOWER = 0.85, 1.1


class LegsCannotFollow(OlafError):
    """No whole-body clip can be made of a capture. Its upper body may still make a clip."""


@dataclass(frozen=True)
class Fitted:
    clip: Clip
    limited: list[Limited]
    slowed: float  # times as long as the actor took


def fit_motion(
    character: Character,
    asked: Retargeting,
    period: float,
    footfalls: Sequence[Footfall],
    on_legs: bool,
) -> Fitted:
    """`period` is the s between two frames. Only `on_legs` may a bow go beyond the torso's range.

    A whole-body clip is planned, and made smaller around each problem until none is left.
    """
    lean = asked.moves.get(_PITCH, np.zeros(1))
    bows = on_legs and _BOW * asked.channels.upper[_PITCH] < min(lean.max(), _BOW * _DEEPEST_BOW)
    slowed = slowing_for(footfalls, character) if footfalls else 1.0
    frames = np.arange(asked.frames) * period
    sizes = np.ones(len(frames))
    for attempt in range(1, _ROUNDS + 1):
        clip, limited = _clip(asked, frames * slowed, sizes, bows, bool(footfalls))
        if footfalls:
            at_steps = np.interp([footfall.until for footfall in footfalls], frames, sizes)
            steps, legs = fit_steps(footfalls, character, slowed, at_steps)
            clip = replace(clip, steps=steps, legs={**clip.legs, **legs})
        if clip.whole_body and clip.duration > MAX_DURATION:
            raise LegsCannotFollow(
                f"at his pace it takes {clip.duration:.0f} s, and a whole-body clip at most"
                f" {MAX_DURATION:g} s; --start and --end choose a part"
            )
        problems = plan_clip(clip, character).problems if clip.whole_body else []
        if not problems:
            return Fitted(clip, limited, slowed)
        times = np.minimum([problem.time / slowed for problem in problems], frames[-1])
        nearest = np.abs(frames - times[:, None]).min(0)
        sizes *= 1 - _SHRINK * np.exp(-((nearest / _AROUND) ** 4))
        if not attempt % _LOCAL_ROUNDS:
            sizes *= _SMALLER
        if attempt > _ROUNDS // 2:
            slowed = round(slowed * _SLOWER, 2)
    raise LegsCannotFollow(str(problems[0]))


def _clip(
    asked: Retargeting, frames: Array, sizes: Array, bows: bool, steps: bool
) -> tuple[Clip, list[Limited]]:
    """All but the feet. Each frame has its time in `frames`, and its torso's scale in `sizes`."""
    channels = asked.channels
    # The last tick shows the last frame, whatever the frame rate.
    ticks = np.linspace(0, frames[-1], max(round((frames[-1] or POSE_LENGTH) / TICK), 1) + 1)
    size = np.interp(ticks, frames, sizes)
    moves = {index: _at_ticks(ticks, frames, move) for index, move in asked.moves.items()}
    if bows or steps:  # the legs must then make every move of the torso, so it may not be sharp
        for index in moves.keys() & range(len(TORSO)):
            moves[index] = gaussian_filter1d(moves[index], _TORSO_TIME / TICK, mode="nearest")
    legs = {}
    if bows:  # the pelvis takes the share of a deep bow that is beyond the torso
        share = 1 - channels.upper[_PITCH] / _DEEPEST_BOW
        pelvis = share * size * scaled_within(moves[_PITCH], 0, _DEEPEST_BOW)
        legs["pelvis_pitch"] = fit_keys(pelvis.round(3), TOLERANCE * _DEEPEST_BOW)
        moves[_PITCH] = moves[_PITCH] - pelvis
    fitted, scaled = fit_ranges(moves, channels, asked.parts)
    motion = {
        channels.names[index]: channels.home[index] + move * (size if index < len(TORSO) else 1)
        for index, move in fitted.items()
    }
    keyframes, limited = reduce_motion(motion, channels)
    return Clip("", keyframes, legs=legs), scaled + limited


def _at_ticks(ticks: Array, frames: Array, move: Array) -> Array:
    """The median drops a marker's glitch, which would shrink the motion around it."""
    return median_filter(np.interp(ticks, frames, move), 3, mode="nearest")
