"""A costume is checked when it is read, and a changed one makes a policy stale."""

import shutil

import pytest

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_policy.dynamics import dynamics_of, material_changes

DRESSED = load_character(OLAF)
TEXT = (OLAF / "character.yaml").read_text(encoding="utf-8")
COSTUME = TEXT[TEXT.index("costume:") : TEXT.index("\nactuators:")]


def changed(folder, old, new):
    assert old in TEXT
    shutil.copy(OLAF / "model.xml", folder)
    (folder / "character.yaml").write_text(TEXT.replace(old, new), encoding="utf-8")
    return load_character(folder)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("stiffness: 150", "stiffness: 300", "foam stiffness of left_shin went from 150 to 300"),
        ("clearance: 0.12", "clearance: 0.08", "foam clearance of left_shin"),
        ("centre: hem", "centre: imu_link", "foam reach in z of left_shin"),
        ("stiffness: 0.4", "stiffness: 1", "fabric stiffness of neck_yaw"),
        ("slack: [-0.1, 0.1]", "slack: [-0.1, 0]", "fabric slack above of neck_roll"),
        (COSTUME, "", "foam stiffness of left_shin went from 150 to 0"),
    ],
)
def test_a_change_beyond_training_s_draws_is_material_either_way(tmp_path, old, new, named):
    other = changed(tmp_path, old, new)
    assert material_changes(dynamics_of(DRESSED), other)[0].startswith(named)
    if new != "stiffness: 300":  # 150 is just within the draws around 300
        assert material_changes(dynamics_of(other), DRESSED)


def test_a_change_within_them_is_not(tmp_path):
    other = changed(tmp_path, "stiffness: 150", "stiffness: 200")
    assert material_changes(dynamics_of(DRESSED), other) == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("right_shin: *", "right_chin: *", "costume.foam: unknown site .* 'right_chin'"),
        ("centre: hem", "centre: hen", "costume.foam.left_shin.centre: unknown site 'hen'"),
        ("right_shin: *", "imu_link: *", "costume.foam.imu_link: no joint moves it"),
        ("stiffness: 150", "stiffness: 1e5", "foam.left_shin.stiffness: 100000 is above the limit"),
        ("neck_yaw: {slack", "jaw: {slack", "costume.fabric: unknown leg or neck joint 'jaw'"),
        ("stiffness: 0.4", "stiffness: 40", "fabric.neck_yaw.stiffness: 40 is above the limit"),
        ("slack: [-0.1, 0.1]", "slack: [0.1, -0.1]", "neck_roll.slack: a range is"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, message):
    with pytest.raises(OlafError, match=message):
        changed(tmp_path, old, new)
