"""The voice node: `say` and `sound_cues` in, `speech`, the loudspeaker and `voice_*` out."""

import os
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
from rclpy.qos import QoSProfile

from olaf_core import TICK, Array
from olaf_core.errors import OlafError
from olaf_msgs.action import Say
from olaf_msgs.msg import ActuatorStates, RobotStatus, SoundCue, Speech, VoiceAudio, VoiceState
from olaf_ros import qos
from olaf_ros.actions import Goal, action_server
from olaf_ros.lifecycle import IDLE, OlafNode
from olaf_ros.spinning import run
from olaf_ros.stamps import SECOND, header_at, stamp_of
from olaf_ros.ticks import TickSequence
from olaf_voice.library import character_sound
from olaf_voice.playback import Playback
from olaf_voice.sound import RATE, duration, from_samples
from olaf_voice.speaker import Speaker
from olaf_voice.synthesis import synthesise
from olaf_voice.voice import LEAD, MOST_CUES, Utterance, Voice

NICENESS = 5  # of decoding and synthesis, which then yield to the control loop
STATE_PERIOD = SECOND // 10  # between two `voice_state` while he speaks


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
        self._audible = False
        self._told: tuple[Utterance | None, int] | None = None
        self._playback, self._device = self._open_speaker()
        # Apart, so that a cue never waits for a long text.
        self._decoder, self._synthesiser = self._worker(), self._worker()
        self._speech = self.publisher(Speech, "speech")
        self._state = self.publisher(VoiceState, "voice_state", qos.LATCHED)
        self._audio = self.publisher(VoiceAudio, "voice_audio")
        self.subscribe(RobotStatus, "status", self._on_status, qos.LATCHED)
        self.subscribe(SoundCue, "sound_cues", self._on_cue, QoSProfile(depth=MOST_CUES))
        self.subscribe(ActuatorStates, "body/states", self._on_states, qos.NEWEST)
        self._configured.callback(action_server(self, Say, "say", self._on_goal).destroy)

    def deactivate(self) -> None:
        self._voice.silence("the voice was stopped")
        self.poll(time.monotonic())

    def figures(self) -> dict[str, str]:
        return {"sound device": self._device}

    def poll(self, now: float) -> float:
        self._answer()
        heard = self._stamp + self._latency
        current = self._voice.sounding(heard)
        self._tell(current, heard)
        if self._playback and current:
            self._playback.follow(current.making.result(), (heard - current.start) / SECOND, now)
        elif self._playback:
            self._playback.follow(None, 0.0, now)
        return TICK if current else IDLE

    def _tell(self, current: Utterance | None, heard: int) -> None:
        moment = current, (heard - current.start) // STATE_PERIOD if current else 0
        if moment == self._told:
            return
        self._told, state = moment, VoiceState(loudspeaker=self._audible)
        if current:
            state.header, state.position = (
                header_at(current.start),
                (heard - current.start) / SECOND,
            )
            state.caption, state.spoken = current.caption, current.spoken
            state.duration = duration(current.making.result())
        self._state.publish(state)

    def _open_speaker(self) -> tuple[Playback | None, str]:
        try:
            speaker = Speaker()
        except OlafError as error:
            self.get_logger().warning(f"{error}; he will move his mouth in silence")
            return None, str(error)
        self._configured.callback(speaker.close)
        self._audible = speaker.audible
        return Playback(speaker), "open"

    def _worker(self) -> ThreadPoolExecutor:
        worker = ThreadPoolExecutor(1, initializer=lambda: os.nice(NICENESS))  # Linux: per thread
        self._configured.callback(worker.shutdown, wait=False, cancel_futures=True)
        return worker

    def _on_status(self, status: RobotStatus) -> None:
        faulted = status.mode == RobotStatus.FAULT
        self._fault = f"he is in fault: {status.reason}" if faulted else ""
        if faulted:
            self._voice.silence(self._fault)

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

    def _make(self, request: Say.Goal) -> Future[Array]:
        if self._fault or not self.active:
            raise OlafError(self._fault or "voice is not active")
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
