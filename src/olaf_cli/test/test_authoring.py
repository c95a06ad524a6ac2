"""The commands that need no running robot: preview, inbetween, style and direct."""

import shutil

import numpy as np
import pytest
from PIL import Image

from olaf_animation.clip_file import read_clip
from olaf_animation.whole_body import plan_clip
from olaf_cli.film import rehearse_show
from olaf_cli.main import main
from olaf_console.contact_sheet import HEIGHT, WIDTH, is_sheet
from olaf_core import rotations
from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_sim.kinematic_loop import kinematic_rehearsal
from olaf_stage.loading import load_show

POSES = "format: 1\nposes: [{at: 0.3, feet: [0.1, 0, 0.4], neck_yaw: 0.3}, {at: 1}]"


@pytest.fixture
def mine(tmp_path, monkeypatch):
    """In an empty folder, Olaf with one clip and no policies."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(OLAF, "mine", ignore=shutil.ignore_patterns("policies", "clips"))
    (tmp_path / "mine/clips").mkdir()
    shutil.copy(OLAF / "clips/wave.yaml", "mine/clips")
    return tmp_path / "mine"


@pytest.fixture
def olaf(mine, capsys):
    def run(*arguments):
        status, printed = main([*arguments, "--character", "mine"]), capsys.readouterr()
        if "needs EGL or OSMesa" in printed.err:
            pytest.skip("needs EGL or OSMesa")
        return status, printed.out + printed.err

    return run


def middle_of_the_snow(picture):
    """As a share of the picture's width. He must be in view, and whole."""
    snow = np.asarray(picture.convert("RGB")).min(-1) > 205
    assert snow.sum() > 50 and not snow[:, [0, -1]].any()
    return np.nonzero(snow)[1].mean() / picture.width


def test_a_fixed_camera_sees_a_show_cross_the_stage_with_no_policy(olaf, tmp_path):
    (tmp_path / "show.yaml").write_text("format: 1\ncues: [{walk: {forward: 0.4}, duration: 9}]")
    options = ["--stage", "--draft", "--frames", "2", "--start", "1", "--end", "6"]
    assert olaf("preview", "show.yaml", *options)[0] == 0
    with Image.open("show.png") as sheet:
        low, wide = sheet.height, sheet.width
        first, last = (sheet.crop((x, low - HEIGHT, x + WIDTH, low)) for x in (0, wide - WIDTH))
    assert middle_of_the_snow(first) > 0.7 and middle_of_the_snow(last) < 0.3  # from his left
    assert is_sheet(tmp_path / "show.png")


def test_a_preview_does_not_replace_a_picture_that_it_was_not_told_to(olaf, tmp_path):
    Image.new("RGB", (4, 4)).save("wave.png")
    drawing = (tmp_path / "wave.png").read_bytes()
    status, said = olaf("preview", "wave")
    assert status == 2 and "--out" in said
    assert (tmp_path / "wave.png").read_bytes() == drawing


def test_a_clip_past_his_limits_is_filmed_in_draft_and_reported(olaf, tmp_path):
    (tmp_path / "far.yaml").write_text("format: 1\nchannels: {neck_yaw: [[0, 0], [2, 1.2]]}")
    status, said = olaf("preview", "far.yaml", "--out", "far.gif", "--draft", "--start", "1.5")
    assert status == 1 and "neck_yaw at 2 s" in said
    with Image.open("far.gif") as film:
        assert (film.n_frames, film.size) == (5, (216, 176))


def test_key_poses_become_a_clip_that_a_previewed_show_steps_through(olaf, mine, tmp_path):
    (tmp_path / "aside.yaml").write_text(POSES)
    status, said = olaf("inbetween", "aside.yaml")
    assert status == 2 and "stepping needs" in said and not (mine / "clips/aside.yaml").exists()
    assert olaf("inbetween", "aside.yaml", "--stretch")[0] == 0
    character = load_character(mine)
    assert not plan_clip(read_clip(mine / "clips/aside.yaml"), character).problems
    (tmp_path / "show.yaml").write_text("format: 1\ncues: [{clip: aside}]")
    rehearsal = kinematic_rehearsal(character)
    assert not rehearse_show(rehearsal, load_show(character, tmp_path / "show.yaml")).problems
    torso = rehearsal.loop.robot.torso()
    ended = [*torso.position[0, :2], rotations.heading(torso.rotation[0])]
    assert ended == pytest.approx([0.1, 0, 0.4], abs=0.03)


def test_a_fitted_style_is_used_by_its_name_and_nothing_is_replaced(olaf, mine):
    assert olaf("style", "wave", "sad")[0] == 0
    assert "exists" in olaf("style", "wave", "sad")[1]
    assert "tempo 0.75" in olaf("style", "fit", "wave", "wave_sad", "--name", "glum")[1]
    assert olaf("style", "yes", "glum")[0] == 0 and (mine / "clips/yes_glum.yaml").exists()


def test_a_text_becomes_a_show_that_loads_and_a_refused_one_writes_nothing(olaf, mine, tmp_path):
    status, said = olaf("direct", "walk 1 m, then wave shyly twice", "--out", "show.yaml")
    if "needs its extra" in said or "Hugging Face hub" in said:
        pytest.skip(said)
    assert status == 0 and "clip wave_shy, 2 times" in said
    cues = load_show(load_character(mine), tmp_path / "show.yaml").script.cues
    assert [cue.mark or cue.clip for cue in cues] == [(1, 0), "wave_shy", "wave_shy"]
    status, said = olaf("direct", "wave sadly and do a backflip", "--out", "other.yaml")
    assert status == 2 and "nearest" in said
    assert not (tmp_path / "other.yaml").exists() and not (mine / "clips/wave_sad.yaml").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["preview", "wav"], "did you mean 'wave'"),
        (["preview", "wave", "--out", "wave.pdf"], "unknown suffix"),
        (["preview", "wave", "--start", "9"], "its end at 3 s"),
        (["preview", "heel_toe", "--velocity", "3", "0", "0"], "--velocity"),
        (["style", "wave", "angry"], "valid: happy, sad, shy"),
        (["style", "wave", "sad", "--strength", "nan"], "strength"),
    ],
)
def test_a_mistake_is_named(olaf, arguments, message):
    status, said = olaf(*arguments)
    assert status == 2 and message in said
