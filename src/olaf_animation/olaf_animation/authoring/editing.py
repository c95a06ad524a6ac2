"""Trimming, retiming and looping a clip, with its steps and sounds. Each makes a new clip."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from olaf_animation.clip import Clip, Cue
from olaf_animation.clip_file import KEY_GAP, MAX_DURATION
from olaf_animation.curves import Key, sample
from olaf_core import TICK, Array
from olaf_core.errors import OlafError
from olaf_core.rotations import turn
from olaf_motion.footwork import FEET, Step, landings

MOST_REPEATS = 1000

_FAITHFUL = 0.002  # share of a curve's own span, by which a trimmed one may miss it
_SEAM = 0.02  # share of its span by which a curve's end may miss its start, for a seamless loop
_BRIDGE = 0.6  # s between two repeats that do not join, at least
_BRIDGE_SPEED = 0.8  # share of a curve's own top speed, which the bridge keeps within
_PAUSE, _SWING = 0.12, 0.36  # s between two repeats' steps, and of a step that closes the feet


def retime(clip: Clip, factor: float) -> Clip:
    """Taking `factor` times as long. Sounds start at the new times, and keep their own pace."""
    if not 0.01 <= factor <= 100:
        raise OlafError(f"the factor on a clip's times is from 0.01 to 100, found {factor:g}")
    _check_length(clip.duration * factor)
    return replace(
        _with_curves(clip, lambda keys: [key._replace(time=key.time * factor) for key in keys]),
        sounds=[cue._replace(time=cue.time * factor) for cue in clip.sounds],
        steps=[
            step._replace(at=step.at * factor, until=step.until * factor) for step in clip.steps
        ],
    )


def trim(clip: Clip, start: float = 0.0, end: float | None = None) -> Clip:
    """The part from `start` to `end`, in s, moved to begin at zero and where he then stands.

    A sound is kept if it starts within the part, and a step if all of it is within.
    """
    end = clip.duration if end is None else end
    if not (start >= 0 and start + TICK <= end + 1e-9 and end <= clip.duration + TICK):
        raise OlafError(
            f"{clip.name} lasts {clip.duration:g} s, so nothing is from {start:g} to {end:g} s"
        )
    steps = landings(clip.steps)
    kept = [step for step in steps if start - 1e-9 <= step.at and step.until <= end + 1e-9]
    if kept:
        # The foot that bears him through the first step is the new origin.
        before = [step for step in steps if step.at < kept[0].at and step.foot != kept[0].foot]
        origin = _place(before[-1]) if before else np.zeros(3)
        kept = [_moved(step, -start, -turn(origin, -origin[2])) for step in kept]
    trimmed = replace(
        _with_curves(clip, lambda keys: _cut(keys, start, end)),
        sounds=[Cue(time - start, sound) for time, sound in clip.sounds if start <= time <= end],
        steps=kept,
    )
    if not (trimmed.channels or trimmed.whole_body):
        raise OlafError(f"{clip.name} has no whole step from {start:g} to {end:g} s")
    return trimmed


def loop(clip: Clip, times: int) -> Clip:
    """Played so many times in a row, each from where the last left him.

    If the clip does not end as it begins, he eases from the one to the other between repeats, and
    first brings his feet side by side.
    """
    if not 1 <= times <= MOST_REPEATS:
        raise OlafError(f"a clip is repeated 1 to {MOST_REPEATS} times, found {times}")
    steps, closing, length = landings(clip.steps), [], clip.duration
    period = length + max(map(_bridge, [*clip.channels.values(), *clip.legs.values()]), default=0)
    stride = _place(steps[-1]) if steps else np.zeros(3)
    if steps:
        other, done = FEET[steps[-1].foot == "left"], steps[-1].until
        behind = [np.zeros(3), *(_place(step) for step in steps if step.foot == other)][-1]
        if (behind != stride).any():
            done = length + _PAUSE + _SWING
            closing = [steps[-1]._replace(foot=other, at=done - _SWING, until=done, lift=None)]
        period = max(period, done + _PAUSE - steps[0].at, done)
    _check_length(period * (times - 1) + length)

    def repeated(keys: Sequence[Key]) -> list[Key]:
        held = [Key(0, keys[0].value)] * (keys[0].time > KEY_GAP)
        held += [*keys, Key(length, keys[-1].value)] if keys[-1].time < length - TICK else keys
        joined = (
            period - held[-1].time < TICK
        )  # then one key both ends a repeat and begins the next
        again = held[1:] if joined else [held[0]._replace(ease="in_out"), *held[1:]]
        later = (key._replace(time=key.time + n * period) for n in range(1, times) for key in again)
        return [*held, *later]

    origin, looped = np.zeros(3), []
    for n in range(times):
        looped += [_moved(step, n * period, origin) for step in steps + closing * (n < times - 1)]
        origin = origin + turn(stride, origin[2])
    sounds = [Cue(time + n * period, sound) for n in range(times) for time, sound in clip.sounds]
    return replace(_with_curves(clip, repeated), sounds=sounds, steps=looped)


def _with_curves(clip: Clip, change: Callable[[Sequence[Key]], list[Key]]) -> Clip:
    channels = {name: change(keys) for name, keys in clip.channels.items()}
    return replace(clip, channels=channels, legs={n: change(keys) for n, keys in clip.legs.items()})


def _check_length(length: float) -> None:
    if length > MAX_DURATION:
        raise OlafError(f"it would last {length:g} s, and a clip at most {MAX_DURATION:g} s")


def _cut(keys: Sequence[Key], start: float, end: float) -> list[Key]:
    """The keys within, and as many new ones as keep the curve's shape near the cuts."""
    times = _ticks(end - start)
    wanted = sample(keys, start + times)
    cut = [key._replace(time=key.time - start) for key in keys if start <= key.time <= end]
    free = np.ones(len(times), dtype=bool)  # ticks that have no key near them
    free[[round(key.time / times[1]) for key in cut]] = False
    ticks = [0, len(times) - 1]
    while True:
        cut = sorted(cut + [Key(float(times[i]), float(wanted[i])) for i in ticks if free[i]])
        free[ticks] = False
        error = np.abs(sample(cut, times) - wanted) * free
        if error.max() <= _FAITHFUL * np.ptp(wanted) + 1e-9:
            return cut
        ticks = [int(error.argmax())]


def _ticks(length: float) -> Array:
    """From 0 to `length`, about a tick apart."""
    return np.linspace(0, length, max(round(length / TICK), 1) + 1)


def _bridge(keys: Sequence[Key]) -> float:
    """s that a curve needs to return from its end to its start."""
    curve = sample(keys, _ticks(keys[-1].time))
    gap = abs(keys[-1].value - keys[0].value)
    if gap <= _SEAM * np.ptp(curve):
        return 0.0
    speed = _BRIDGE_SPEED * np.abs(np.diff(curve)).max() / TICK
    return math.ceil(max(_BRIDGE, 1.5 * gap / speed) / TICK) * TICK  # 1.5: the easing's top speed


def _place(step: Step) -> Array:
    return np.array([*(step.to or ()), step.turn])


def _moved(step: Step, delay: float, origin: Array) -> Step:
    """Later by `delay`, and as if the clip had begun at `origin`: forward, left and heading."""
    x, y, heading = (origin + turn(_place(step), origin[2])).round(5).tolist()
    return step._replace(at=step.at + delay, until=step.until + delay, to=(x, y), turn=heading)
