"""The voice node: `say`, `play_sound` and `sound_cues` in; `speech` and the sound itself out."""

import os
import time
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count
from typing import Any

import numpy as np
from rclpy.qos import QoSProfile

from olaf_core import TICK, Array
from olaf_core.errors import OlafError
from olaf_msgs.action import PlaySound, Say
from olaf_msgs.msg import (
    ActuatorStates,
    RobotStatus,
    SoundCue,
    Speech,
    TrackAudio,
    TrackState,
    VoiceAudio,
    VoiceState,
)
from olaf_ros import qos
from olaf_ros.actions import Goal, action_server
from olaf_ros.lifecycle import IDLE, OlafNode
from olaf_ros.spinning import run
from olaf_ros.stamps import SECOND, header_at, stamp_of
from olaf_ros.ticks import TickSequence
from olaf_voice.library import character_sound, character_track
from olaf_voice.playback import Playback, TrackPlayback
from olaf_voice.shelf import Shelf
from olaf_voice.sound import RATE, duration, failure, fingerprint, from_samples, made
from olaf_voice.speaker import Speaker
from olaf_voice.synthesis import synthesise
from olaf_voice.tracks import LONGEST_TRACK, Track, Tracks
from olaf_voice.voice import LEAD, MOST_CUES, Utterance, Voice

NICENESS = 5  # of decoding and synthesis, which then yield to the control loop
STATE_PERIOD = SECOND // 10  # between two `voice_state` while anything sounds
AUDIO_QOS = QoSProfile(depth=64)  # of `track_audio`, on which a show's sounds come in a burst


class TrackServer:
    """Serves `play_sound`, and sends the samples on `track_audio` to whoever listens there."""

    def __init__(self, node: OlafNode, tracks: Tracks, decoder: ThreadPoolExecutor) -> None:
        self._folder, self._tracks, self._decoder = node.character.folder, tracks, decoder
        self._audio = node.publisher(TrackAudio, "track_audio", AUDIO_QOS)
        self._shelf, self._ids = Shelf(), count(1)
        self._loading: dict[Goal, Future[Array]] = {}
        self._playing: dict[Goal, Track] = {}
        self._labels: dict[Track, tuple[int, str]] = {}  # its id, and the name of its audio
        self._sent = Shelf()  # what the listeners have, since they keep as much
        self._listeners = 0

    @property
    def busy(self) -> bool:
        return bool(self._loading or self._playing)

    def take(self, goal: Goal) -> None:
        """Raises `OlafError` to refuse it."""
        request = goal.request
        if request.load and not (request.sound and request.samples):
            raise OlafError("to load a sound, give its samples, and a name as `sound`")
        if not request.load and bool(request.sound) == bool(request.samples):
            raise OlafError("give exactly one of sound and samples")
        if request.samples:
            samples = np.asarray(request.samples)
            making = self._decoder.submit(from_samples, samples, request.rate, LONGEST_TRACK)
        elif request.sound in self._shelf:
            making = made(self._shelf.__getitem__, request.sound)
        else:
            making = self._decoder.submit(character_track, self._folder, request.sound)
        if request.load:
            self._loading[goal] = making
        else:
            start = stamp_of(request.header) or None
            track = Track(making, start, request.music, request.volume, request.loop)
            self._playing[goal] = self._tracks.play(track)

    def answer(self) -> None:
        listeners = self._audio.get_subscription_count()
        joined, self._listeners = listeners > self._listeners, listeners
        if joined:
            self._sent.clear()
        for goal, making in list(self._loading.items()):
            if making.done():
                del self._loading[goal]
                if not (reason := failure(making)):
                    self._shelf.keep(goal.request.sound, making.result())
                    self._send(making.result())
                goal.end(reason)
        for goal, track in list(self._playing.items()):
            if goal.cancelled:
                self._tracks.fade_out(track, "cancelled")
            goal.report(track.progress)
            if track.ended:
                del self._playing[goal]
                self._labels.pop(track, None)
                goal.end(track.reason)
            elif track.ready and track not in self._labels:
                self._labels[track] = next(self._ids), self._send(track.making.result())
            elif track.ready and joined:
                self._send(track.making.result())

    def states(self, heard: int) -> list[TrackState]:
        return [
            TrackState(
                id=self._labels[track][0],
                audio=self._labels[track][1],
                position=track.position(heard),
                gain=float(self._tracks.gain(track, heard)),
                loop=track.loop,
            )
            for track in self._tracks.sounding(heard)
        ]

    def _send(self, sound: Array) -> str:
        """Unless the listeners have it. Returns the name that they know it by."""
        name = fingerprint(sound)
        if self._listeners and name not in self._sent:
            self._sent.keep(name, sound)
            audio = TrackAudio(name=name, rate=RATE)
            audio.samples.frombytes(sound.tobytes())
            self._audio.publish(audio)
        return name


class VoiceNode(OlafNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("voice", **options)
        self._choice = self.parameter(
            "voice", "", "A Piper voice's .onnx file or an espeak-ng voice; empty is $OLAF_VOICE"
        )
        latency = self.seconds_parameter(
            "latency", 0.0, "How late the loudspeaker is", LEAD / SECOND
        )
        self._latency = round(latency * SECOND)

    def configure(self) -> None:
        self._voice, self._ticks = Voice(), TickSequence()
        self._lines: dict[Goal, Utterance] = {}
        self._stamp, self._fault = 0, ""
        self._stops: int | None = None  # as `status` last counted them
        self._audible = False
        self._told: object = None
        self._playback: tuple[Playback, TrackPlayback] | None = None
        self._device = self._open_speaker()
        # Apart, so that a cue never waits for a long text.
        self._decoder, self._synthesiser = self._worker(), self._worker()
        self._tracks = TrackServer(self, self._voice.tracks, self._worker())
        self._speech = self.publisher(Speech, "speech")
        self._state = self.publisher(VoiceState, "voice_state", qos.LATCHED)
        self._audio = self.publisher(VoiceAudio, "voice_audio")
        self.subscribe(RobotStatus, "status", self._on_status, qos.LATCHED)
        self.subscribe(SoundCue, "sound_cues", self._on_cue, QoSProfile(depth=MOST_CUES))
        self.subscribe(ActuatorStates, "body/states", self._on_states, qos.NEWEST)
        self._configured.callback(action_server(self, Say, "say", self._on_goal).destroy)
        server = action_server(self, PlaySound, "play_sound", self._on_track)
        self._configured.callback(server.destroy)

    def deactivate(self) -> None:
        self._voice.silence("the voice was stopped")
        self.poll(time.monotonic())

    def figures(self) -> dict[str, str]:
        return {"sound device": self._device}

    def poll(self, now: float) -> float:
        self._answer()
        self._tracks.answer()
        heard = self._stamp + self._latency
        current = self._voice.sounding(heard)
        self._tell(current, heard)
        if self._playback:
            line, tracks = self._playback
            if current:
                line.follow(current.making.result(), (heard - current.start) / SECOND, now)
            else:
                line.follow(None, 0.0, now)
            tracks.follow(self._voice.tracks, heard, now)
        return TICK if current or self._tracks.busy else IDLE

    def _tell(self, current: Utterance | None, heard: int) -> None:
        tracks = self._voice.tracks.sounding(heard)
        since = current.start if current else 0 if tracks else heard
        moment = current, tracks, (heard - since) // STATE_PERIOD
        if moment == self._told:
            return
        self._told = moment
        state = VoiceState(loudspeaker=self._audible, tracks=self._tracks.states(heard))
        if current:
            state.header, state.position = (
                header_at(current.start),
                (heard - current.start) / SECOND,
            )
            state.caption, state.spoken = current.caption, current.spoken
            state.duration = duration(current.making.result())
        self._state.publish(state)

    def _open_speaker(self) -> str:
        try:
            speaker = Speaker()
        except OlafError as error:
            self.get_logger().warning(f"{error}; he will move his mouth in silence")
            return str(error)
        self._configured.callback(speaker.close)
        self._audible = speaker.audible
        self._playback = Playback(speaker.channel()), TrackPlayback(speaker)
        return "open"

    def _worker(self) -> ThreadPoolExecutor:
        worker = ThreadPoolExecutor(1, initializer=lambda: os.nice(NICENESS))  # Linux: per thread
        self._configured.callback(worker.shutdown, wait=False, cancel_futures=True)
        return worker

    def _on_status(self, status: RobotStatus) -> None:
        faulted = status.mode == RobotStatus.FAULT
        self._fault = f"he is in fault: {status.reason}" if faulted else ""
        if faulted:
            self._voice.silence(self._fault)
        elif self._stops not in (None, status.stops):  # also the music of a show that was killed
            self._voice.tracks.silence("he was told to stop")
        self._stops = status.stops

    def _on_cue(self, cue: SoundCue) -> None:
        if not cue.name:
            self._voice.withdraw_cues()
        elif not self._fault:
            making = self._decoder.submit(character_sound, self.character.folder, cue.name)
            self._voice.cue(making, stamp_of(cue.header), cue.name)

    def _on_states(self, states: ActuatorStates) -> None:
        if (tick := self._ticks.next(states)) is None:
            return
        if tick.restarted:
            self._voice.silence("the robot was reset")
        self._stamp = tick.stamp
        if mouth := self._voice.advance(tick.stamp):
            self._speech.publish(
                Speech(header=header_at(mouth.start), openness=mouth.openness.tolist())
            )
        while self._voice.upcoming:
            utterance = self._voice.upcoming.pop(0)
            if self._audio.get_subscription_count():
                audio = VoiceAudio(header=header_at(utterance.start), rate=RATE)
                audio.samples.frombytes(
                    utterance.making.result().tobytes()
                )  # with no check of each
                self._audio.publish(audio)
        while self._voice.problems:
            self.complain("sound_cues", self._voice.problems.pop(0))

    def _on_goal(self, goal: Goal) -> None:
        request = goal.request
        try:
            self._lines[goal] = self._voice.say(self._make(request), request.text, request.sound)
        except OlafError as error:
            goal.end(str(error))

    def _on_track(self, goal: Goal) -> None:
        try:
            self._check_ready()
            self._tracks.take(goal)
        except OlafError as error:
            goal.end(str(error))

    def _check_ready(self) -> None:
        if self._fault or not self.active:
            raise OlafError(self._fault or "voice is not active")

    def _make(self, request: Say.Goal) -> Future[Array]:
        self._check_ready()
        if sum(len(part) > 0 for part in (request.text, request.sound, request.samples)) != 1:
            raise OlafError("give exactly one of text, sound and samples")
        if request.text:
            return self._synthesiser.submit(synthesise, request.text, self._choice)
        if request.sound:
            return self._decoder.submit(character_sound, self.character.folder, request.sound)
        return self._decoder.submit(from_samples, np.asarray(request.samples), request.rate)

    def _answer(self) -> None:
        for goal, line in list(self._lines.items()):
            if goal.cancelled and not line.ended:
                self._voice.stop(line, "cancelled")
            goal.report(line.progress)
            if line.ended:
                del self._lines[goal]
                goal.end(line.reason)


def main() -> None:
    run(VoiceNode)
