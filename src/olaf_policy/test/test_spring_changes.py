"""A series spring is checked when it is read, and a changed one makes a policy stale."""

import shutil

import pytest

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_policy.dynamics import dynamics_of, material_changes

RIGID = load_character(OLAF)
TEXT = (OLAF / "character.yaml").read_text(encoding="utf-8")
ROTARY = "rotary: {stiffness: 600, damping: 0.2}"
SCREW = "ball_screw: {stiffness: 240000, damping: 80, housing_mass: 0.1, lever_arm: 0.05}"


@pytest.fixture
def sprung(tmp_path):
    def load(elastic, more=""):
        shutil.copy(OLAF / "model.xml", tmp_path)
        text = TEXT.replace("  go_m8010_6:\n", f"  go_m8010_6:\n    elastic: {{{elastic}}}\n")
        (tmp_path / "character.yaml").write_text(f"{text}\n{more}", encoding="utf-8")
        return load_character(tmp_path)

    return load


@pytest.mark.parametrize(
    ("elastic", "more", "message"),
    [
        ("", "", "go_m8010_6.elastic: give either rotary or ball_screw"),
        (f"{ROTARY}, {SCREW}", "", "give either rotary or ball_screw"),
        ("rotary: {stiffness: -1, damping: 1}", "", "elastic.rotary.stiffness"),
        (SCREW.replace("0.05", "50"), "", "ball_screw.lever_arm"),
        (ROTARY + ", force_loop: {observer_hz: 900}", "", "force_loop.observer_hz"),
        (ROTARY.replace("600", "240000"), "", "rings on its spring at 1189 Hz"),
        (ROTARY + ", force_loop: {proportional: 200}", "", "unstable with the joint locked"),
        (ROTARY + ", force_loop: {integral: 5000}", "", "unstable with the joint locked"),
        (ROTARY + ", force_loop: {proportional: 15}", "", "a kd of 1.2 is more than"),
        (ROTARY.replace("600", "30"), "", "joints.left_hip_yaw, .* would oscillate .* Lower kp"),
        (ROTARY, "measured: {left_knee: {gain: 0.9}}", "joints.left_knee, .* has no gain"),
    ],
)
def test_a_spring_that_cannot_work_is_refused(sprung, elastic, more, message):
    with pytest.raises(OlafError, match=message):
        sprung(elastic, more)


def test_a_rigid_robot_s_contract_says_nothing_of_springs():
    assert not [key for key in dynamics_of(RIGID) if key.startswith(("spring", "force loop"))]


def test_adding_or_removing_springs_is_material(sprung):
    elastic = sprung(ROTARY)
    gained, lost = (
        material_changes(dynamics_of(old), new) for old, new in ((RIGID, elastic), (elastic, RIGID))
    )
    assert gained == ["left_ankle_pitch gained a series spring (and 14 more)"]
    assert lost == ["left_ankle_pitch lost a series spring (and 14 more)"]


@pytest.mark.parametrize(
    ("elastic", "named"),
    [
        (ROTARY.replace("600", "640"), []),
        (ROTARY.replace("600", "700"), ["spring stiffness"]),
        (SCREW, ["spring housing"]),  # which is as stiff at the joint
        (ROTARY + ", force_loop: {observer_hz: 0}", ["force loop observer_hz"]),
    ],
)
def test_so_is_a_change_beyond_training_s_draws(sprung, elastic, named):
    changes = material_changes(dynamics_of(sprung(ROTARY)), sprung(elastic))
    assert [change.partition(" of ")[0] for change in changes] == named
