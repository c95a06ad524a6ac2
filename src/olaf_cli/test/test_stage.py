"""`olaf clips` and `olaf perform`, as far as they need no robot."""

import json
import os
import select
from itertools import islice

import numpy as np
import pytest

from olaf_cli import go_key
from olaf_cli.film import WARM_UP, rehearse_show
from olaf_cli.main import main
from olaf_core import TICK
from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_sim.kinematic_loop import KinematicLoop
from olaf_sim.puppeteered import Rehearsal
from olaf_stage.director import LEAD
from olaf_stage.loading import load_show


@pytest.fixture
def show(tmp_path):
    def write(*cues):
        path = tmp_path / "show.yaml"
        path.write_text("format: 1\ncues:\n" + "".join(f"  - {{{cue}}}\n" for cue in cues))
        return path

    return write


def test_the_shipped_clips_and_show_are_valid(capsys):
    assert main(["clips", "--json"]) == 0
    assert {"wave", "bow"} < {clip["name"] for clip in json.loads(capsys.readouterr().out)["clips"]}
    assert main(["perform", "snowflake", "--check"]) == 0


def test_a_clip_s_problems_come_with_channel_and_time(tmp_path, capsys):
    far, torn = tmp_path / "far.yaml", tmp_path / "torn.yaml"
    far.write_text(
        "format: 1\nsounds: [{at: 0.5, sound: roar}]\n"
        "channels: {jaw: [[0, 0], [1.5, 2]], eyelid: [[1, 0], [1.02, 1]]}"
    )
    torn.write_text("channels: [")
    assert main(["clips", str(torn), str(far), "wave", "--json"]) == 1
    clips = json.loads(capsys.readouterr().out)["clips"]
    assert [clip["valid"] for clip in clips] == [False, False, True]
    found = [(problem["channel"], problem["time"]) for problem in clips[1]["problems"]]
    assert found == [("jaw", 1.5), ("eyelid", 1.0), ("sounds", 0.5)]


@pytest.mark.parametrize(
    ("cue", "message"),
    [
        ("at: 9, clip: wav", "the cue at 9 s: unknown clip 'wav' (did you mean 'wave'?)"),
        ("at: 9, sound: takes/one.wav", "one.wav: no such file"),
        ("at: 0.5, sound: gasp", "he is still speaking; the next line can start at"),
        ("at: 9, walk: {forward: 2}, until: 10", "forward 2 is beyond his range"),
        ("at: 9, walk: {forward: 0.2}", "needs a speed, and until"),
        ("at: 9, walk: {forward: 0.2}, until: 3", "must be after 9 s"),
        ("at: 1, walk: {turn: 0.2}, until: 3", "starts before the one at 0 s has ended"),
        ("at: 1,5, clip: wave", "write decimals with a point"),
        ("at: .nan, clip: wave", "cues.1.at"),
        ("at: 9", "needs one of clip, sound, say, look, walk"),
    ],
)
def test_a_mistake_anywhere_in_a_show_is_named_before_it_starts(show, capsys, cue, message):
    path = show("at: 0, sound: hello, walk: {forward: 0.1}, until: 2", cue)
    assert main(["perform", str(path), "--wait", "0.01"]) == 2
    assert message in capsys.readouterr().err


def test_a_film_has_the_music_from_its_first_sample_and_a_jaw_that_ignores_it(show):
    olaf = load_character(OLAF)
    loaded = load_show(olaf, show("music: jig, volume: 1, until: 2", "at: 1, sound: gasp"))
    take = rehearse_show(Rehearsal(KinematicLoop(olaf), [0]), loaded)
    assert take.length == pytest.approx(3, abs=1.5 * TICK) and not take.problems
    moments = list(islice(take.moments, 150))
    heard = np.concatenate([moment.sound for moment in moments])
    np.testing.assert_array_equal(heard[:19_200], loaded.tracks["jig"][:19_200])
    line, under = loaded.lines[1], slice(24_000, 24_000 + len(loaded.lines[1]))
    np.testing.assert_allclose(heard[under], line + loaded.tracks["jig"][under] / 4, atol=1)
    assert not heard[-9600:].any()
    jaw = np.array([moment.angles[olaf.joints.names.index("jaw")] for moment in moments])
    assert np.ptp(jaw[:40]) < 0.05 and jaw[50:75].max() > 0.3


def test_enter_is_go_but_only_after_the_prompt(monkeypatch, capsys):
    keyboard, terminal = os.openpty()
    monkeypatch.setattr(go_key, "_STDIN", terminal)

    def press_enter():
        os.write(keyboard, b"\n")
        select.select([terminal], [], [])

    key = go_key.GoKey()
    press_enter()
    assert not (key("") or key("The bow") or key("The bow"))
    assert capsys.readouterr().err.count("The bow") == 1
    press_enter()
    assert key("The bow") and not key("The encore")
    os.close(keyboard)
    os.close(terminal)


def test_a_whole_body_clip_is_on_its_beat_and_the_next_cue_waits_for_its_real_end(show):
    olaf = load_character(OLAF)
    loaded = load_show(olaf, show("at: 0.2, clip: stamp", "effect: chime, duration: 0.1"))
    rehearsal = Rehearsal(KinematicLoop(olaf), [0])
    (performer,), step, seen = rehearsal.performers, rehearsal.step, []

    def watch():
        step()
        seen.append((performer.engine.playing, performer.heard.any()))

    rehearsal.step = watch
    assert not rehearse_show(rehearsal, loaded).problems
    zero = WARM_UP - loaded.start
    playing = [(tick * TICK - zero, clip) for tick, (clip, _) in enumerate(seen) if clip]
    heard = [sound for _, sound in seen[round((playing[-1][0] + zero) / TICK) :]]
    assert playing[0][1].start - zero == pytest.approx(0.2, abs=1.5 * TICK)
    assert playing[-1][0] == pytest.approx(loaded.timeline[0].end, abs=3.5 * TICK)
    assert heard.index(True) * TICK == pytest.approx(LEAD, abs=2.5 * TICK)
