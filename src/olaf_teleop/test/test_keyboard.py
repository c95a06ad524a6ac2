import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from olaf_teleop.gamepad_map import GamepadMap
from olaf_teleop.keyboard import Keyboard
from olaf_teleop.terminal import KeyDecoder


@pytest.fixture
def keyboard():
    layout = GamepadMap(format=1, clips={"a": "wave", "b": "missing"})
    return Keyboard(layout, np.array([[-0.2, 0.4], [-0.15, 0.15], [-0.8, 0.8]]))


def test_he_walks_only_while_a_key_repeats(keyboard):
    keyboard.press("e", 10.0)
    assert keyboard.velocity(10.69).tolist() == [0.2, 0, -0.4]
    assert not keyboard.velocity(10.71).any()
    keyboard.press("S", 11.0)
    assert keyboard.velocity(11.0).tolist() == [-0.2, 0, 0]
    assert keyboard.press("space", 11.1).verb == "stop" and not keyboard.velocity(11.1).any()


def test_the_gaze_moves_in_steps_and_stays(keyboard):
    for key in ["left"] * 9 + ["down", "."]:
        keyboard.press(key, 0.0)
    assert keyboard.gaze.tolist() == [1, -0.25, 0.25]
    keyboard.press("f", 0.0)
    assert not keyboard.gaze.any()


def test_every_clip_can_be_reached_and_the_pad_s_come_first(keyboard):
    assert keyboard.press("1", 0.0) is None
    keyboard.set_clips([*"abcdefghijk", "wave"])
    assert [keyboard.press(key, 0.0).clip for key in "120\t2\t1"] == [
        *("wave", "a", "i", "", "k", "", "wave")
    ]


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(0, 50), st.integers(0, 50))
def test_escape_sequences_and_pastes_press_no_keys_wherever_they_are_cut(first, second):
    data = b"w\x1b[D\x1bOA\x1b[15~\x1b[1;5C\x1bd\x1b[200~was 1\x7f\x1b[201~ \x7f"
    first, second = sorted((first, second))
    decoder, parts = KeyDecoder(), (data[:first], data[first:second], data[second:])
    keys = [key for part in parts for key in decoder.decode(part)]
    assert keys == ["w", "left", "up", "right", "space", "backspace"]
