import pytest

from olaf_core.character import load_character
from olaf_description import OLAF


def test_olaf_has_the_published_joints_and_mass():
    olaf = load_character(OLAF)
    assert (len(olaf.legs), len(olaf.neck), len(olaf.show)) == (12, 3, 10)
    assert olaf.mass == pytest.approx(14.9)


def test_the_right_leg_is_the_left_turned_round():
    model = load_character(OLAF).model
    for part in ("hip_yaw_link", "hip_roll_link", "thigh", "shank", "ankle_link", "foot"):
        left, right = model.body(f"left_{part}"), model.body(f"right_{part}")
        assert left.ipos * [-1, -1, 1] == pytest.approx(right.ipos)
        assert left.mass == right.mass
    assert model.body("left_hip_yaw_link").ipos[0] < 0
    assert model.joint("left_knee").range.min() > 0 > model.joint("right_knee").range.max()
