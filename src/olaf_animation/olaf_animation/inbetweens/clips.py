"""In-betweens: from key poses to a clip that the character can play, with more time if it must."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from olaf_animation.authoring.editing import retime
from olaf_animation.channels import Channels
from olaf_animation.check import check_clip, refuse
from olaf_animation.clip import Clip
from olaf_animation.clip_file import MAX_DURATION
from olaf_animation.curves import Key
from olaf_animation.inbetweens.key_poses import MOST_POSES, KeyPoses
from olaf_animation.inbetweens.smoothest import Limits, smoothest
from olaf_animation.inbetweens.steps import lifts, passages
from olaf_animation.whole_body import plan_clip
from olaf_core import TICK
from olaf_core.character import Character
from olaf_core.errors import OlafError

TORQUE_SHARE = 0.5  # of a joint's torque that may accelerate it; the rest bears weight and friction


@dataclass(frozen=True)
class Delay:
    """Time that had to be added between two of the times of the key poses."""

    start: float  # s
    end: float  # s
    extra: float  # s
    cause: str  # a channel, or "stepping" or "balance"

    def __str__(self) -> str:
        return f"{self.cause} needs {self.extra:.2f} s more from {self.start:g} to {self.end:g} s"


def inbetween(poses: KeyPoses, character: Character) -> tuple[Clip, list[Delay]]:
    """The finished clip, and the time that was added to it. Easings in the keys are ignored.

    Raises an `OlafError` for a pose that no amount of time would let him reach.
    """
    channels, name = Channels(character), poses.clip.name
    _check_keys(poses.clip, channels)
    limits = _limits(character, channels)
    timeline = _Timeline()
    while True:
        now = _warped(poses, timeline.later)
        if max([now.clip.duration, *(f[-1].time for f in now.feet.values())]) > MAX_DURATION:
            raise OlafError(f"{name}: it would pass a clip's limit of {MAX_DURATION:g} s")
        walks = passages(now.feet, character)
        if hurried := next((w for w in walks if w.end - w.start < w.needs - 1e-6), None):
            timeline.lengthen(hurried.start, hurried.end, hurried.needs, "stepping")
            continue
        curves = {}
        for channel, keys in now.clip.channels.items():
            limit = limits[channels.index(channel)]
            if (curve := smoothest(keys, limit)) is None:
                timeline.lengthen(*_tightest(keys, limit), channel)
                break
            curves[channel] = curve
        else:
            break
    legs = {name: smoothest(keys, Limits()) or keys for name, keys in now.clip.legs.items()}
    steps = [*now.clip.steps, *lifts(now.clip), *(s for w in walks for s in w.steps(character))]
    clip = replace(now.clip, channels=curves, legs=legs, steps=sorted(steps, key=lambda s: s.at))
    delays = timeline.delays()
    if clip.whole_body and (plan := plan_clip(clip, character)).problems:
        if (factor := plan.slow_by()) is None:
            raise OlafError(
                f"{name}: more time does not help: {'; '.join(map(str, plan.problems))}"
            )
        end = round(timeline.earlier(clip.duration), 2)
        delays.append(Delay(0, end, (factor - 1) * clip.duration, "balance"))
        clip = retime(clip, factor)
    return clip, delays


class _Timeline:
    """Maps the times of the key poses to those of the clip, in straight pieces."""

    def __init__(self) -> None:
        self._before = self._after = np.array([0.0, 2 * MAX_DURATION])
        self._added: dict[tuple[float, float, str], float] = {}

    def later(self, time: float) -> float:
        return float(np.interp(time, self._before, self._after))

    def earlier(self, time: float) -> float:
        return float(np.interp(time, self._after, self._before))

    def lengthen(self, start: float, end: float, span: float, cause: str) -> None:
        """Have the stretch from `start` to `end`, as the clip is now, last `span` s or more."""
        extra = max(np.ceil((span - end + start) / TICK - 1e-6), 1) * TICK
        key = round(self.earlier(start), 4), round(self.earlier(end), 4), cause
        self._added[key] = self._added.get(key, 0) + float(extra)
        after = np.union1d(self._after, [start, end])
        self._before = np.interp(after, self._after, self._before)
        self._after = after + np.interp(after, [start, end], [0, extra])

    def delays(self) -> list[Delay]:
        return [Delay(a, b, extra, cause) for (a, b, cause), extra in sorted(self._added.items())]


def _warped(poses: KeyPoses, later: Callable[[float], float]) -> KeyPoses:
    def moved(keyed: Mapping) -> dict:
        return {n: [k._replace(time=later(k.time)) for k in keys] for n, keys in keyed.items()}

    clip = poses.clip
    clip = replace(
        clip,
        channels=moved(clip.channels),
        legs=moved(clip.legs),
        sounds=[cue._replace(time=later(cue.time)) for cue in clip.sounds],
        steps=[step._replace(at=later(step.at), until=later(step.until)) for step in clip.steps],
    )
    return KeyPoses(clip, moved(poses.feet))


def _tightest(keys: Sequence[Key], limits: Limits) -> tuple[float, float, float]:
    """The start and end of the interval with the least time to spare, and the time it needs."""
    times, values = np.array([key[:2] for key in keys]).T
    needs = limits.time_for(np.diff(values))
    worst = int(np.argmax(needs / np.diff(times)))
    start, end = times[worst : worst + 2]
    return start, end, max(needs[worst], 1.03 * (end - start))  # the estimate may fall short


def _limits(character: Character, channels: Channels) -> list[Limits]:
    """Of each channel. A joint's acceleration is its share of torque over its inertia."""
    model, joints = character.model, character.joints
    inertia = model.dof_M0[[model.joint(name).dofadr[0] for name in joints.names]]
    most = dict(zip(joints.names, TORQUE_SHARE * joints.max_torque / inertia, strict=True))
    speeds = zip(channels.names, channels.max_speed, strict=True)
    return [Limits(speed, most.get(name, np.inf)) for name, speed in speeds]


def _check_keys(clip: Clip, channels: Channels) -> None:
    """Refuse too many keys, and any that is beyond its channel's range."""
    for name, keys in {**clip.channels, **clip.legs}.items():
        if len(keys) > MOST_POSES:
            raise OlafError(f"{clip.name}: {name} has {len(keys)} keys; the limit is {MOST_POSES}")
    for name, keys in clip.channels.items():
        for key in keys:
            refuse(check_clip(Clip(clip.name, {name: [key]}), channels), clip.name)
