import shutil

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient

from olaf_description import OLAF
from olaf_msgs.action import PlaySound, Say
from olaf_msgs.msg import (
    ActuatorStates,
    RobotStatus,
    SoundCue,
    Speech,
    TrackAudio,
    VoiceAudio,
    VoiceState,
)
from olaf_ros import qos
from olaf_ros.stamps import header_at, stamp_of
from olaf_voice.envelope import envelope
from olaf_voice.library import character_sound
from olaf_voice.node import VoiceNode
from olaf_voice.voice import STEP

MINUTE = {"samples": [9999, -9999, 0, 0] * 15_000, "rate": 1000}


class Robot:
    """The rest of the robot, to a voice in this process. Its clocks move only with `tick`."""

    def __init__(self, probe, folder=OLAF):
        self.probe, self.node = probe, probe.host(VoiceNode, character=str(folder))
        self.node.trigger_configure()
        self.node.trigger_activate()
        self.speech = probe.listen(Speech, "speech")
        self.states = probe.publisher(ActuatorStates, "body/states")
        self.cues = probe.publisher(SoundCue, "sound_cues")
        self.status = probe.node.create_publisher(RobotStatus, "status", qos.LATCHED)
        self.client = ActionClient(probe.node, Say, "say")
        self.tracks = ActionClient(probe.node, PlaySound, "play_sound")
        probe.until(lambda: self.client.server_is_ready() and self.tracks.server_is_ready())
        self.stamp, self.epoch, self.progress = 0, 0, []

    def tick(self):
        self.stamp += STEP
        self.states.publish(ActuatorStates(header=header_at(self.stamp), epoch=self.epoch))
        self.probe.until(lambda: self.node._stamp == self.stamp)
        self.node.poll(self.stamp / 1e9)

    def until(self, condition):
        return self.probe.until(lambda: condition() or self.tick())

    def start(self, **fields):
        def on_feedback(message):
            self.progress.append(message.feedback.progress)

        answer = self.client.send_goal_async(Say.Goal(**fields), on_feedback)
        self.probe.until(answer.done)
        return answer.result()

    def play(self, **fields):
        answer = self.tracks.send_goal_async(PlaySound.Goal(**fields))
        self.probe.until(answer.done)
        return answer.result()

    def end_of(self, goal):
        answer = goal.get_result_async()
        self.until(answer.done)
        return answer.result()

    def say(self, **fields):
        return self.end_of(self.start(**fields)).result


@pytest.fixture
def start(probe, monkeypatch):
    def started(driver="dummy", folder=OLAF):
        monkeypatch.setenv("SDL_AUDIODRIVER", driver)
        robots.append(Robot(probe, folder))
        return robots[-1]

    robots = []
    yield started
    for robot in robots:
        robot.node.trigger_shutdown()


def test_a_sound_reaches_the_device_whole_and_its_envelope_the_engine(start, tmp_path, monkeypatch):
    tape = tmp_path / "tape"
    monkeypatch.setenv("SDL_DISKAUDIOFILE", str(tape))
    robot, sound = start("disk"), character_sound(OLAF, "gasp")
    assert robot.say(sound="gasp").success
    robot.probe.until(lambda: sound.tobytes() in tape.read_bytes())
    assert np.array(robot.speech[0].openness) == pytest.approx(envelope(sound))
    assert robot.progress == sorted(robot.progress)
    assert 0 < robot.progress[0] < 0.5 < robot.progress[-1] <= 1


def test_with_no_device_the_mouth_moves_and_one_warning_says_why(start, capfd):
    robot = start("nonesuch")
    assert robot.say(sound="gasp").success and robot.say(sound="uh_uh").success
    assert [max(speech.openness) for speech in robot.speech] == [1, 1]
    (warning,) = capfd.readouterr().err.splitlines()
    assert "cannot open a sound device" in warning and "nonesuch" in warning


def test_mistakes_get_reasons_and_the_voice_goes_on(start, tmp_path, capfd):
    folder = shutil.copytree(OLAF, tmp_path / "olaf")
    (folder / "sounds" / "hum.ogg").write_bytes(b"OggS and no more")
    robot = start(folder=folder)
    for fields, reason in [
        ({}, "exactly one of"),
        ({"text": "a", "sound": "gasp"}, "exactly one of"),
        ({"sound": "gigle"}, "did you mean 'giggle'"),
        ({"sound": "hum"}, "hum.ogg: damaged"),
        ({"samples": [1, 2]}, "rate must be"),
        ({"text": "a" * 1001}, "limit of 1000"),
    ]:
        answer = robot.end_of(robot.start(**fields))
        assert (answer.status, answer.result.success) == (GoalStatus.STATUS_ABORTED, False)
        assert reason in answer.result.reason
    due = robot.stamp + 200 * STEP
    robot.cues.publish(SoundCue(header=header_at(due - 50 * STEP), name="hum"))
    robot.cues.publish(SoundCue(header=header_at(due), name="gasp"))
    robot.probe.until(lambda: sum(cue.making.done() for cue in robot.node._voice._cues) == 2)
    robot.until(lambda: robot.speech)
    assert stamp_of(robot.speech[0].header) == due
    assert "hum.ogg: damaged" in capfd.readouterr().err


@pytest.mark.parametrize("reason", ["cancelled", "he is in fault: fell", "the robot was reset"])
def test_a_line_is_cut_short(start, reason):
    robot = start()
    goal = robot.start(**MINUTE)
    robot.until(lambda: robot.speech)
    if reason == "cancelled":
        goal.cancel_goal_async()
    elif "reset" in reason:
        robot.epoch += 1
    else:
        robot.status.publish(RobotStatus(mode="fault", reason="fell"))
    answer = robot.end_of(goal)
    assert (answer.result.success, answer.result.reason) == (False, reason)
    assert (answer.status == GoalStatus.STATUS_CANCELED) == (reason == "cancelled")
    robot.until(lambda: not robot.speech[-1].openness)
    assert robot.say(sound="gasp").reason == (reason if "fault" in reason else "")


def test_a_listener_gets_the_sound_and_then_its_caption_and_progress(start, probe):
    robot = start()
    sounds, states = (
        probe.listen(VoiceAudio, "voice_audio"),
        probe.listen(VoiceState, "voice_state"),
    )
    probe.until(robot.node._audio.get_subscription_count)
    probe.until(robot.node._state.get_subscription_count)
    assert robot.say(sound="gasp").success
    robot.until(lambda: sounds and len(states) > 2 and not states[-1].duration)
    heard = [state for state in states if state.duration]
    np.testing.assert_array_equal(sounds[0].samples, character_sound(OLAF, "gasp"))
    assert all(state.header == sounds[0].header and state.caption == "gasp" for state in heard)
    assert heard[0].position == 0 and heard[-1].duration - heard[-1].position < 0.11


def test_the_device_plays_a_line_over_ducked_music_that_moves_no_jaw(start, tmp_path, monkeypatch):
    tape = tmp_path / "tape"
    monkeypatch.setenv("SDL_DISKAUDIOFILE", str(tape))
    robot = start("disk")

    def hears(value):  # the device has its own clock, so the ticks wait for it
        robot.probe.until(lambda: np.full(200, value, np.int16).tobytes() in tape.read_bytes())

    assert robot.end_of(
        robot.play(sound="bed", load=True, samples=[8000] * 999, rate=24_000)
    ).result.success
    music = robot.play(sound="bed", music=True, loop=True, volume=1.0)
    robot.until(lambda: robot.node._voice.tracks.sounding(robot.stamp))
    hears(8000)
    assert not robot.speech
    robot.start(samples=[100] * 24_000 * 30, rate=24_000)
    robot.until(lambda: robot.node._voice.sounding(robot.stamp))
    hears(2000 + 100)
    music.cancel_goal_async()
    assert robot.end_of(music).result.reason == "cancelled"


def test_a_listener_who_comes_late_gets_the_music_and_mistakes_get_reasons(start, probe):
    robot = start()
    states = probe.listen(VoiceState, "voice_state")
    robot.play(sound="jig", music=True, loop=True)
    robot.until(lambda: states and states[-1].tracks)
    sounds = probe.listen(TrackAudio, "track_audio", qos.STREAM)
    robot.until(lambda: sounds)
    (track,) = states[-1].tracks
    assert (track.audio, track.gain, track.loop) == (sounds[0].name, pytest.approx(0.7), True)
    assert len(sounds[0].samples) == 8 * sounds[0].rate
    for fields, reason in [
        ({}, "exactly one of"),
        ({"sound": "jigg"}, "did you mean 'jig'"),
        ({"sound": "jig", "load": True}, "give its samples"),
        ({"sound": "jig", "volume": 2.0}, "volume must be"),
        ({"sound": "a", "load": True, "samples": [1]}, "rate must be"),
    ]:
        assert reason in robot.end_of(robot.play(**fields)).result.reason
