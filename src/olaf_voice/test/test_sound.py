import io
import subprocess

import imageio_ffmpeg
import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_voice.envelope import envelope
from olaf_voice.library import character_sound, find_sound, list_sounds
from olaf_voice.sound import FULL_SCALE, RATE, duration, from_samples, load_sound


def tone(rate, seconds=0.5):
    return 0.5 * np.sin(2 * np.pi * 440 * np.arange(int(rate * seconds)) / rate)


def assert_is_the_tone(sound, seconds=0.5, within=0.002):
    assert duration(sound) == pytest.approx(seconds, abs=within)
    middle = sound[RATE // 10 : RATE * 4 // 10] / FULL_SCALE
    assert np.abs(np.fft.rfft(middle, RATE)).argmax() == 440
    assert middle.std() == pytest.approx(0.5 / np.sqrt(2), rel=0.15)


@pytest.mark.parametrize(
    ("kind", "subtype", "rate", "gains"),
    [
        ("WAV", "PCM_U8", 8_000, [1]),
        ("WAV", "PCM_16", 44_101, [1, 1]),
        ("WAV", "FLOAT", 48_000, [1, -1]),
        ("WAVEX", "PCM_24", 192_000, [0, 0, 1, 0, 0, 0]),
        ("FLAC", "PCM_24", 96_000, [0, 1]),
        ("OGG", "VORBIS", 22_050, [1, 1, 1]),
        ("OGG", "OPUS", 48_000, [1]),
        ("MP3", "MPEG_LAYER_III", 44_100, [1, 1]),
    ],
)
def test_any_format_rate_and_channels_give_the_same_sound(tmp_path, kind, subtype, rate, gains):
    file = tmp_path / "misnamed ü.WAV"
    soundfile.write(file, np.outer(tone(rate), gains), rate, subtype, format=kind)
    assert_is_the_tone(load_sound(file))


@pytest.mark.parametrize(
    "options", ["-f wav", "-f flac", "-f ogg", "-f mp3", "-f mp3 -q:a 2 -id3v2_version 0"]
)
def test_a_stream_whose_header_has_no_length_is_read_to_its_end(tmp_path, options):
    file = tmp_path / "piped"
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-f", "s16le", "-ar", "44100", "-i", "-"]
    samples = (tone(44_100, 3.0) * FULL_SCALE).astype("<i2").tobytes()
    run = subprocess.run([*command, *options.split(), "-"], input=samples, capture_output=True)
    file.write_bytes(run.stdout)
    assert_is_the_tone(load_sound(file), 3.0, within=0.06)  # MP3 pads both ends


def test_floats_beyond_full_scale_are_turned_down_and_not_clipped(tmp_path):
    soundfile.write(tmp_path / "loud.wav", 1e30 * tone(RATE), RATE, "FLOAT")
    assert load_sound(tmp_path / "loud.wav") / FULL_SCALE == pytest.approx(2 * tone(RATE), abs=1e-3)


@pytest.mark.parametrize(
    ("write", "reason"),
    [
        (lambda file: None, "no such file"),
        (lambda file: file.mkdir(), "not a file"),
        (lambda file: file.touch(), "empty"),
        (lambda file: file.write_text("Dear diary" * 99), "not a WAV, FLAC, OGG or MP3"),
        (lambda file: soundfile.write(file, [], RATE), "no samples"),
        (lambda file: soundfile.write(file, [0, np.nan], RATE, "FLOAT"), "not numbers"),
        (lambda file: soundfile.write(file, [0.0], 5), "from 1000 to 768000 Hz, found 5"),
        (lambda file: soundfile.write(file, np.zeros(120_001), 1000), "limit of 120 s"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, write, reason):
    write(tmp_path / "bad.wav")
    with pytest.raises(OlafError, match=f"bad.wav: .*{reason}"):
        load_sound(tmp_path / "bad.wav")


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.sampled_from(["WAV", "FLAC", "OGG", "MP3"]),
    st.dictionaries(st.integers(0, 99), st.integers(0, 255), max_size=3),
    st.integers(100, 6000),
)
def test_a_damaged_file_gives_a_sound_or_a_clear_error(tmp_path_factory, kind, damage, length):
    stream = io.BytesIO()
    soundfile.write(stream, tone(RATE), RATE, format=kind)
    data = bytearray(stream.getvalue()[:length])
    for place, value in damage.items():
        data[place] = value
    file = tmp_path_factory.getbasetemp() / "damaged"
    file.write_bytes(data)
    try:
        assert 0 <= envelope(load_sound(file)).max() <= 1
    except OlafError as error:
        assert str(file) in str(error)


def test_samples_are_resampled_and_need_a_rate():
    samples = (tone(16_000) * FULL_SCALE).astype(np.int16)
    assert_is_the_tone(from_samples(samples, 16_000))
    with pytest.raises(OlafError, match="found 0"):
        from_samples(samples, 0)


def test_what_is_too_high_for_the_rate_is_removed_and_not_folded_down():
    whistle = (9999 * np.sin(2 * np.pi * 20_000 * np.arange(48_000) / 48_000)).astype(np.int16)
    assert from_samples(whistle, 48_000)[1000:-1000].std() < 10


def test_sounds_are_found_as_people_name_them(tmp_path):
    assert list_sounds(tmp_path) == []
    (tmp_path / "sounds").mkdir()
    for name in ("Hello.WAV", "._Hello.WAV", "notes.txt", "yes.ogg", "yes.mp3"):
        (tmp_path / "sounds" / name).touch()
    assert list_sounds(tmp_path) == ["Hello", "yes"]
    assert find_sound(tmp_path, "hello").name == "Hello.WAV"
    assert find_sound(tmp_path, "yes.ogg").name == "yes.ogg"
    with pytest.raises(OlafError, match=r"could be yes\.mp3 or yes\.ogg"):
        find_sound(tmp_path, "yes")
    with pytest.raises(OlafError, match="valid: Hello, yes"):
        find_sound(tmp_path, "../sounds/yes.ogg")


@pytest.mark.parametrize(
    "name", ["giggle", "gasp", "sigh", "hum", "uh_huh", "uh_uh", "hello", "tada"]
)
def test_olaf_s_sounds_are_short_and_open_his_mouth(name):
    sound = character_sound(OLAF, name)
    assert 0.3 < duration(sound) < 2
    assert 0.5 < np.abs(sound).max() / FULL_SCALE < 0.9
    assert envelope(sound).max() == 1
