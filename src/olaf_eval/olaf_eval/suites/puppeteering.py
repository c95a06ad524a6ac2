"""Whether he stays on his feet through every clip, and in the hands of a careless puppeteer."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from olaf_animation.library import Library
from olaf_core import TICK
from olaf_sim.closed_loop import ticks
from olaf_teleop.gamepad_map import GamepadMap, load_gamepad_map
from olaf_teleop.layout import AXES, BUTTONS, PAIRS
from olaf_training.trials.trial import SETTLE, Series

PACES = {"standing": 0.0, "walking": 0.75}  # shares of his top speed
AFTERWARDS = 1.5  # s, in which a clip may still topple him

_STICK_HOLD = 1.0  # s, the mean time between two moves of a stick
_BUTTON_PAUSE = 1.0  # s, the same between two presses
_WALK_SHARE = 0.2  # of the presses, so that he starts or stops walking every few seconds


def clip_falls(series: Series, library: Library, names: list[str]) -> tuple[list[str], list[str]]:
    """Of each clip at each of `PACES`: the cases that felled him, and those that made him step."""
    cases = [(name, pace) for name in names for pace in PACES]
    if not cases:
        return [], []
    rehearsal = series.rehearsal(len(cases), library)
    top = rehearsal.loop.character.commands.velocity[0, 1]
    longest = max(library.track(name).duration for name in names)
    for tick in ticks(SETTLE + longest + AFTERWARDS):
        for performer, (name, pace) in zip(rehearsal.performers, cases, strict=True):
            performer.drive(np.array([PACES[pace] * top, 0, 0]))
            if tick == len(ticks(SETTLE)):
                performer.play(name)
        rehearsal.step()
    labels, loop = np.array([" ".join(case) for case in cases]), rehearsal.loop
    return labels[loop.fell].tolist(), labels[loop.recoveries > 0].tolist()


class RandomHands:
    """Sticks that jump to the centre, an end or anywhere, and buttons that are tapped or held.

    They keep off the emergency stop and the power button, whose job is to put him on the floor.
    """

    def __init__(self, layout: GamepadMap, random: np.random.Generator) -> None:
        self._random, self._walk = random, layout.buttons.walk
        spared = (layout.buttons.estop, layout.buttons.power)
        self._buttons = [button for button in BUTTONS if button not in spared]
        self._axes = dict.fromkeys(AXES, 0.0)
        self._release = dict.fromkeys(BUTTONS, 0.0)

    def at(self, time: float) -> tuple[list[float], list[int]]:
        """The axes and buttons of `joy`. Call it once a tick."""
        random = self._random
        for axis, draw in zip(AXES, random.random(len(AXES)), strict=True):
            if draw < TICK / _STICK_HOLD:
                value = float(random.choice([0, random.choice([-1, 1]), random.uniform(-1, 1)]))
                self._axes[axis] = -abs(value) if axis in PAIRS["triggers"] else value
        if random.random() < TICK / _BUTTON_PAUSE:
            button = self._walk if random.random() < _WALK_SHARE else random.choice(self._buttons)
            self._release[str(button)] = time + random.choice([0.1, random.uniform(0.1, 4)])
        return list(self._axes.values()), [int(time < self._release[name]) for name in BUTTONS]


@dataclass
class Play:
    """What came of the random play, which also shows that it was not an idle one."""

    falls_at: list[float] = field(default_factory=list)  # s
    walking_share: float = 0.0
    switches: int = 0  # between standing and walking
    clips: Counter[str] = field(default_factory=Counter)  # how often each one started
    hottest: float = 0.0  # °C


def random_play(series: Series, library: Library, seconds: float) -> Play:
    """One robot without a break, so that heat builds up. After a fall another takes over."""
    play, steps, rehearsal = Play(), ticks(seconds), None
    for tick in steps:
        if rehearsal is None:
            rehearsal = series.rehearsal(1, library)
            trial, (performer,) = rehearsal.loop, rehearsal.performers
            hands = RandomHands(
                load_gamepad_map(trial.character.folder), np.random.default_rng([series.seed, tick])
            )
        walked, played = bool(trial.controller.walking[0]), performer.engine.playing
        performer.teleop.hear_joy(*hands.at(rehearsal.time))
        rehearsal.step()
        play.walking_share += walked / len(steps)
        play.switches += walked != bool(trial.controller.walking[0])
        play.hottest = max(play.hottest, float(trial.robot.temperature.max()))
        if (playing := performer.engine.playing) and playing is not played:
            play.clips[playing.name] += 1
        if trial.fell[0]:
            play.falls_at.append(round(tick * TICK, 2))
            rehearsal = None
    return play
