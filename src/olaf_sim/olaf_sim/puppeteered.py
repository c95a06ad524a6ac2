"""Puppeteered robots with no nodes: what the nodes run, joined with the delays of their topics."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import deepcopy

import numpy as np

from olaf_animation.engine import Engine, Performance
from olaf_animation.gait_curves import Gaits
from olaf_animation.inputs import Body, Stride
from olaf_animation.library import Library
from olaf_animation.presses import Presses
from olaf_core import Array
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_policy.step import Report
from olaf_sim.closed_loop import ClosedLoop, ticks
from olaf_teleop.teleop import Teleop
from olaf_voice.envelope import HOP
from olaf_voice.library import character_sound
from olaf_voice.sound import made
from olaf_voice.voice import STEP, Voice

SECOND = 1e9  # ns


class Performer:
    """One robot's teleop, animation and voice. Each reads what another said a tick before."""

    def __init__(
        self, character: Character, library: Library, seed: int, gaits: Gaits | None = None
    ) -> None:
        self.engine, self.voice = Engine(character, seed, library, gaits), Voice()
        self.teleop, self._presses = Teleop(character), Presses(self.engine)
        self.heard: Array = np.zeros(HOP, dtype=np.int16)  # from the loudspeaker, in the last tick
        self._asked = self.teleop.step(0.0)

    def play(self, clip: str) -> None:
        self.engine.play(clip)

    def say(self, sound: Array) -> None:
        self.voice.say(made(lambda: sound))

    def look_at(self, point: Array, frame: str) -> None:
        self.engine.look_at(point, frame)

    def look_ahead(self) -> None:
        self.engine.look_ahead()

    def drive(self, velocity: Array) -> None:
        """As one message on `cmd_vel`."""
        self.teleop.hear_velocity(tuple(velocity))

    def tick(self, stamp: int, body: Body | None, policy: Report | None = None) -> Performance:
        """`body` and `policy` are of the previous tick."""
        time, asked = stamp / SECOND, self._asked
        if body:
            self.teleop.hear_odometry(body.position, body.rotation)
        if policy:
            self.teleop.hear_blocked(policy.blocked)
            self.teleop.gaits.hear(policy.gait)
        self._asked = self.teleop.step(time)
        with suppress(OlafError):  # a button may name a clip that this character lacks
            self._presses.hear(asked.presses, asked.clip)
        performance = self.engine.step(time, asked, body, Stride.of(policy) if policy else None)
        self._speak(stamp, performance)
        return performance

    def _speak(self, stamp: int, performance: Performance) -> None:
        if mouth := self.voice.advance(stamp):
            self.engine.speak(mouth.start / SECOND, mouth.openness)
        self.heard = self.voice.heard(stamp)
        folder = self.engine.character.folder
        for time, name in performance.cues:
            if name:
                self.voice.cue(made(character_sound, folder, name), round(time * SECOND))
            else:
                self.voice.withdraw_cues()


class Rehearsal:
    """A closed loop whose robots take their commands from `performers`, one for each of `seeds`."""

    def __init__(
        self, loop: ClosedLoop, seeds: Sequence[int], library: Library | None = None
    ) -> None:
        self.loop, character = loop, loop.character
        library, gaits = library or Library(character), Gaits(character)
        self.performers = [Performer(character, library, seed, gaits) for seed in seeds]
        self._reports: list[Report | None] = [None] * len(seeds)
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
            report, self._reports[robot] = self._reports[robot], loop.policy.report(robot)
            performance = performer.tick(self._stamp, Body.of(odom, neck, robot), report)
            loop.show[robot] = performance.show[0]
            for name, values in vars(performance.command).items():
                getattr(loop.command, name)[robot] = values[0]
        loop.step(watch)
        self._stamp += STEP

    def run(self, seconds: float) -> None:
        for _ in ticks(seconds):
            self.step()
