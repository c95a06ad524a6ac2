"""Whole-body clips in files, and the engine's hand-shake with the skill that tracks them."""

import shutil

import numpy as np
import pytest

from olaf_animation.clip_file import read_clip, write_clip
from olaf_animation.engine import Engine
from olaf_animation.inputs import Puppet, Stride
from olaf_animation.legs import TIMEOUT
from olaf_animation.library import Library
from olaf_animation.vetting import Vetting
from olaf_core import TICK
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_motion.footwork import Step

SHIPPED = {"step_dance", "twirl", "deep_bow", "stamp", "tiptoe_peek", "kick", "hop"}


@pytest.fixture(scope="module")
def library():
    return Library(load_character(OLAF))


class Run:
    """An engine beside a stand-in for the policy, which takes over when it is `willing`."""

    def __init__(self, library):
        self.engine, self.time = Engine(load_character(OLAF), 0, library), 0.0
        self.skill, self.willing, self.commands = "stand", True, []

    def spend(self, seconds, puppet=None):
        for _ in range(round(seconds / TICK)):
            command = self.engine.step(self.time, puppet, stride=Stride(self.skill)).command
            self.skill = "clip" if self.willing and command.footwork["asked"][0] else "stand"
            self.commands.append(command)
            self.time += TICK
        return command

    @property
    def frames(self):
        sent = np.concatenate([command.footwork for command in self.commands])
        return sent[sent["asked"] > 0]


def test_steps_and_leg_channels_come_back_from_a_file(tmp_path):
    path = tmp_path / "tap.yaml"
    path.write_text(
        "format: 1\nsteps:\n- {foot: Left, at: 1, until: 1.3, to: [0.1, 0], lift: 0.04}\n"
        "- {foot: both, at: 2, until: 2.15}\nchannels: {Pelvis_Pitch: [[0, 0], [1, 0.2]]}\n"
    )
    clip = read_clip(path)
    assert clip.steps[0] == Step("left", 1, 1.3, (0.1, 0), None, 0.04) and len(clip.steps) == 3
    assert list(clip.legs) == ["pelvis_pitch"] and not clip.channels and clip.duration == 2.15
    write_clip(path, clip)
    assert read_clip(path) == clip


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("steps: [{foot: middle, at: 0, until: 1}]", "foot"),
        ("steps: [{foot: left, at: 1, until: 1}]", "must be after"),
        ("steps: [{foot: left, at: 0, until: 1, to: [0,1, 0]}]", "to"),
        ("steps: [{foot: left, at: 0, until: 1, turn: .nan}]", "turn"),
        ("steps: []", "at least one channel"),
        ("mask: {pelvis_yaw: 0.5}\nchannels: {pelvis_yaw: [[0, 0]]}", "no background"),
    ],
)
def test_a_mistake_in_the_steps_is_named(tmp_path, text, words):
    (tmp_path / "bad.yaml").write_text(f"format: 1\n{text}\n")
    with pytest.raises(OlafError, match=words):
        read_clip(tmp_path / "bad.yaml")


def test_every_shipped_one_can_be_planned_and_has_been_rehearsed(library):
    assert set(library.routines) == SHIPPED and not library.broken
    vetting = Vetting(load_character(OLAF))
    for name, routine in library.routines.items():
        vetting(name, routine)


def test_it_waits_for_the_skill_and_then_sends_every_frame_once(library):
    run = Run(library)
    playback, run.willing = run.engine.play("kick"), False
    walking = Puppet(velocity=np.array([0.2, 0, 0]))
    assert not run.spend(1.0, walking).walk[0] and playback.progress == 0
    assert run.frames["standing"].all()
    run.willing, frames = True, library.routines["kick"].frames
    assert run.spend(len(frames) * TICK + 0.1, walking).walk[0]
    assert playback.done and not playback.reason
    assert (run.frames[-len(frames) :] == frames).all()


def test_it_gives_up_with_a_reason_if_he_never_stands_ready(library):
    run = Run(library)
    playback, run.willing = run.engine.play("kick"), False
    assert not run.spend(TIMEOUT + 0.1).footwork["asked"][0]
    assert playback.done and "did not stand still" in playback.reason


def test_it_does_not_wait_to_begin_in_the_hands_of_whoever_lifted_him(library):
    engine = Engine(load_character(OLAF), 0, library)
    playback = engine.play("kick")
    command = engine.step(0.0, stride=Stride("stand", lifted=True)).command
    assert playback.reason == "he is lifted" and not command.footwork["asked"][0]


def test_a_misspelt_leg_channel_is_refused(library, tmp_path):
    (tmp_path / "bow.yaml").write_text(
        "format: 1\nchannels: {jaw: [[0, 0]], pelvis_pich: [[0, 0]]}"
    )
    with pytest.raises(OlafError, match="did you mean 'pelvis_pitch'"):
        library.fit(read_clip(tmp_path / "bow.yaml"))


def test_a_recovery_ends_it(library):
    run = Run(library)
    playback = run.engine.play("twirl")
    run.spend(2.0)
    run.willing = False
    assert not run.spend(0.1).footwork["asked"][0]
    assert playback.done and "keep his balance" in playback.reason


@pytest.mark.parametrize("how", ["cancel", "walk", "another"])
def test_the_legs_finish_on_both_feet_before_anything_else(library, how):
    run = Run(library)
    playback = run.engine.play("twirl")
    run.spend(2.0)
    puppet = Puppet(walk=how == "walk")
    if how != "walk":
        run.engine.cancel() if how == "cancel" else run.engine.play("stamp")
    run.spend(2.8, puppet)
    asked = np.array([command.footwork["asked"][0] for command in run.commands])
    last = int(np.argmin(asked)) - 1
    assert playback.reason and 2.5 < last * TICK < 4.4
    assert run.commands[last].footwork["standing"][0]
    assert not any(command.walk[0] for command in run.commands[:last])
    assert run.commands[-1].walk[0] == (how == "walk") and asked[-1] == (how == "another")


def test_an_edit_or_another_tracker_voids_a_rehearsal(tmp_path, library):
    character = load_character(shutil.copytree(OLAF, tmp_path / "mine"))
    kick, tracker = library.routines["kick"], character.folder / "policies" / "clip.onnx"
    path = character.folder / "clips" / "kick.yaml"
    path.write_text(path.read_text().replace("until: 1.7", "until: 1.8"))
    edited = Library(character).routines["kick"]
    with pytest.raises(OlafError, match="olaf rehearse kick"):
        Vetting(character)("kick", edited)
    Vetting(character, rehearsed_only=False)("kick", edited)
    Vetting(character)("kick", kick)
    tracker.write_bytes(tracker.read_bytes() + b"\0")
    with pytest.raises(OlafError, match="olaf rehearse kick"):
        Vetting(character)("kick", kick)
    tracker.unlink()
    with pytest.raises(OlafError, match="olaf train clip"):
        Vetting(character, rehearsed_only=False)("kick", kick)
