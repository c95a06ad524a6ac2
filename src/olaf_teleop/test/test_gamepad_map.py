import re

import pytest

from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_teleop.gamepad_map import load_gamepad_map


def load(folder, text):
    (folder / "gamepad.yaml").write_text(f"format: 1\n{text}\n")
    return load_gamepad_map(folder)


def test_a_character_without_a_map_has_olaf_s_with_the_stock_clips(tmp_path):
    stock = {"clips": {"a": "yes", "b": "no"}}
    assert load_gamepad_map(tmp_path) == load_gamepad_map(OLAF).model_copy(update=stock)


def test_bare_yes_and_no_are_clips_and_controls_take_any_case(tmp_path):
    layout = load(tmp_path, "clips: {A: yes, b: no, Y: Wave}\nHead: {up: -Right_Y, roll: None}")
    assert layout.clips == {"a": "yes", "b": "no", "y": "Wave"}
    assert (layout.head.up, layout.head.roll) == ("-right_y", "none")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("walking: {turn: leftx}", "walking.turn: unknown stick 'leftx' (did you mean 'left_x'?)"),
        ("clips: {triangle: wave}", "clips: unknown button 'triangle'; valid: a, b, x, y"),
        ("clips: {back: wave}", "'back' is used by both clips.back and buttons.estop"),
        ("clips: {left: wave}", "'left' is used by both clips.left and head.roll"),
        ("standing: {twist: -right_x}", "'right_x' is used by both standing.twist and head.left"),
        ("buttons: {walk: }", "buttons.walk: unknown button ''; valid: a, b"),
        ("buttons: {estop: none}", "the emergency stop needs a button"),
        ("clips: {a: ''}", "clips.a: "),
        ("dead_zone: 0,1", "write decimals with a point"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(OlafError, match=f"gamepad.yaml: .*{re.escape(message)}"):
        load(tmp_path, text)
