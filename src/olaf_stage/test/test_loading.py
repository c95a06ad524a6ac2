import random
import re
import shutil

import pytest

from olaf_animation.library import Library
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_stage.director import LEAD, Show
from olaf_stage.dry_run import dry_run
from olaf_stage.loading import list_shows, load_show
from olaf_stage.script import Script

LOOK = "look: [1, 0, 1]"


def starts(show):
    return pytest.approx([span.start for span in show.timeline], abs=0.011)


def test_the_shipped_shows_have_no_warnings(character):
    shows = list_shows(character)
    assert {"entrance", "snowflake"} <= shows.keys()
    assert not any(load_show(character, path).warnings for path in shows.values())


def test_he_can_speak_over_music_and_the_show_lasts_until_it_ends(load):
    show = load("at: 0, music: song.wav, clip: dance", "at: 2, sound: line.wav")
    assert (show.start, show.length) == pytest.approx((-LEAD, 7)) and not show.warnings
    with pytest.raises(OlafError, match=r"if song\.wav is not his voice, name it as music"):
        load("at: 0, sound: song.wav", "at: 2, sound: line.wav")


def test_an_interrupted_clip_counts_until_it_is_cut(load):
    cues = "at: 0, clip: dance", "at: 1, clip: yes"
    assert load(*cues, top="length: 4").timeline[0].end == 1
    with pytest.raises(OlafError, match="length: 4 s, but cues go on to 5"):
        load(cues[0], top="length: 4")


def test_beats_count_from_the_first_beat_of_the_music_above(load):
    show = load(
        f"at: 1 beat, {LOOK}",
        "at: 2 s, music: song.wav, tempo: 120, first_beat: 0.1, loop: true, until: 20 beats",
        f"at: 4 Beats, {LOOK}, duration: 1.5 beats",
        f"after: 2 beats, {LOOK}",
        top="tempo: 60",
    )
    assert starts(show) == [1, 2, 4.1, 5.85]
    assert show.length == pytest.approx(2.1 + 10 + 1)


def test_a_cue_follows_all_that_ran_together_before_it_but_not_music(load):
    show = load(
        "music: song.wav",
        f"{LOOK}, duration: 1",
        "during: 0.5, effect: line.wav",
        "sound: line.wav",
        "sound: line.wav",
        "after: 1, walk: {turn: 0.2}, duration: 2",
        "clip: yes",
    )
    talked = 1.5 + 2 * (LEAD + 1)
    assert [0, 0, 0.5, 1.5 + LEAD, talked - 1, talked + 1, talked + 4] == starts(show)
    assert not show.warnings


def test_times_count_afresh_from_each_go(load):
    show = load(f"at: 3, {LOOK}", f"after: GO, {LOOK}", "at: 0, sound: line.wav", f"at: 2, {LOOK}")
    assert starts(show) == [3, 4 + LEAD, 4 + LEAD, 6 + LEAD]


def test_a_mark_is_timed_from_where_the_walks_before_have_left_him(load):
    far = load("mark: [2, 0]").length
    show = load("walk: {forward: 0.25}, duration: 8", "mark: [2, 0]")
    assert far > 6 and show.timeline[1].end - 8 < 1.5


@pytest.mark.parametrize(
    ("cues", "warning"),
    [
        (["clip: bow, mark: [2, 0]"], "'bow' loses its torso's motion in the 3.6 s that he walks"),
        (["mark: [3, 0]", "at: 2, mark: [0, 1]"], "not likely to have arrived"),
        (["mark: [0, 0]", "sound: song.wav", "at: 3, sound: line.wav"], "still speaking"),
    ],
)
def test_what_may_go_wrong_is_a_warning(load, cues, warning):
    (found,) = load(*cues).warnings
    assert warning in found


@pytest.mark.parametrize(
    ("cues", "message"),
    [
        (["at: 4 beats, clip: yes"], "cue 1 (clip yes): a time in beats needs a tempo"),
        (["at: -1 beats, clip: yes"], "expected a number of beats"),
        (["at: 1, after: 1, clip: yes"], "both at and after"),
        (["at: go, clip: yes"], "cues.0.at"),
        (["mark: [1, 0], walk: {turn: 1}, until: 1"], "both walk and mark"),
        (["mark: [1, 0], duration: 1"], "duration goes with walk"),
        (["clip: yes, heading: 0"], "heading goes with mark or path"),
        (["mark: [1, 0], heading: 90"], "cues.0.heading"),
        (["mark: [500, 0]"], "the most is 100 m"),
        (["gait: sneeky"], "did you mean 'sneaky'"),
        (["music: jgi"], "or name a file beside the show"),
        (["music: jig, volume: 70"], "cues.0.volume"),
        (["music: jig", "at: 0, music: song.wav"], "two pieces of music start at 0 s"),
        (["at: 1, clip: yes", "at: 1, clip: bow"], "two clips start at 1 s"),
        (["at: 5, music: jig, loop: true, until: 2"], "must be after 5 s"),
        (["at: 0, effect: song.wav"] * 17, "over 16 sounds"),
        ([f"after: 3000, {LOOK}"] * 2, "past the limit of 3600 s"),
    ],
)
def test_a_mistake_is_named(load, cues, message):
    with pytest.raises(OlafError, match=re.escape(message)):
        load(*cues)


def test_a_clip_that_needs_the_legs_or_only_the_torso_is_reported_in_a_walk(tmp_path):
    bare = shutil.ignore_patterns("clips", "clip.onnx")
    folder = shutil.copytree(OLAF, tmp_path / "olaf", ignore=bare)
    (folder / "clips").mkdir()
    shutil.copy(OLAF / "clips/stamp.yaml", folder / "clips")
    (folder / "clips/lean.yaml").write_text("format: 1\nchannels: {torso_roll: [[0, 0], [2, 0.1]]}")
    (path := tmp_path / "show.yaml").write_text(
        "format: 1\ncues: [{mark: [3, 0], clip: lean}, {at: 4, clip: stamp}]"
    )
    idle, stopping, untracked = load_show(load_character(folder), path).warnings
    assert "'lean' moves only his torso, so it does nothing in the 2.0 s that he walks" in idle
    assert "would stop his walk" in stopping and "needs a tracker" in untracked


def test_a_script_is_written_as_it_is_read(load):
    script = load("at: 2 beats, music: jig", "after: go, music: off", top="tempo: 90").script
    assert Script.model_validate(script.model_dump(mode="json")) == script


def test_any_order_of_cues_is_refused_or_runs_each_to_an_end(load, character):

    pick, library = random.Random(0).choice, Library(character)
    sound = load("sound: line.wav").lines[0]
    whens = [{}, {}, {"after": "go"}, {"after": 1}, {"during": 0.5}, {"at": 3}, {"at": "9 beats"}]
    whats = [
        *({"clip": "yes"}, {"sound": "a"}, {"effect": "a"}, {"music": "off"}, {"mark": [1, 1]}),
        *({"music": "a", "loop": True}, {"music": "a", "loop": True, "until": 6}),
        *({"walk": {"turn": 0.2}, "duration": 1}, {"look": [1, 0, 1], "until": "12 beats"}),
    ]
    ran = 0
    for _ in range(150):
        script = Script(format=1, tempo=120, cues=[pick(whens) | pick(whats) for _ in range(6)])
        lines = {index: sound for index, cue in enumerate(script.cues) if cue.sound}
        try:
            show = dry_run(Show(script, lines, {"a": sound}), library, character.commands.velocity)
        except OlafError:
            continue
        ran += 1
        assert len(show.timeline) == 6
        assert all(0 <= start <= end <= show.length < 100 for _, start, end in show.timeline)
    assert ran > 40
