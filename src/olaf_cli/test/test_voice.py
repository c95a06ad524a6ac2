"""`olaf say`, and the client that it shares with the other commands."""

import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile

from olaf_cli.main import main
from olaf_cli.say import Options, _request
from olaf_core.errors import OlafError
from olaf_msgs.msg import ActuatorStates, Speech
from olaf_voice.envelope import envelope
from olaf_voice.node import VoiceNode
from olaf_voice.sound import load_sound

RECORDING = Path("greeting.wav")


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_recording(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    times = np.arange(4000) / 8000
    syllable = 0.5 * np.sin(2 * np.pi * times) ** 4 * np.sin(2 * np.pi * 300 * times)
    soundfile.write(RECORDING, np.tile(syllable, 4), 8000)


def say(*arguments):
    command = [sys.executable, "-m", "olaf_cli", "say", *arguments]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize(
    "line",
    [
        "greting.wav",
        "greeting",
        "greeting.wva",
        "greeting,wav",
        "my take 2.MP3",
        "takes/one",
        "./x",
    ],
)
def test_a_mistyped_file_is_not_spoken(line):
    with pytest.raises(OlafError, match=r"no such sound file.*--text"):
        _request(Options(line=(line,)))
    assert _request(Options(line=(line,), text=True)).text == line


@pytest.mark.parametrize(
    "line", ["Hello.", "Wait... what?", "3.14", "See example.org", "this and/or that", "la " * 200]
)
def test_a_text_is_not_taken_for_a_file(line):
    assert _request(Options(line=tuple(line.split()))).text == line.strip()


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ([], "give one thing to say"),
        (["greting.wav"], "did you mean 'greeting.wav'"),
        (["Hello", "--namespace", "a b"], "namespace 'a b'"),
        (["Hello", "--wait", "nan"], "positive number of seconds"),
    ],
)
def test_a_mistake_is_named_before_any_robot_is_sought(arguments, reason, capsys):
    assert main(["say", *arguments]) == 2
    assert reason in capsys.readouterr().err


def test_with_no_robot_it_says_where_it_looked():
    process = say("Hello", "--namespace", "nobody", "--wait", "0.1")
    assert "no robot answered on /nobody/say" in process.communicate()[1]
    assert process.returncode == 2


def test_a_file_is_sent_as_samples_and_ctrl_c_cuts_it_off(probe):
    voice = probe.host(VoiceNode)
    voice.trigger_configure()
    voice.trigger_activate()
    speech, states = probe.listen(Speech, "speech"), probe.publisher(ActuatorStates, "body/states")
    # Always the same stamp, so that the line cannot end by itself.
    probe.node.create_timer(0.1, lambda: states.publish(ActuatorStates()) or voice.poll(0.0))
    process = say("greeting.wav", "--wait", "120")
    try:
        probe.until(lambda: speech or process.poll() is not None)
        assert np.array_equal(speech[0].openness, np.float32(envelope(load_sound(RECORDING))))
        process.send_signal(signal.SIGINT)
        probe.until(lambda: not speech[-1].openness and process.poll() is not None)
        assert (process.communicate()[1], process.returncode) == ("", 130)
    finally:
        process.kill()
        voice.trigger_shutdown()
