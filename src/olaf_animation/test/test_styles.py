from dataclasses import replace

import numpy as np
import pytest

from olaf_animation.check import check_clip
from olaf_animation.clip import Clip
from olaf_animation.curves import Key, sample
from olaf_animation.library import Library
from olaf_animation.styles.clips import moves_of, style_clip
from olaf_animation.styles.fitting import fit_clips, fit_gaits
from olaf_animation.styles.gaits import style_gait
from olaf_animation.styles.settings import StyleSettings, read_style
from olaf_animation.whole_body import plan_clip
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_motion.feasibility import check
from olaf_motion.style import load_style

CHARACTER = load_character(OLAF)
LIBRARY = Library(CHARACTER)
SHIPPED = ("happy", "sad", "shy")
KNOWN = StyleSettings(
    tempo=0.8,
    exaggeration=0.7,
    anticipation=0.5,
    follow_through=0.3,
    posture={"neck_pitch": 0.15, "left_arm_swing": -0.2},
)


def styled(clip, style):
    clip = LIBRARY.track(clip).clip if isinstance(clip, str) else clip
    return style_clip(clip, style, CHARACTER, LIBRARY)[0]


def assert_known(found, within):
    for key in ("tempo", "exaggeration", "anticipation", "follow_through"):
        assert getattr(found, key) == pytest.approx(getattr(KNOWN, key), abs=within), key
    for name in found.posture.keys() | KNOWN.posture.keys():
        assert found.posture.get(name, 0) == pytest.approx(KNOWN.posture.get(name, 0), abs=0.04)


@pytest.mark.parametrize("name", SHIPPED)
def test_strength_zero_changes_nothing_and_next_to_zero_next_to_nothing(name):
    style, wave, gait = (
        read_style(CHARACTER, name),
        LIBRARY.track("wave").clip,
        load_style(CHARACTER),
    )
    assert styled(wave, style.at_strength(0)) == wave
    assert style_gait(gait, style.at_strength(0), CHARACTER, LIBRARY) == (gait, [])
    channels, faint = LIBRARY.channels, styled(wave, style.at_strength(1e-4))
    change = moves_of(faint, channels, wave.times) - moves_of(wave, channels, wave.times)
    assert (np.abs(change) < 0.02 * (channels.upper - channels.lower)).all()


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_style_stays_within_his_limits_and_moves_the_sounds(name):
    style = read_style(CHARACTER, name).at_strength(2)
    for clip in ("cheer", "surprised"):
        plain, made = LIBRARY.track(clip).clip, styled(clip, style)
        assert not check_clip(made, LIBRARY.channels)
        assert made.sounds[0].time == pytest.approx(plain.sounds[0].time / style.tempo)


def test_a_whole_body_clip_keeps_his_footing():
    made = styled("deep_bow", StyleSettings(tempo=1.5, exaggeration=1.6))
    assert made.whole_body and not plan_clip(made, CHARACTER).problems


def test_anticipation_winds_up_and_follow_through_overshoots():
    move = Clip("move", {"neck_yaw": [Key(0, 0), Key(1, 0), Key(1.3, 0.4), Key(3, 0.4)]})
    wound, swung = (
        sample(styled(move, StyleSettings(**{key: 0.5})).channels["neck_yaw"], move.times)
        for key in ("anticipation", "follow_through")
    )
    assert wound.min() < -0.05 and wound.max() < 0.41
    assert swung.max() > 0.45 and swung.min() > -0.01
    assert [wound[100], swung[100]] == pytest.approx([0.4, 0.4], abs=0.02)


@pytest.mark.parametrize("name", ["wave"])
def test_known_settings_are_recovered_from_a_pair_of_clips(name):
    found, share = fit_clips(LIBRARY.track(name).clip, styled(name, KNOWN), CHARACTER, LIBRARY)
    print(found, share)
    assert_known(found, 0.06)
    assert share > 0.99


def test_they_are_recovered_from_a_take_that_starts_late_and_keeps_uneven_time():
    take = styled("wave", KNOWN)
    uneven = {
        name: [key._replace(time=0.6 + key.time + 0.1 * np.sin(1.6 * key.time)) for key in keys]
        for name, keys in take.channels.items()
    }
    take = replace(take, channels=uneven)
    found, share = fit_clips(LIBRARY.track("wave").clip, take, CHARACTER, LIBRARY)
    print(found, share)
    assert_known(found, 0.12)


def test_two_different_actions_are_refused():
    with pytest.raises(OlafError, match="not one action"):
        fit_clips(LIBRARY.track("wave").clip, LIBRARY.track("no").clip, CHARACTER, LIBRARY)


def test_known_settings_are_recovered_from_a_pair_of_gaits():
    plain = load_style(CHARACTER)
    made, notes = style_gait(plain, KNOWN, CHARACTER, LIBRARY)
    assert not notes
    assert_known(fit_gaits(plain, made, CHARACTER, LIBRARY)[0], 0.02)


def test_a_gait_takes_only_as_much_of_a_style_as_his_legs_can():
    made, (note,) = style_gait(load_style(CHARACTER), StyleSettings(tempo=0.55), CHARACTER, LIBRARY)
    assert "of the style" in note and not check(CHARACTER, made).walking.problems


def test_a_misspelt_posture_is_refused():
    with pytest.raises(OlafError, match="did you mean 'neck_pitch'"):
        styled("wave", StyleSettings(posture={"nek_pitch": 0.1}))
