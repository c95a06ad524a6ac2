"""Puppeteered robots with no nodes: what the nodes run, joined with the delays of their topics."""

from collections.abc import Callable
from concurrent.futures import Future
from copy import deepcopy

import numpy as np

from olaf_animation.engine import Engine, Performance
from olaf_animation.inputs import Body
from olaf_animation.library import Library
from olaf_core import Array
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_teleop.gamepad import Gamepad
from olaf_teleop.gamepad_map import load_gamepad_map
from olaf_teleop.velocity import VelocityInput
from olaf_training.evaluation.trial import Bench, ticks
from olaf_voice.envelope import HOP
from olaf_voice.library import character_sound
from olaf_voice.voice import STEP, Voice

SECOND = 1e9  # ns


class Performer:
    """One robot's teleop, animation and voice. Each reads what another said a tick before."""

    def __init__(self, character: Character, library: Library, seed: int) -> None:
        ranges = character.commands.velocity
        self.engine, self.voice = Engine(character, seed, library), Voice()
        self.pad = Gamepad(load_gamepad_map(character.folder), ranges)
        self.heard: Array = np.zeros(HOP, dtype=np.int16)  # from the loudspeaker, in the last tick
        self._velocity = VelocityInput(ranges)
        self._asked = self.pad.at(0.0)
        self._presses = self._asked.presses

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
        self._velocity.offer(tuple(velocity))

    def tick(self, stamp: int, body: Body | None) -> Performance:
        time, asked = stamp / SECOND, self._asked
        self._asked = self.pad.at(time, self._velocity.at(time))
        if asked.presses > self._presses:
            if not asked.clip:
                self.engine.cancel()
            elif asked.clip.lower() in self.engine.library.names:
                self.engine.play(asked.clip)
        self._presses = asked.presses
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
    """The robots start standing, with the governor on. Direct the `performers`, and call `step`."""

    def __init__(self, bench: Bench, count: int = 1, library: Library | None = None) -> None:
        self.trial = trial = bench.trial(count, governed=True)
        character = trial.character
        library = library or Library(character)
        seeds = trial.random.integers(2**31, size=count).tolist()
        self.performers = [Performer(character, library, seed) for seed in seeds]
        self._neck = slice(len(character.legs), len(character.body))
        self._odom = deepcopy(trial.controller.estimate)
        self._stamp = 0

    @property
    def time(self) -> float:
        return self._stamp / SECOND

    def step(self, watch: Callable[[], None] | None = None) -> None:
        trial = self.trial
        odom, self._odom = self._odom, deepcopy(trial.controller.estimate)
        neck = trial.robot.measure().position[:, self._neck]
        for robot, performer in enumerate(self.performers):
            performance = performer.tick(self._stamp, Body.of(odom, neck, robot))
            trial.show[robot] = performance.show[0]
            for name, values in vars(performance.command).items():
                getattr(trial.command, name)[robot] = values[0]
        trial.step(watch)
        self._stamp += STEP

    def run(self, seconds: float) -> None:
        for _ in ticks(seconds):
            self.step()
