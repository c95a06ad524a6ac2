"""The gait editor behind its page: history, previews, limits, drafts and files."""

import json
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from olaf_console.gait_editor import drafts
from olaf_console.gait_editor import editor as module
from olaf_console.gait_editor.editor import Editor
from olaf_console.gait_editor.findings import sweep
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_import.bipeds import Biped
from olaf_motion.gait import Gait
from olaf_motion.style import load_style
from olaf_policy.gaits import fits
from olaf_policy.policy import load_policies


class Page:
    """Asks as the page does, on the last answer. With no `editor`, it starts one."""

    def __init__(self, folder, gait="", editor=None, drafts=None):
        self.folder, self.state = folder, {"gait": gait, "run": "", "revision": ""}
        self.editor = editor or Editor(load_character(folder), drafts or folder.parent / "drafts")
        self.ask("view")

    def ask(self, action, **body):
        basis = {key: self.state[key] for key in ("gait", "run", "revision")}
        self.state = json.loads(
            json.dumps(self.editor.answer(action, basis | body), allow_nan=False)
        )
        return self.state

    def edit(self, gesture="", name="in_place", **values):
        samples = [
            (key, each | values if key == name else each) for key, each in self.state["samples"]
        ]
        return self.ask("edit", samples=samples, gesture=gesture)

    def save(self, name):
        return self.ask("save", name=name, accepted=list(self.ask("save", name=name)["concerns"]))

    def value(self, key):
        return dict(self.state["samples"])["in_place"][key]

    def commands(self):
        return [shlex.split(step["command"]) for step in self.ask("train")["steps"]["steps"]]

    def restarted(self):
        self.editor.close()
        return Page(self.folder, self.state["gait"])


def stored(folder, gait):
    return load_style(load_character(folder).with_gait(gait)).samples["in_place"]


def change_on_disk(path):
    path.write_text(path.read_text().replace("stance_width: 0.16", "stance_width: 0.165"))


@pytest.fixture
def folder(tmp_path):
    others = shutil.ignore_patterns("no_*", "sneaky", "bouncy", "sounds", "clips", "recover.*")
    return Path(shutil.copytree(OLAF, tmp_path / "olaf", ignore=others))


@pytest.fixture
def page(folder, monkeypatch):
    """Each save would check every velocity, which has its own tests."""
    monkeypatch.setattr(module, "sweep", lambda *_: [])
    return Page(folder)


def test_the_preview_is_the_walk_that_a_policy_imitates_and_the_ghost_the_saved_one(page):
    olaf, velocity = load_character(OLAF), [0.3, -0.05, 0.4]
    preview = page.ask("view", velocity=velocity)["preview"]
    cycles = Gait(olaf, load_style(olaf)).at(np.tile(velocity, (60, 1)))
    pose = cycles.pose(np.arange(60) / 60, np.zeros(3))
    np.testing.assert_allclose(np.array(preview["poses"])[:, :3], pose.position, atol=1e-3)
    assert preview["cycle"] == pytest.approx(cycles.durations[0].sum(), abs=1e-3)
    assert page.ask("view", velocity=[9, 0, -9])["preview"]["velocity"] == [0.4, 0, -0.8]
    assert page.state["ghost"] is None
    page.edit(name="slow_forward", pelvis_pitch=[0.2])
    state = page.ask("view", velocity=velocity)
    assert state["ghost"] == preview["poses"] != state["preview"]["poses"]


def test_arms_and_face_are_previewed_and_saved_and_make_no_policy_stale(page, folder):
    show = page.value("show") | {"left_arm_swing": [0.3, -0.1], "jaw": [0.2]}
    state = page.edit(show=show, phases={"show.left_arm_swing": [0.1, 0.6]})
    arm, jaw = (7 + load_character(folder).joints.names.index(n) for n in ("left_arm_swing", "jaw"))
    poses = np.array(state["preview"]["poses"])
    assert poses[[6, 36], arm] == pytest.approx([0.3, -0.1]) and set(poses[:, jaw]) == {0.2}
    assert state["curves"]["show.left_arm_swing"][12] == 0.3
    assert not np.array(state["ghost"])[:, jaw].any()
    assert "saved" in page.ask("save", name="heel_toe")
    assert stored(folder, "heel_toe").show == {name: tuple(each) for name, each in show.items()}
    assert fits(folder / "policies/walk.onnx", load_character(folder), "heel_toe")
    assert "did you mean 'jaw'" in page.edit(show={"jaws": [0.1]}, phases={})["error"]


def test_an_edit_shows_in_its_answer_and_curves_pass_through_their_keys_wherever_they_lie(page):
    edits = {"pelvis_height": [-0.02, -0.01], "swing_height": [0.04], "neck": {"neck_yaw": [0.2]}}
    state = page.edit(**edits)
    assert np.array(state["preview"]["poses"])[[0, 30], 2] == pytest.approx([0.275, 0.285])
    assert state["curves"]["pelvis_height"][::60] == [-0.02, -0.01, -0.02]
    assert state["curves"]["swing_height"][::60] == [0, 0.04, 0]
    assert set(state["curves"]["neck.neck_yaw"]) == {0.2}
    state = page.edit(phases={"pelvis_height": [0.1, 0.7], "swing_height": [0.25]})
    assert np.array(state["preview"]["poses"])[[6, 42], 2] == pytest.approx([0.275, 0.285])
    assert state["curves"]["swing_height"][30] == 0.04


def test_a_bad_edit_is_refused_in_the_page_s_own_terms_and_changes_nothing(page):
    before = page.state["samples"]
    for values, message in [
        ({"toe_off": 2}, "Toe off of in_place must be at most 45.8°"),
        ({"swing_height": [-1]}, "Swing height of in_place must be at least 0 cm"),
        ({"velocity": [0.1, 0, 0]}, "one must walk in place"),
        ({"neck": {"tail": [0]}}, "unknown neck joint 'tail'"),
        ({"pelvis_height": [1e300]}, "Pelvis height of in_place must be within ±10000 cm"),
        ({"events": page.value("events") | {"left_on": 0}}, "its four events in order"),
        ({"phases": {"pelvis_roll": [0, 0.5, 0.4, 0.7]}}, "In in_place: must rise from 0 to 1"),
        ({"phases": {"pelvis_roll": [0]}}, "1 phases for 4 knots"),
        ({"stance_width": None}, "Stance width of in_place"),
    ]:
        error = page.edit(**values)["error"]
        assert message in error and "samples." not in error
    twins = [*before[:2], [before[1][0].upper(), before[2][1]]]
    assert "same name" in page.ask("edit", samples=twins)["error"]
    assert page.state["samples"] == before and not page.state["canUndo"]


def test_a_drag_is_one_step_to_undo_and_a_new_edit_ends_redo(page):
    for gesture, splay in ("a", 0.1), ("a", 0.2), ("b", 0.3):
        page.edit(gesture, splay=splay)
    seen = [page.ask(step) and page.value("splay") for step in ("undo", "undo", "undo")]
    assert seen == [0.2, 0, 0] and not page.state["unsaved"] and not page.state["canUndo"]
    assert page.ask("redo")["canRedo"] and page.value("splay") == 0.2
    assert not page.edit("b", splay=0.05)["canRedo"]
    assert page.ask("undo")["unsaved"] and page.value("splay") == 0.2


def test_each_limit_is_found_and_the_wildest_edit_still_has_a_preview(page):
    for values, expected in [
        ({"pelvis_height": [0.06]}, ("reach", "", True)),
        ({"pelvis_height": [0.06]}, ("range", "left_knee", True)),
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
    found = page.editor.answer("sweep", {"gait": "sneaky"})["findings"]
    assert ("reach", 0.4) in [(each["kind"], each["velocity"][0]) for each in found]
    assert list(page.ask("save", name="sneaky")["concerns"]) == ["limit"]
    character = load_character(folder)
    assert sweep(character, load_style(character), lambda: False) is None


def test_saving_over_a_learnt_gait_asks_first_and_keeps_the_old_file(page, folder):
    path = folder / "gaits/heel_toe.yaml"
    original = path.read_bytes()
    assert "policies/walk.onnx has learnt" in page.ask("train")["steps"]["text"]
    page.edit(splay=0.1)
    assert (
        "makes policies/walk.onnx stale" in page.ask("save", name="heel_toe")["concerns"]["stale"]
    )
    assert path.read_bytes() == original
    assert not page.ask("save", name="heel_toe", accepted=["stale"])["unsaved"]
    assert stored(folder, "heel_toe").splay == 0.1
    assert (folder / "gaits/backups/heel_toe.1.yaml").read_bytes() == original
    with pytest.raises(OlafError, match="gait_hash"):
        load_policies(load_character(folder))
    train, _, install, robot = page.commands()
    assert train[train.index("--from") + 1] == f"{folder}/policies/walk.onnx"
    assert f"{folder}/policies" in install and "--gait" not in robot

    assert page.ask("undo")["unsaved"] and not page.state["behind"]
    assert "saved" in page.ask("save", name="heel_toe") and load_policies(load_character(folder))


def test_save_as_leaves_the_first_file_and_starts_from_its_policy(page, folder):
    page.ask("view", gait="flat_feet")
    page.edit(splay=0.1)
    page.editor.keep_drafts()
    for name in ("../up", "", "a b", "x" * 41):
        assert "cannot name a gait" in page.ask("save", name=name)["error"]
    state = page.ask("save", name="mine.yaml")
    assert state["gait"] == "mine" and "mine" in state["gaits"] and state["canUndo"]
    assert f"{folder}/policies/flat_feet/walk.onnx" in page.commands()[0]
    assert stored(folder, "mine").splay == 0.1
    assert not page.restarted().ask("view", gait="flat_feet")["unsaved"]
    assert fits(folder / "policies/flat_feet/walk.onnx", load_character(folder), "flat_feet")


@pytest.mark.parametrize("restart", [False, True])
def test_save_as_over_a_gait_sets_its_draft_aside(page, folder, restart):
    page.ask("view", gait="sneaky")
    page.edit(splay=0.2)
    page.ask("view", gait="heel_toe")
    page = page.restarted() if restart else page
    page.edit(splay=0.1)
    page.save("sneaky")
    page = page.restarted()
    assert page.value("splay") == 0.1 and not page.state["unsaved"]
    ((name, _),) = page.state["drafts"]
    assert page.ask("restore", name=name)["behind"] and page.value("splay") == 0.2


@pytest.mark.parametrize("restart", [False, True])
def test_a_change_on_disk_is_never_overwritten_unasked(page, folder, restart):
    page.ask("view", gait="sneaky")
    page.edit(splay=0.1)
    page.editor.keep_drafts()
    if restart:
        page.editor.close()
    change_on_disk(folder / "gaits/sneaky.yaml")
    page = Page(folder, "sneaky") if restart else page
    assert "has changed sneaky.yaml" in str(page.ask("save", name="sneaky")["concerns"])
    assert not page.ask("revert")["behind"] and page.value("stance_width") == 0.165
    assert page.ask("undo")["behind"] and page.value("splay") == 0.1
    assert "sneaky.1.yaml" in page.save("sneaky")["saved"]
    assert "0.165" in (folder / "gaits/backups/sneaky.1.yaml").read_text()


def test_with_no_edits_it_follows_the_file_and_names_a_broken_one(page, folder):
    page.ask("view", gait="sneaky")
    change_on_disk(path := folder / "gaits/sneaky.yaml")
    assert "changed on disk" in page.edit(splay=0.1)["error"]
    assert page.value("stance_width") == 0.165 and not page.state["unsaved"]
    path.write_text("half an idea")
    assert "expected the keys" in page.ask("view")["unreadable"]
    assert str(folder) not in json.dumps(page.ask("revert"))
    page.save("sneaky")
    assert stored(folder, "sneaky").stance_width == 0.165


def test_two_editors_each_keep_their_own_edits(page, folder):
    other = Page(folder)
    for each, splay in (page, 0.1), (other, 0.2):
        each.edit(splay=splay)
        each.editor.keep_drafts()
    meanwhile = Page(folder)
    assert not meanwhile.state["unsaved"] and not meanwhile.state["drafts"]
    other.editor.close()
    later = page.restarted()
    first = later.value("splay")
    later.ask("restore", name=later.state["drafts"][0][0])
    assert {first, later.value("splay")} == {0.1, 0.2}
    assert later.ask("discard", name=later.state["drafts"][0][0])["drafts"] == []


def test_each_tab_keeps_to_its_gait_and_one_that_is_behind_is_told_why(page, folder):
    second = Page(folder, "sneaky", page.editor)
    assert page.edit(splay=0.1)["gait"] == "heel_toe" and not second.ask("view")["unsaved"]
    third = Page(folder, "heel_toe", page.editor)
    third.edit(splay=0.2)
    assert "another tab" in page.edit(splay=0.3)["error"] and page.value("splay") == 0.2
    page.editor = page.restarted().editor
    assert "error" not in page.edit(splay=0.3)
    page.editor = Editor(load_character(folder), folder.parent / "elsewhere")
    assert "restarted" in page.edit(splay=0.4)["error"]


def test_a_save_that_fails_keeps_the_edits(page, monkeypatch):
    def full(path, _):
        raise OlafError(f"{path}: cannot write it: No space left on device")

    page.edit(splay=0.1)
    monkeypatch.setattr(drafts, "write_atomic", full)
    monkeypatch.setattr("olaf_core.files.write_atomic", full)
    assert page.ask("save", name="mine")["error"].startswith("gaits/mine.yaml: cannot write it")
    assert not page.editor.keep_drafts() and "only in memory" in page.ask("view")["draftProblem"]
    assert page.state["unsaved"] and page.value("splay") == 0.1


def test_a_draft_of_release_0_1_comes_back_and_a_broken_one_is_named(page, folder):
    page.edit(splay=0.1)
    page.editor.close()
    (draft,) = (folder.parent / "drafts").iterdir()
    old = draft.with_name(f"{draft.name.partition('.')[0]}.yaml")
    old.write_text("[")
    draft.unlink()
    assert "could not be read" in Page(folder).state["notice"]
    shutil.copy(OLAF / "gaits/sneaky.yaml", old)
    later = Page(folder)
    assert later.value("stance_width") == 0.16 and later.state["behind"]
    later.ask("revert")
    assert not later.restarted().state["unsaved"] and not any(old.parent.iterdir())


def test_the_installed_olaf_gives_commands_that_carry_the_edits_to_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my_olaf").mkdir()
    page = Page(OLAF, drafts=tmp_path / "my drafts")
    page.edit(splay=0.1)
    *copying, editing = page.ask("save", name="mine")["steps"]["steps"]
    for step in copying:
        subprocess.run(step["command"], shell=True, check=True, cwd="/")
    assert editing["command"].endswith(f"gait edit --character {tmp_path}/my_olaf-2 --gait mine")
    assert stored(tmp_path / "my_olaf-2", "mine").splay == 0.1


def test_an_imported_biped_with_five_joints_a_leg_and_no_neck_or_policy(tmp_path):
    page = Page(Biped(leg=0.2, ankle=("pitch",), neck=()).character(tmp_path / "biped"))
    state = page.edit(name=page.state["sample"], swing_height=[0.015])
    assert max(state["curves"]["swing_height"]) == 0.015 and len(state["curves"]) == 5
    assert not any(each["limit"] for each in state["preview"]["findings"])
    page.ask("save", name="mine")
    assert "all" in page.commands()[0] and "--from" not in page.commands()[0]
