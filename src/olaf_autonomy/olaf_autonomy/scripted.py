"""A scripted operator, who stands in for the human one that the shipped model has never had.

A mood is a set of bouts, each a few seconds of one intention. The script draws bouts, distances,
sides and clips at random, and has hands that react late and wander.
"""

import math
from collections import deque
from dataclasses import dataclass
from functools import partial

import numpy as np

from olaf_autonomy.frames import FRAME, NOBODY, POSTURE, STICKS, VELOCITY, Action, Person
from olaf_core.errors import OlafError, unknown_name

AWAY, ACROSS = math.pi, math.pi / 2

_EYE_HEIGHT = 0.7  # m; with the next, what the script takes any character to be like
_GAZE_REACH = 0.9  # rad at full stick
_CLIP_GAP = 5.0  # s, the least between two clips
_HAND_LAG = 0.25  # s
_WANDER_TIME = 1.5  # s over which the hands' error changes
_WANDER = np.array([0.06, 0.08, 0.04, 0.08, 0.08, 0.08, 0.03, 0.05, 0.05, 0.1])  # of `STICKS`


@dataclass(frozen=True)
class Bout:
    """Sticks are shares of full travel. Sideways ones are mirrored in half of the bouts."""

    odds: float
    heading: float | None = 0.0  # rad from the person's bearing; None stays where he is
    distance: tuple[float, float] | None = None  # m, from which the one to keep is drawn
    pace: float = 0.7  # the most of the forward stick
    haste: float = 1.0  # the most of the turn stick
    spin: float = 0.0  # of the turn stick, whatever the person does
    watches: float = 1.0  # 1 looks at the person, 0 ahead and -1 away
    gaze_up: float = 0.0
    tilt: float = 0.0  # of the head
    lean: float = 0.0  # of the torso, forward
    sink: float = 0.0  # of the torso
    sway: float = 0.0  # of the torso and head, from side to side
    shake: float = 0.0  # of the head, from side to side
    period: float = 2.0  # s, of the sway or shake
    clips: tuple[str, ...] = ()
    clip_every: float = 8.0  # s, the mean wait after `_CLIP_GAP`
    seconds: tuple[float, float] = (3.0, 8.0)


@dataclass(frozen=True)
class Mood:
    alone: Bout
    bouts: tuple[Bout, ...]
    stared_at: Bout | None = None  # when somebody near looks straight at him


_happy = partial(Bout, pace=1.0, gaze_up=0.15, sway=0.6, period=1.6, clip_every=4.0)
_sad = partial(Bout, pace=0.35, haste=0.5, watches=0.0, gaze_up=-0.7, lean=0.6, sink=0.7)
_shy = partial(Bout, pace=0.3, haste=0.55, gaze_up=-0.3, tilt=0.6, sink=0.35)
_angry = partial(Bout, pace=0.8, watches=-0.5, gaze_up=0.35, lean=-0.6, period=1.2)

MOODS = {
    "default": Mood(
        Bout(1, None, shake=0.6, period=6.0, clips=("look_around", "shrug")),
        (
            Bout(4, distance=(0.9, 1.4), clips=("wave", "yes", "bow")),  # follows
            Bout(2, tilt=0.5, lean=0.4, clips=("curious", "yes", "shrug")),  # takes a good look
            Bout(1, distance=(1.6, 2.1), pace=0.6, clips=("surprised", "wave")),  # backs off
        ),
    ),
    "happy": Mood(
        _happy(1, heading=None, clips=("dance", "look_around")),
        (
            _happy(3, heading=ACROSS, distance=(1.0, 1.6), clips=("laugh", "cheer")),  # runs round
            _happy(2, distance=(0.5, 1.0), clips=("hug", "wave")),  # runs up
            _happy(2, clips=("dance", "cheer", "laugh"), clip_every=1.5),
            _happy(1, heading=None, spin=0.9, watches=0.0, clips=("cheer",), seconds=(3.0, 6.0)),
        ),
    ),
    "sad": Mood(
        _sad(1, heading=None, clips=("sad", "sleepy")),
        (
            _sad(4, heading=AWAY, distance=(2.0, 3.0), clips=("sad",)),  # leaves
            _sad(2, heading=None, sway=0.2, period=5.0, clips=("sad", "sleepy", "shrug")),
            _sad(1, heading=None, watches=0.6, gaze_up=-0.5, seconds=(2.0, 4.0)),  # looks back
        ),
    ),
    "shy": Mood(
        _shy(1, heading=None, shake=0.4, period=5.0, clips=("look_around",)),
        (
            _shy(3, distance=(1.2, 1.8), watches=0.6, clips=("curious", "wave")),  # creeps up
            _shy(2, heading=0.7, watches=-0.8, sway=0.3, period=3.0, clips=("shrug",)),
            _shy(1, heading=None, clips=("wave", "curious"), seconds=(2.0, 4.0)),  # peeks
        ),
        _shy(1, distance=(1.8, 2.3), pace=0.7, watches=-1.0, clips=("surprised",)),
    ),
    "angry": Mood(
        _angry(1, heading=None, watches=0.0, clips=("no",), clip_every=15.0),
        (
            _angry(3, heading=2.0, clips=("no", "shrug")),  # turns a cold shoulder
            _angry(2, watches=1.0, gaze_up=0.0, shake=0.5, clips=("no",), seconds=(2.0, 4.0)),
            _angry(1, heading=AWAY, distance=(1.8, 2.6), watches=0.0),  # stamps off
            _angry(1, distance=(0.5, 0.9), watches=1.0, gaze_up=-0.1, lean=0.8, clips=("no",)),
        ),
    ),
}


class ScriptedOperator:
    """Each one has habits of its own, drawn from `random`."""

    def __init__(self, mood: str, random: np.random.Generator) -> None:
        if mood not in MOODS:
            raise OlafError(unknown_name("scripted mood", mood, MOODS))
        self._mood, self._random = MOODS[mood], random
        self._gain = random.uniform(1.2, 2.0)  # of the turn stick, per rad
        self._seen = deque([NOBODY], maxlen=int(random.integers(2, 4)))  # the reaction time
        self._sticks, self._wander = np.zeros(len(STICKS)), np.zeros(len(STICKS))
        self._time, self._until, self._pressed = 0.0, 0.0, -math.inf
        self._bout, self._walk = self._mood.alone, False

    def act(self, person: Person) -> Action:
        self._seen.append(person)
        self._time += FRAME
        person, random = self._seen[0], self._random
        self._choose_bout(person)
        decay = math.exp(-FRAME / _WANDER_TIME)
        self._wander = decay * self._wander + random.normal(0, _WANDER * math.sqrt(1 - decay**2))
        wanted = np.array([*self._steer(person), *self._pose(person)]) + self._wander
        self._sticks += (np.clip(wanted, -1, 1) - self._sticks) * -math.expm1(-FRAME / _HAND_LAG)
        self._sticks[POSTURE if self._walk else VELOCITY] = 0  # one stick does both jobs

        clip, bout = "", self._bout
        rested = self._time - self._pressed > _CLIP_GAP
        if bout.clips and rested and random.random() < FRAME / bout.clip_every:
            clip, self._pressed = str(random.choice(bout.clips)), self._time
        return Action(self._sticks.copy(), self._walk, clip)

    def _choose_bout(self, person: Person) -> None:
        mood, random, alone = self._mood, self._random, math.isnan(person.distance)
        stared_at = person.distance < 1.2 and abs(person.aside) < 0.5
        if mood.stared_at and stared_at and self._bout is not mood.stared_at:
            self._bout = mood.stared_at
        elif self._time >= self._until or alone != (self._bout is mood.alone):
            odds = np.array([bout.odds for bout in mood.bouts])
            drawn = mood.bouts[random.choice(len(odds), p=odds / odds.sum())]
            self._bout = mood.alone if alone else drawn
        else:
            return
        self._until = self._time + random.uniform(*self._bout.seconds)
        self._distance = random.uniform(*self._bout.distance or (0, 0))
        self._vigour = random.uniform(0.75, 1.15)
        # Mostly the side that he is already on, which spares him a long turn.
        self._side = -1 if (person.bearing > 0) == (random.random() < 0.8) else 1

    def _steer(self, person: Person) -> tuple[float, float, float]:
        """Forward, left and turn. It also decides whether he walks."""
        bout = self._bout
        if bout.heading is None:
            self._walk = bool(bout.spin)
            return 0.0, 0.0, self._side * bout.spin
        heading = bout.heading
        to_go = person.distance - self._distance if bout.distance else 0.0  # m
        if heading == ACROSS:
            heading, to_go = heading - math.atan(to_go), 1.0
        elif heading == AWAY:
            to_go = max(-to_go, 0.0)
        error = math.remainder(person.bearing + self._side * heading, math.tau)
        slack = 1.0 if self._walk else 2.5  # he sets off later than he stops
        self._walk = abs(error) > 0.16 * slack / bout.haste or abs(to_go) > 0.14 * slack
        pace = bout.pace * self._vigour
        forward = min(max(2 * to_go, -pace), pace) * max(math.cos(error), 0)
        turn = min(max(self._gain * error, -bout.haste), bout.haste)
        return forward, 0.5 * abs(forward) * math.sin(error), turn

    def _pose(self, person: Person) -> tuple[float, ...]:
        """The sticks of the torso and the head."""
        bout, vigour = self._bout, self._vigour
        wave = vigour * math.sin(math.tau * self._time / bout.period)
        left, up = bout.shake * wave, bout.gaze_up * vigour
        if math.isfinite(person.distance) and bout.watches > 0:
            left += bout.watches * min(max(person.bearing / _GAZE_REACH, -1), 1)
            rise = math.atan2(person.height - _EYE_HEIGHT, person.distance)
            up += bout.watches * rise / _GAZE_REACH
        elif math.isfinite(person.distance):
            left -= bout.watches * self._side
        sway = bout.sway * wave
        torso = sway, bout.lean * vigour, 0.4 * left, -bout.sink * vigour
        return *torso, left, up, self._side * bout.tilt * vigour + sway
