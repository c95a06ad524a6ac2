from concurrent.futures import Future

import numpy as np
import pytest

from olaf_core.errors import OlafError
from olaf_voice.envelope import HOP
from olaf_voice.shelf import Shelf
from olaf_voice.sound import RATE, made
from olaf_voice.tracks import MOST_LOADED, MOST_TRACKS, Track
from olaf_voice.voice import LEAD, STEP, Voice

RAMP = np.arange(RATE, dtype=np.int16)  # a second in which each sample is its own index


def level(value, seconds):
    return made(np.full, round(seconds * RATE), value, np.int16)


def listen(voice, first, last):
    """The samples of those ticks, and the mouth's announcements."""
    ticks = [(voice.advance(t * STEP), voice.heard(t * STEP)) for t in range(first, last)]
    return np.concatenate([heard for _, heard in ticks]), [mouth for mouth, _ in ticks if mouth]


def test_music_starts_on_its_sample_and_moves_no_jaw():
    voice = Voice()
    track = voice.tracks.play(Track(made(RAMP.copy), 5 * STEP, music=True, volume=1))
    heard, mouths = listen(voice, 0, 60)
    np.testing.assert_array_equal(heard, np.pad(RAMP, 5 * HOP))
    assert not mouths and (track.ended, track.reason) == (True, "")


def test_a_loop_has_no_gap_and_a_late_one_joins_in_on_the_beat():
    voice, sound = Voice(), RAMP[:1001]
    voice.tracks.play(Track(making := Future(), 0, loop=True, volume=1))
    assert not listen(voice, 0, 3)[0].any()
    making.set_result(sound)
    np.testing.assert_array_equal(listen(voice, 3, 20)[0], np.resize(sound, 20 * HOP)[3 * HOP :])


def test_tracks_are_ducked_by_12_db_before_he_speaks_and_come_back_smoothly():
    voice = Voice()
    for music in (True, False):
        voice.tracks.play(Track(level(4000, 9), 0, music, volume=1))
    voice.say(level(100, 1))
    heard, mouths = listen(voice, 0, 100)
    start = LEAD // STEP * HOP
    assert heard[0] == heard[-1] == 8000 and len(mouths) == 1
    assert set(heard[start : start + RATE]) == {2000 + 100}
    assert np.abs(np.diff(heard)).max() <= 100  # which is the line's own start


def test_new_music_fades_the_old_out_and_leaves_effects_alone():
    voice = Voice()
    old = voice.tracks.play(Track(level(1000, 9), 0, music=True, volume=1))
    voice.tracks.play(Track(level(10, 9), 0, volume=1))
    listen(voice, 0, 5)
    voice.tracks.play(Track(level(200, 9), 20 * STEP, music=True, volume=0.5))
    heard, _ = listen(voice, 5, 60)
    assert heard[[14 * HOP, 15 * HOP, 25 * HOP, -1]].tolist() == [1010, 1110, 710, 110]
    assert (old.ended, old.reason) == (True, "replaced by other music")


def test_a_loud_mix_is_clipped_and_does_not_wrap_round():
    voice = Voice()
    for _ in range(2):
        voice.tracks.play(Track(level(30_000, 1), 0, volume=1))
    assert set(listen(voice, 0, 2)[0]) == {32_767}


def test_limits_are_kept_and_a_fault_silences_all():
    voice = Voice()
    for volume in (-0.1, 1.1, np.nan):
        with pytest.raises(OlafError, match="volume must be"):
            voice.tracks.play(Track(level(1, 1), 0, volume=volume))
    tracks = [voice.tracks.play(Track(level(99, 1), 0)) for _ in range(MOST_TRACKS)]
    with pytest.raises(OlafError, match="16 sounds are playing"):
        voice.tracks.play(Track(level(1, 1), 0))
    voice.silence("fault")
    assert {track.reason for track in tracks} == {"fault"} and not listen(voice, 0, 2)[0].any()


def test_the_shelf_forgets_what_was_loaded_longest_ago():
    shelf, third = Shelf(), np.broadcast_to(np.int16(0), round(MOST_LOADED * RATE / 3))
    for name in "abcad":
        shelf.keep(name, third)
    assert list(shelf) == ["c", "a", "d"]
