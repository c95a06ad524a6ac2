import numpy as np
import pytest

from olaf_animation.authoring.destination import Destination
from olaf_animation.authoring.keyframes import TOLERANCE, reduce_motion
from olaf_animation.authoring.recording import ClipRecorder
from olaf_animation.channels import Channels
from olaf_animation.check import check_clip
from olaf_animation.clip import Clip
from olaf_animation.clip_file import read_clip
from olaf_animation.curves import Key, sample
from olaf_animation.inputs import Puppet
from olaf_animation.library import Library
from olaf_core import TICK
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF

CHARACTER = load_character(OLAF)
CHANNELS = Channels(CHARACTER)
TIMES = np.arange(301) * TICK


def test_a_smooth_motion_needs_few_keys_and_keeps_its_shape():
    values = 0.4 * np.sin(2 * TIMES) + 0.2 * np.sin(5 * TIMES)
    keyframes, limited = reduce_motion({"neck_yaw": values, "jaw": 0 * values}, CHANNELS)
    assert (list(keyframes), limited) == (["neck_yaw"], [])
    assert len(keyframes["neck_yaw"]) < 40
    assert np.abs(sample(keyframes["neck_yaw"], TIMES) - values).max() < TOLERANCE * 1.6 + 1e-3


def test_any_motion_becomes_a_clip_that_he_can_play():
    random = np.random.default_rng(0)
    motion = {name: random.normal(0, 1, 20).repeat(5) for name in CHANNELS.names}
    keyframes, limited = reduce_motion(motion, CHANNELS)
    assert {problem.channel for problem in limited} == set(keyframes) == set(CHANNELS.names)
    assert check_clip(Clip("wild", keyframes), CHANNELS) == []


def test_a_recording_has_the_sticks_and_neither_idling_nor_the_wait_before():
    recording = ClipRecorder(CHARACTER)
    for time in np.delete(TIMES, [110, 111, 130]):  # three messages are lost
        tilt = np.sin(np.pi * (time - 2) / 2) if 2 < time < 4 else 0
        recording.add(100 + time, Puppet(head_roll=0.5 * tilt))
    clip, _ = recording.clip("tilt")
    assert (list(clip.channels), clip.duration) == (["neck_roll"], 2.0)
    assert sample(clip.channels["neck_roll"], np.array(1.0)) == pytest.approx(0.15, abs=0.007)


def test_the_steps_of_a_slow_pad_are_not_keyed():
    recording = ClipRecorder(CHARACTER)
    for time in TIMES:
        reported = np.floor(time * 25 + 0.01) / 25
        recording.add(time, Puppet(gaze=np.array([0.7 * np.sin(2 * reported), 0])))
    assert len(recording.clip("sweep")[0].channels["neck_yaw"]) < 30


@pytest.mark.parametrize("cancelled", [False, True])
def test_a_button_s_clip_is_recorded_with_the_sounds_that_were_heard(cancelled):
    recording, wave = ClipRecorder(CHARACTER), Library(CHARACTER).track("wave").clip
    for tick, time in enumerate(TIMES[:100]):
        presses = 7 + (tick >= 10) + (cancelled and tick >= 14)
        recording.add(time, Puppet(), presses, "" if presses == 9 else "wave")
    clip, _ = recording.clip("again")
    assert clip.channels and set(clip.channels) <= set(wave.channels)
    assert [cue.sound for cue in clip.sounds] == ([] if cancelled else ["hello"])


def test_an_idle_recording_is_no_clip():
    recording = ClipRecorder(CHARACTER)
    for time in TIMES[:200]:
        recording.add(time, Puppet(walk=True))
    with pytest.raises(OlafError, match="no clip to save"):
        recording.clip("idle")


def test_no_clip_is_overwritten_unasked(tmp_path):
    clip, path = Clip("nod", {"jaw": [Key(0, 0), Key(1, 0.2)]}), tmp_path / "nod.yaml"
    destination, other = Destination(CHARACTER, "", path, force=False), tmp_path / "Nod.YML"
    other.write_text("made meanwhile")
    assert destination.write(clip).name == "nod_2.yaml" and other.read_text() == "made meanwhile"
    with pytest.raises(OlafError, match=r"Nod\.YML exists.*--force"):
        Destination(CHARACTER, "", path, force=False)
    before, forced = other.read_bytes(), Destination(CHARACTER, "", path, force=True)
    assert (forced.write(clip), forced.backup.read_bytes()) == (other, before)
    with pytest.raises(OlafError, match=r"installed package.*--out FILE"):
        Destination(CHARACTER, "peek", None, force=True)
    assert read_clip(other).duration == 1
    with pytest.raises(OlafError, match="a clip's name is"):
        Destination(CHARACTER, "../character", None, force=True)
