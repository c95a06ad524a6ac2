import shutil

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from olaf_animation.channels import Channels
from olaf_animation.check import check_clip
from olaf_animation.clip import Clip, Cue
from olaf_animation.clip_file import read_clip, write_clip
from olaf_animation.curves import EASINGS, Key, sample
from olaf_animation.library import Library
from olaf_core.character import Character, load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF

CHARACTER = load_character(OLAF)
CHANNELS = Channels(CHARACTER)
TEXT = """\
format: 1
description: Café
mask: {jaw: 0.5}
sounds:
  - {at: 0.25, sound: hum}
channels:
  jaw: [[0, 0], [0.5, 0.25, in_out], [1, 0]]
"""
QUICK = settings(
    max_examples=40,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
KEYS = st.lists(
    st.tuples(st.integers(0, 3000), st.integers(-999, 999), st.sampled_from(EASINGS)),
    min_size=1,
    max_size=12,
    unique_by=lambda key: key[0],
).map(lambda keys: tuple(Key(t / 1000, value / 1000, ease) for t, value, ease in sorted(keys)))


@pytest.fixture
def library(tmp_path):
    (tmp_path / "clips").mkdir()
    (tmp_path / "clips/chew.yaml").write_text(TEXT, encoding="utf-8")
    return Library(Character(tmp_path, CHARACTER.file, CHARACTER.spec()))


@pytest.mark.parametrize(
    ("ease", "formula"),
    [
        ("linear", lambda u: u),
        ("in", lambda u: u**2),
        ("out", lambda u: 1 - (1 - u) ** 2),
        ("in_out", lambda u: 3 * u**2 - 2 * u**3),
    ],
)
def test_an_easing_shapes_the_way_to_its_key(ease, formula):
    times = np.linspace(0, 4, 41)
    expected = 1 + 2 * formula(np.clip((times - 1) / 2, 0, 1))
    assert sample([Key(1, 1), Key(3, 3, ease)], times) == pytest.approx(expected)


def test_a_spline_flows_through_a_key_where_in_out_stops():
    def speed(ease):
        keys = [Key(time, time, ease) for time in range(3)]
        return np.diff(sample(keys, np.array([0.999, 1.001])))[0] / 0.002

    assert (speed("spline"), speed("in_out")) == pytest.approx((1, 0), abs=0.01)


@QUICK
@given(KEYS)
def test_a_curve_meets_its_keys_and_never_passes_them(keys):
    values = [key.value for key in keys]
    assert sample(keys, np.array([key.time for key in keys])) == pytest.approx(values)
    curve = sample(keys, np.linspace(0, 3, 1000))
    assert min(values) - 1e-9 <= curve.min() <= curve.max() <= max(values) + 1e-9


@QUICK
@given(KEYS, st.sampled_from(["", "no", "1e3", "a: [b] #c", 'é "☃" \\']))
def test_a_written_clip_reads_back_the_same(tmp_path, keys, text):
    clip = Clip("a", {text or "jaw": keys}, {text or "jaw": 0}, (Cue(0.5, text or "hum"),), text)
    write_clip(tmp_path / "a.yaml", clip)
    assert read_clip(tmp_path / "a.yaml") == clip


def test_a_clip_that_could_not_be_read_is_not_written(tmp_path):
    with pytest.raises(OlafError, match=r"channels\.jaw"):
        write_clip(tmp_path / "a.yaml", Clip("a", {"jaw": [Key(0, np.nan)]}))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_people_save_them_read_the_same(library, encoding):
    text = TEXT.replace("0.25,", "25e-2,").replace("in_out", "In-Out").replace("{jaw", "{JAW")
    path = library.folder.parent / "Chew.YML"
    path.write_bytes(text.replace("mask", "Mask").replace("\n", "\r\n").encode(encoding))
    assert read_clip(path) == library.track("chew").clip


def test_an_optional_key_may_be_left_empty(tmp_path):
    path = tmp_path / "a.yaml"
    path.write_text("format: 1\ndescription:\nmask:\nsounds:\nchannels: {jaw: [[0, 0]]}")
    assert read_clip(path) == Clip("a", {"jaw": (Key(0, 0),)})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("in_out", "bounce", "unknown easing 'bounce'; valid: spline, linear, in, out, in_out"),
        ("[1, 0]", "[1, 0,1]", "decimal points and not commas"),
        ("[1, 0]", "[0.5, 0]", "channels.jaw: times must rise, but 0.5 s follows 0.5 s"),
        ("[1, 0]", "[601, 0]", "less than or equal to 600"),
        ("[1, 0]", "[1, .nan]", "channels.jaw.2"),
        ("[1, 0]", "[1, true]", "expected a number, found true"),
        ("{jaw: 0.5}", "{jaws: 0.5}", "mask: unknown channel 'jaws' (did you mean 'jaw'?)"),
        ("{jaw: 0.5}", "{jaw: 50}", "mask.jaw"),
        ("jaw", "left_knee", "unknown channel 'left_knee'"),
        ("0.25, in_out", "0.7", "jaw at 0.5 s: 0.7 rad is beyond the range"),
        ("format: 1", "format: 2", "format 2 is not supported"),
        ("Café", "!!timestamp soon", "not readable"),
    ],
)
def test_a_broken_file_is_reported_once_and_the_rest_still_play(library, old, new, message):
    (library.folder / "bad.yaml").write_text(TEXT.replace(old, new), encoding="utf-8")
    assert message in library.refresh()["bad"]
    assert (library.refresh(), library.names) == ({}, ["chew", "no", "yes"])
    with pytest.raises(OlafError, match=r"bad\.yaml"):
        library.track("bad")


@QUICK
@given(st.integers(0, len(TEXT)), st.integers(0, 6), st.text("[]{},:-.*&e0 9\n", max_size=4))
def test_any_damage_is_read_or_explained(tmp_path, at, length, junk):
    path = tmp_path / "a.yaml"
    path.write_text(TEXT[:at] + junk + TEXT[at + length :], encoding="utf-8")
    try:
        clip = read_clip(path)
    except OlafError as error:
        assert str(error).startswith(str(path))
    else:
        assert all(np.isfinite(sample(keys, clip.times)).all() for keys in clip.channels.values())


def test_range_and_speed_are_reported_with_channel_and_time():
    lid = [Key(0, 0), Key(1, 0), Key(1.1, 1, "linear")]
    clip = Clip("a", {"eyelid": lid, "torso_height": [Key(0, 0), Key(2, 0.01)]})
    assert list(map(str, check_clip(clip, CHANNELS))) == [
        "eyelid at 1 s: 10 rad/s is beyond the speed limit of 7 rad/s",
        "torso_height at 2 s: 0.01 m is beyond the range [-0.03, 0]",
    ]


def test_the_library_follows_its_folder(library):
    chew = library.folder / "chew.yaml"
    chew.write_text(TEXT.replace("[1, 0]", "[2.0, 0]"), encoding="utf-8")
    shutil.copy(chew, library.folder / "Munch.yml")
    (library.folder / "._chew.yaml").write_bytes(b"\0\5")
    assert library.refresh() == {}
    assert (library.names, library.track("CHEW").duration) == (["chew", "munch", "no", "yes"], 2)
    chew.rename(library.folder / "munch.yaml")
    assert "has the same name" in library.refresh()["munch"]
    with pytest.raises(OlafError, match="unknown clip 'chew'"):
        library.track("chew")


def test_the_shipped_clips_are_sound_and_end_at_home():
    library = Library(CHARACTER)
    assert library.broken == {}
    assert len(library.names) >= 10
    assert {"wave", "yes", "no", "laugh", "bow", "sad", "surprised"} <= set(library.names)
    sounds = {path.stem for path in (OLAF / "sounds").iterdir()}
    for track in map(library.track, library.names):
        assert track.at(track.duration) == pytest.approx(CHANNELS.home, abs=1e-3), track.clip.name
        assert {cue.sound for cue in track.clip.sounds} <= sounds


def test_a_spline_between_inner_keys_is_scipy_s_pchip():
    from scipy.interpolate import PchipInterpolator

    random = np.random.default_rng(0)
    knots, values = random.uniform(0.1, 1, 30).cumsum(), random.integers(-3, 4, 30).cumsum() / 7
    times = np.linspace(knots[1], knots[-2], 500)
    curve = sample([Key(*pair) for pair in zip(knots, values, strict=True)], times)
    assert curve == pytest.approx(PchipInterpolator(knots, values)(times), abs=1e-12)
