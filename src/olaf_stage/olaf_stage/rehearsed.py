"""A show's cues, given straight to the objects that the nodes run. Films and previews use it."""

from olaf_animation.engine import Engine
from olaf_core import Array
from olaf_core.errors import OlafError
from olaf_stage.director import Activity
from olaf_teleop.route import Route
from olaf_teleop.teleop import Teleop
from olaf_voice.sound import made
from olaf_voice.tracks import Track
from olaf_voice.voice import STEP, Voice


class RehearsedOutputs:
    """Advance the director before the three take their tick."""

    def __init__(self, engine: Engine, voice: Voice, teleop: Teleop) -> None:
        self._engine, self._voice, self._teleop = engine, voice, teleop

    def play(self, clip: str) -> Activity:
        try:
            playback = self._engine.play(clip)
        except OlafError as error:
            return Activity(error.__str__)
        return Activity(lambda: playback.reason if playback.done else None)

    def say(self, sound: Array) -> Activity:
        line = self._voice.say(made(lambda: sound))
        return Activity(lambda: line.reason if line.ended else None)

    def play_track(
        self, sound: Array, delay: float, music: bool, volume: float, loop: bool
    ) -> Activity:
        tracks, start = self._voice.tracks, self._voice.now + STEP + round(delay * 1e9)
        try:
            track = tracks.play(Track(made(lambda: sound), start, music, volume, loop))
        except OlafError as error:
            return Activity(error.__str__)
        return Activity(
            lambda: track.reason if track.ended else None,
            lambda: tracks.fade_out(track, "cancelled"),
        )

    def look_at(self, point: Array, frame: str) -> None:
        self._engine.look_at(point, frame)

    def look_ahead(self) -> None:
        self._engine.look_ahead()

    def drive(self, velocity: Array) -> None:
        self._teleop.hear_velocity(tuple(velocity))

    def walk_to(self, route: Route, frame: str) -> Activity:
        goal = self._teleop.goal
        self._teleop.hear_goal(route, frame)
        return Activity(lambda: None if goal.walking else goal.reason, goal.cancel)

    def use_gait(self, name: str) -> None:
        self._teleop.hear_gait(name)
