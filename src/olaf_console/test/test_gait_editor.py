"""The gait editor behind its page: history, previews, limits and files."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from olaf_console.gait_editor import editor as module
from olaf_console.gait_editor import gait_file
from olaf_console.gait_editor.editor import Editor
from olaf_console.gait_editor.figure import figure
from olaf_console.gait_editor.findings import sweep
from olaf_console.gait_editor.text import style_text
from olaf_core.character import load_character
from olaf_core.documents import read_document
from olaf_core.errors import OlafError
from olaf_core.mjcf import TORSO
from olaf_description import OLAF
from olaf_import.bipeds import Biped
from olaf_motion.gait import Gait
from olaf_motion.style import Style, load_style
from olaf_policy.policy import load_policies


class Page:
    """Asks as the page does, on the last answer."""

    def __init__(self, folder, gait=None):
        character = load_character(folder)
        character = character.with_gait(gait) if gait else character
        self.editor, self.state = Editor(character, folder.parent / "drafts"), {"revision": ""}
        self.ask("view")

    def ask(self, action, **body):
        reply = self.editor.answer(action, {"revision": self.state["revision"], **body})
        self.state = json.loads(json.dumps(reply, allow_nan=False))
        return self.state

    def edit(self, gesture="", name="in_place", **values):
        samples = [
            (key, each | values if key == name else each) for key, each in self.state["samples"]
        ]
        return self.ask("edit", samples=samples, gesture=gesture)

    def save(self, name):
        return self.ask("save", name=name, accepted=self.ask("save", name=name)["concerns"])

    def value(self, key):
        return dict(self.state["samples"])["in_place"][key]


@pytest.fixture
def folder(tmp_path):
    others = shutil.ignore_patterns("no_*", "sneaky", "bouncy", "sounds", "clips")
    return Path(shutil.copytree(OLAF, tmp_path / "olaf", ignore=others))


@pytest.fixture
def page(folder, monkeypatch):
    """Each save would check every velocity, which has its own tests."""
    monkeypatch.setattr(module, "sweep", lambda *_: [])
    return Page(folder)


@pytest.fixture(scope="module")
def olaf():
    return load_character(OLAF)


def test_the_preview_is_the_walk_that_a_policy_imitates(page, olaf):
    velocity = [0.3, -0.05, 0.4]
    preview = page.ask("view", velocity=velocity)["preview"]
    cycles = Gait(olaf, load_style(olaf)).at(np.tile(velocity, (60, 1)))
    pose = cycles.pose(np.arange(60) / 60, np.zeros(3))
    np.testing.assert_allclose(np.array(preview["bodies"])[:, TORSO, :3], pose.position, atol=1e-3)
    assert preview["cycle"] == pytest.approx(cycles.durations[0].sum(), abs=1e-3)
    assert page.ask("view", velocity=[9, 0, -9])["preview"]["velocity"] == [0.4, 0, -0.8]


def test_an_edit_shows_in_its_answer_and_curves_pass_through_their_knots(page):
    state = page.edit(pelvis_height=[-0.02, -0.01], swing_height=[0.04], neck={"neck_yaw": [0.2]})
    heights = np.array(state["preview"]["bodies"])[:, TORSO, 2]
    assert heights[[0, 30]] == pytest.approx([0.275, 0.285])
    assert state["curves"]["pelvis_height"][::60] == [-0.02, -0.01, -0.02]
    assert state["curves"]["swing_height"][::60] == [0, 0.04, 0]
    assert set(state["curves"]["neck.neck_yaw"]) == {0.2}


def test_a_drag_is_one_step_to_undo_and_a_new_edit_ends_redo(page):
    for gesture, splay in ("a", 0.1), ("a", 0.2), ("b", 0.3):
        page.edit(gesture, splay=splay)
    seen = [page.ask(step) and page.value("splay") for step in ("undo", "undo", "undo")]
    assert seen == [0.2, 0, 0] and not page.state["unsaved"] and not page.state["canUndo"]
    assert page.ask("redo")["canRedo"] and page.value("splay") == 0.2
    assert not page.edit("b", splay=0.05)["canRedo"]
    assert page.ask("undo")["unsaved"] and page.value("splay") == 0.2


def test_a_bad_or_outdated_edit_is_named_and_changes_nothing(page):
    before = page.state["samples"]
    for values, message in [
        ({"toe_off": 2}, "in_place.toe_off: Input should be less than or equal to 0.8"),
        ({"velocity": [0.2, 0, 0]}, "one must walk in place"),
        ({"neck": {"tail": [0]}}, "unknown neck joint 'tail'"),
        ({"pelvis_height": [1e300]}, "pelvis_height: beyond ±100"),
        ({"stance_width": None}, "stance_width: is empty"),
    ]:
        assert message in page.edit(**values)["error"]
    twins = [*before[:2], [before[1][0].upper(), before[2][1]]]
    assert "same name" in page.ask("edit", samples=twins)["error"]
    assert "another tab" in page.ask("edit", samples=before[:1], revision="old")["error"]
    assert page.state["samples"] == before and not page.state["canUndo"]


def test_each_limit_is_found_and_the_wildest_edit_still_has_a_preview(page):
    for values, expected in [
        ({"pelvis_height": [0.06]}, ("reach", "", True)),
        ({"splay": 0.8}, ("range", "left_hip_yaw", True)),
        ({"neck": {"neck_yaw": [0.7, -0.7] * 2}}, ("speed", "neck_yaw", True)),
        ({"neck": {"neck_pitch": [0.3, -0.3] * 4}}, ("torque", "neck_pitch", True)),
        ({"neck": {"neck_pitch": [0.6]}}, ("heat", "neck_pitch", False)),
        ({"pelvis_roll": [0, 0.2, 0, -0.2]}, ("balance", "", False)),
        ({"pelvis_pitch": [100, -100], "stance_width": 100}, ("reach", "", True)),
    ]:
        assert page.state["preview"]["findings"] == []
        found = page.edit(**values)["preview"]["findings"]
        assert expected in [(each["kind"], each["joint"], each["limit"]) for each in found]
        page.ask("undo")


def test_a_limit_at_another_velocity_is_found_and_stops_a_save(folder):
    page = Page(folder, "sneaky")
    assert page.edit(name="fast_forward", pelvis_height=[0.03])["preview"]["findings"] == []
    worst = page.editor.answer("sweep", {})["findings"][0]
    assert (worst["kind"], worst["velocity"][0]) == ("reach", 0.4)
    (concern,) = page.ask("save", name="sneaky")["concerns"]
    assert "out of reach" in concern
    assert sweep(load_character(folder), page.editor.style, lambda: False) is None


def test_saving_over_a_learnt_gait_asks_first_and_keeps_the_old_file(page, folder):
    path = folder / "gaits/heel_toe.yaml"
    original = path.read_bytes()
    assert "policies/walk.onnx has learnt" in page.ask("save", name="heel_toe")["saved"]
    page.edit(splay=0.1)
    (concern,) = page.ask("save", name="heel_toe")["concerns"]
    assert "makes policies/walk.onnx stale" in concern and path.read_bytes() == original

    state = page.ask("save", name="heel_toe", accepted=[concern])
    train = (
        f"olaf train walk --character {folder} --gait heel_toe --from {folder}/policies/walk.onnx"
    )
    assert state["commands"][0].startswith(train) and not state["unsaved"]
    assert load_style(load_character(folder)) == page.editor.style
    assert path.read_text().startswith("# Olaf's heel-to-toe walk")
    assert (folder / "gaits/backups/heel_toe.1.yaml").read_bytes() == original
    with pytest.raises(OlafError, match="gait_hash"):
        load_policies(load_character(folder))

    assert page.ask("undo")["unsaved"]
    assert page.ask("save", name="heel_toe")["commands"] == []
    assert load_policies(load_character(folder))


def test_save_as_leaves_the_first_file_and_starts_from_its_policy(page, folder):
    page.ask("open", name="flat_feet")
    page.edit(splay=0.1)
    page.editor.keep_draft()
    for name in ("../up", "", "a b", "x" * 41):
        assert "cannot name a gait" in page.ask("save", name=name)["error"]
    assert "already a gait named sneaky" in page.ask("save", name="sneaky")["concerns"][0]
    state = page.ask("save", name="mine.yaml")
    assert state["gait"] == "mine" and "mine" in state["gaits"]
    assert f"--gait mine --from {folder}/policies/flat_feet/walk.onnx" in state["commands"][0]
    assert load_style(load_character(folder).with_gait("mine")).samples["in_place"].splay == 0.1
    assert not page.ask("open", name="flat_feet")["unsaved"] and page.value("splay") == 0


def test_another_program_s_change_is_not_lost(page, folder):
    page.ask("open", name="sneaky")
    (folder / "gaits/sneaky.yaml").write_text("half an idea")
    assert "has changed sneaky.yaml" in page.ask("save", name="sneaky")["concerns"][0]
    assert "sneaky.1.yaml" in page.save("sneaky")["saved"]
    assert (folder / "gaits/backups/sneaky.1.yaml").read_text() == "half an idea"


def test_a_save_that_fails_keeps_the_edits(page, folder, monkeypatch):
    def full(path, _):
        raise OlafError(f"{path}: cannot write it: No space left on device")

    page.edit(splay=0.1)
    monkeypatch.setattr(gait_file, "write_atomic", full)
    monkeypatch.setattr("olaf_core.files.write_atomic", full)
    assert "No space" in page.ask("save", name="mine")["error"]
    assert not page.editor.keep_draft()
    assert "No space" in page.ask("open", name="sneaky")["error"]
    assert page.state["unsaved"] and page.value("splay") == 0.1


def test_unsaved_edits_come_back_until_they_are_undone(page, folder):
    page.edit(splay=0.1)
    assert page.ask("open", name="sneaky")["notice"] == ""
    later = Page(folder)
    assert later.value("splay") == 0.1 and "are back" in later.state["notice"]
    later.ask("undo")
    later.editor.keep_draft()
    assert not page.ask("open", name="heel_toe")["unsaved"]
    page.editor.file.draft_path.write_text("[")
    assert "could not be read" in page.ask("open", name="heel_toe")["notice"]


NUMBERS = st.floats(-100, 100) | st.sampled_from([0, 1e-7])
NAMES = st.sampled_from(["no", "007", "1e3", "<<", "a: b", "#", "null"]) | st.text(
    st.characters().filter(str.isprintable), min_size=1, max_size=60
)


@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(name=NAMES, knots=st.lists(NUMBERS, min_size=1, max_size=32), neck=st.booleans())
def test_a_written_gait_reads_back_the_same(tmp_path, name, knots, neck):
    samples = read_document(OLAF / "gaits/bouncy.yaml", Style).model_dump()["samples"]
    moving = samples["back"] | {
        "pelvis_yaw": knots,
        "splay": 0,
        "neck": {name: knots} if neck else {},
    }
    style = Style(format=1, samples={name: moving, "in place": samples["in_place"]})
    (tmp_path / "a.yaml").write_text(style_text(style), encoding="utf-8")
    assert read_document(tmp_path / "a.yaml", Style) == style


def test_an_imported_biped_with_five_joints_a_leg_and_no_neck_or_policy(tmp_path):
    folder = Biped(leg=0.2, ankle=("pitch",), neck=()).character(tmp_path / "biped")
    page = Page(folder)
    state = page.edit(name=page.state["sample"], swing_height=[0.015])
    assert max(state["curves"]["swing_height"]) == 0.015 and len(state["curves"]) == 5
    assert not any(each["limit"] for each in state["preview"]["findings"])
    description, meshes = figure(load_character(folder))
    assert len(meshes) == 12 * sum(p["vertices"] + p["triangles"] for p in description["parts"]) > 0
    train, _ = page.ask("save", name="mine")["commands"]
    assert "--character" in train and "--from" not in train
