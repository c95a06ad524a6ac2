"""Puppeteered robots with no nodes: what the nodes run, joined with the delays of their topics."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from copy import deepcopy

import numpy as np

from olaf_animation.engine import Engine, Performance
from olaf_animation.inputs import Body
from olaf_animation.library import Library
from olaf_animation.presses import Presses
from olaf_core import Array
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_sim.closed_loop import ClosedLoop, ticks
from olaf_teleop.teleop import Teleop
from olaf_voice.envelope import HOP
from olaf_voice.library import character_sound
from olaf_voice.voice import STEP, Voice

SECOND = 1e9  # ns


class Performer:
    """One robot's teleop, animation and voice. Each reads what another said a tick before."""

    def __init__(self, character: Character, library: Library, seed: int) -> None:
        self.engine, self.voice = Engine(character, seed, library), Voice()
        self.teleop, self._presses = Teleop(character), Presses(self.engine)
        self.heard: Array = np.zeros(HOP, dtype=np.int16)  # from the loudspeaker, in the last tick
        self._asked = self.teleop.step(0.0)

    def play(self, clip: str) -> None:
        self.engine.play(clip)

    def say(self, sound: Array) -> None:
        self.voice.say(_made(lambda: sound))

    def look_at(self, point: Array, frame: str) -> None:
        self.engine.look_at(point, frame)

    def look_ahead(self) -> None:
        self.engine.look_ahead()

    def drive(self, velocity: Array) -> None:
        """As one message on `cmd_vel`."""
        self.teleop.hear_velocity(tuple(velocity))

    def tick(self, stamp: int, body: Body | None) -> Performance:
        time, asked = stamp / SECOND, self._asked
        self._asked = self.teleop.step(time)
        with suppress(OlafError):  # a button may name a clip that this character lacks
            self._presses.hear(asked.presses, asked.clip)
        performance = self.engine.step(time, asked, body)
        self._speak(stamp, performance)
        return performance

    def _speak(self, stamp: int, performance: Performance) -> None:
        if mouth := self.voice.advance(stamp):
            self.engine.speak(mouth.start / SECOND, mouth.openness)
        self.heard = np.zeros(HOP, dtype=np.int16)
        if sounding := self.voice.sounding(stamp):
            first = round((stamp - sounding.start) / STEP * HOP)
            samples = sounding.making.result()[first : first + HOP]
            self.heard[: len(samples)] = samples
        folder = self.engine.character.folder
        for time, name in performance.cues:
            if name:
                self.voice.cue(_made(character_sound, folder, name), round(time * SECOND))
            else:
                self.voice.withdraw_cues()


def _made(make: Callable[..., Array], *arguments: object) -> Future[Array]:
    made: Future[Array] = Future()
    try:
        made.set_result(make(*arguments))
    except OlafError as error:
        made.set_exception(error)
    return made


class Rehearsal:
    """A closed loop whose robots take their commands from `performers`, one for each of `seeds`."""

    def __init__(
        self, loop: ClosedLoop, seeds: Sequence[int], library: Library | None = None
    ) -> None:
        self.loop, character = loop, loop.character
        library = library or Library(character)
        self.performers = [Performer(character, library, seed) for seed in seeds]
        self._neck = slice(len(character.legs), len(character.body))
        self._odom = deepcopy(loop.controller.estimate)
        self._stamp = 0

    @property
    def time(self) -> float:
        return self._stamp / SECOND

    def step(self, watch: Callable[[], None] | None = None) -> None:
        loop = self.loop
        odom, self._odom = self._odom, deepcopy(loop.controller.estimate)
        neck = loop.robot.measure().position[:, self._neck]
        for robot, performer in enumerate(self.performers):
            performance = performer.tick(self._stamp, Body.of(odom, neck, robot))
            loop.show[robot] = performance.show[0]
            for name, values in vars(performance.command).items():
                getattr(loop.command, name)[robot] = values[0]
        loop.step(watch)
        self._stamp += STEP

    def run(self, seconds: float) -> None:
        for _ in ticks(seconds):
            self.step()
