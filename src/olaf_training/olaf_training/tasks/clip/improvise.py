"""Random footwork, on which the tracker learns to follow clips that nobody has written yet."""

import numpy as np

from olaf_animation.clip import Clip
from olaf_animation.curves import Key
from olaf_animation.whole_body import plan_clip
from olaf_core import Array
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_core.rotations import turn
from olaf_motion.footwork import FEET, PELVIS, Step, is_angle
from olaf_motion.footwork.check import HOP_TIME, PELVIS_ANGLES, SHORTEST_PAUSE, SHORTEST_STEP
from olaf_motion.footwork.routine import Routine
from olaf_motion.size import length_scale, speed_scale
from olaf_policy.skills.skill import LEAD

_TRIES = 120
_SHRINK = 0.9  # of every move after each try, so that a stiff or weak robot finds what it can do
_STIFF = 0.45  # below that size there is one move, with quick steps, for which he need sway least
_LENGTH = 3.0  # s, after which no further move is added


def improvise(character: Character, random: np.random.Generator) -> Routine:
    """A few moves in a row, which pass the check that an animator's clip must pass."""
    for attempt in range(_TRIES):
        plan = plan_clip(
            _Dancer(character, random, max(_SHRINK ** (attempt / 2), 0.25)).clip(), character
        )
        if not plan.problems:
            return Routine.of(plan, LEAD)
    raise OlafError(f"{character.name} can do no footwork; in the last try, {plan.problems[0]}")


class _Dancer:
    """It draws in Olaf's metres and seconds, and scales them to the character."""

    def __init__(self, character: Character, random: np.random.Generator, size: float) -> None:
        self._random, self._size = random, size
        self._length, self._pace = length_scale(character), speed_scale(character)
        self._time, self._side = 0.1, int(random.integers(2))  # the foot that steps next
        self._places = np.zeros((2, 3))
        self._steps: list[Step] = []
        self._keys: dict[str, list[Key]] = {}

    def clip(self) -> Clip:
        moves = {self._travel: 5.0, self._spin: 2, self._tap: 2, self._kick: 3, self._stamp: 1}
        moves |= {self._bend: 2, self._tiptoe: 1.5, self._hop: 0.7}
        chances = np.array(list(moves.values()))
        while self._time < _LENGTH and not (self._size < _STIFF and (self._steps or self._keys)):
            began, move = self._time, self._random.choice(len(moves), p=chances / chances.sum())
            list(moves)[move]()
            if move < 5 and self._chance(0.6):
                self._sway(began)
            self._time += self._draw(0, 0.5) * self._chance(0.5)
        return Clip("improvised", {}, steps=self._steps, legs=self._keys)

    def _travel(self) -> None:
        stride = np.array([self._draw(-0.1, 0.15), self._draw(-0.1, 0.1), self._draw(-0.4, 0.4)])
        self._stride(stride * (self._random.random(3) < 0.55), int(self._random.integers(2, 8)))

    def _spin(self) -> None:
        self._stride(np.array([0, 0, self._draw(-0.75, 0.75)]), int(self._random.integers(4, 10)))

    def _stride(self, stride: Array, count: int) -> None:
        """The foot on the side of a sidestep or turn opens the stance, and the other closes it."""
        span, pause = self._span(), self._pause()
        lift, varied = self._draw(0.022, 0.05), self._chance(0.4)
        for _ in range(count):
            if varied:
                span, pause = self._span(), self._pause()
            opening = stride * [0, 1, 1] * (1 - 2 * self._side) > 0
            move = stride * np.where(opening, 1, [1, 0, 0.1])
            self._step(move * (self._draw(0.3, 1) if varied else 1), span, pause, lift)

    def _tap(self) -> None:
        """A foot goes out onto its heel or its toe, and comes back."""
        side, span, hold = self._side, self._span(), self._draw(0.08, 0.6)
        out = np.array([self._draw(-0.11, 0.11), self._draw(0, 0.07) * (1 - 2 * side), 0])
        pitch, at = -np.sign(out[0]) * self._draw(0, 0.5), self._time
        times = (at + 0.05, at + span, at + span + hold, at + 2 * span + hold - 0.05)
        self._curve(f"{FEET[side]}_foot_pitch", times, (0, pitch, pitch, 0))
        self._step(out, span, hold)
        self._side = side
        self._step(np.zeros(3), span, self._pause())

    def _kick(self) -> None:
        """Or a leg that is held up."""
        span, foot = self._draw(0.55, 1.8), FEET[self._side]
        inner = np.sort(self._random.uniform(0, max(span - 0.75, 0), 2)) + np.array([0.25, 0.5])
        times = self._time + np.array([0, *inner[: 1 + (span > 0.75)], span])
        outwards = 0.09 * (1 - 2 * self._side)
        reach = {
            "forward": (-0.12, 0.17),
            "left": (0, outwards),
            "up": (0, 0.09),
            "pitch": (-0.6, 0.5),
        }
        for way, ends in reach.items():
            values = [self._draw(*sorted(ends)) for _ in times[2:]]
            self._curve(f"{foot}_foot_{way}", times, np.array([0, *values, 0]) * self._chance(0.8))
        self._step(np.zeros(3), span, self._pause())

    def _stamp(self) -> None:
        side, span = self._side, self._draw(0.35, 0.6)
        for _ in range(self._random.integers(1, 3)):
            self._side, at = side, self._time
            times = (at, at + 0.65 * span, at + span)
            self._curve(f"{FEET[side]}_foot_up", times, (0, self._draw(0.01, 0.05), 0))
            self._step(np.zeros(3), span, self._draw(0.1, 0.4))

    def _bend(self) -> None:
        """A bow, a squat or a twist, on both feet."""
        spans = [self._draw(0.45, 1.0), self._draw(0.1, 1.0), self._draw(0.45, 1.0)]
        times = self._time + np.cumsum([0, *spans])
        roll, pitch, yaw = PELVIS_ANGLES
        ends = ((-roll, roll), (-pitch / 2, pitch), (-yaw, yaw), (-0.07, 0.005))
        for name, (low, high) in zip(PELVIS, ends, strict=True):
            value = self._random.choice(
                [self._draw(low, high), 0, low, high], p=[0.4, 0.35, 0.1, 0.15]
            )
            self._curve(name, times, (0, value, value * self._draw(0.7, 1), 0))
        self._time = times[-1]

    def _tiptoe(self) -> None:
        """With one foot ahead of the other, since two toes in line leave nothing to balance on."""
        self._step(np.array([self._draw(0.06, 0.11), 0, 0]), self._span(), self._draw(0.2, 0.4))
        spans = [self._draw(0.4, 0.8), self._draw(0.3, 1.8), self._draw(0.4, 0.7)]
        times, pitch = self._time + np.cumsum([0, *spans]), self._draw(0.15, 0.5)
        for foot in FEET:
            own = pitch * self._chance(0.9)
            self._curve(f"{foot}_foot_pitch", times, (0, own, own, 0))
        rise = pitch * self._draw(0.03, 0.08)
        self._curve("pelvis_height", times, (0, rise, rise, 0))
        for name, most in zip(PELVIS, (0.1, 0.15, 0.25), strict=False):
            lean = self._random.uniform(-most, most, 2) * self._chance(0.5)
            self._curve(name, times, (0, *lean, 0))
        self._time = times[-1] + self._draw(0.15, 0.3)
        self._step(np.zeros(3), self._span(), self._pause())

    def _hop(self) -> None:
        if (self._places[0] != self._places[1]).any():
            self._step(np.zeros(3), self._span(), 0.1)
        at, span = (self._time + 0.6) * self._pace, self._draw(*HOP_TIME) * self._pace
        self._steps += [Step(foot, at, at + span) for foot in FEET]
        self._time += 1.3

    def _sway(self, began: float) -> None:
        """The pelvis moves to a beat of its own, over the move that has just been added."""
        beats = max(round((self._time - began) / self._draw(0.3, 1.0)), 2)
        times = np.linspace(began, self._time, beats + 1)
        ends = ((-0.13, 0.13), (-0.12, 0.25), (-0.25, 0.25), (-0.04, 0))
        for name, (low, high) in zip(PELVIS, ends, strict=True):
            values = self._random.uniform(low, high, beats - 1) * self._chance(0.55)
            self._curve(name, times, (0, *values, 0))

    def _step(self, move: Array, span: float, pause: float, lift: float | None = None) -> None:
        """To the other foot's place and so much more."""
        other = self._places[1 - self._side]
        self._places[self._side] = place = other + self._size * turn(move, other[2])
        at, until = self._time * self._pace, (self._time + span) * self._pace
        to = (place[0] * self._length, place[1] * self._length)
        self._steps.append(
            Step(FEET[self._side], at, until, to, place[2], lift and lift * self._length)
        )
        self._time, self._side = self._time + span + pause, 1 - self._side

    def _curve(
        self, name: str, times: Array | tuple[float, ...], values: Array | tuple[float, ...]
    ) -> None:
        scale, keys = (
            self._size * (1 if is_angle(name) else self._length),
            self._keys.setdefault(name, []),
        )
        for time, value in zip(times, values, strict=True):
            if not keys or time * self._pace > keys[-1].time + 1e-3:
                keys.append(Key(time * self._pace, scale * value))

    def _span(self) -> float:
        return SHORTEST_STEP + 0.3 * self._random.random() ** 2 * (self._size >= _STIFF)

    def _pause(self) -> float:
        return SHORTEST_PAUSE + 0.4 * self._random.random() ** 3 * (self._size >= _STIFF)

    def _draw(self, low: float, high: float) -> float:
        return float(self._random.uniform(low, high))

    def _chance(self, share: float) -> bool:
        return bool(self._random.random() < share)
