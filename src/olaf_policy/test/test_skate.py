import shutil
from dataclasses import replace

import numpy as np
import pytest

from olaf_core import TICK
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_core.rotations import from_euler, heading, rotate
from olaf_core.signals import Command
from olaf_description import OLAF
from olaf_motion.kinematics import Kinematics
from olaf_policy.contact import rolling
from olaf_policy.contract import contract_for
from olaf_policy.controller import Controller
from olaf_policy.dynamics import dynamics_of, material_changes
from olaf_policy.estimator import Estimator
from olaf_policy.reference import Motions, Reference
from olaf_policy.skills import skills_of, travelling_skill
from olaf_policy.skills.skate import Skate

PHASES = np.linspace(0, 1, 201)


@pytest.fixture(scope="module")
def motions():
    return Motions(load_character("skater"))


def soles_of(motions, forward):
    """From the reference's joint angles, by forward kinematics."""
    velocity = np.tile([forward, 0, 0], (len(PHASES), 1))
    pose = Skate(motions, 1).swizzle.pose(velocity, PHASES, np.zeros((len(PHASES), 3)))
    soles, torso = Kinematics(motions.character).soles(pose.joints), from_euler(pose.attitude)
    position = pose.position[:, None] + rotate(torso[:, None], soles.position)
    return position, heading(torso[:, None] @ soles.rotation)


@pytest.mark.parametrize("forward", [-0.4, 0.1, 0.4, 0.8])
def test_each_skate_of_the_reference_goes_the_way_that_it_points(motions, forward):
    skates = motions.character.file.skates
    position, yaw = soles_of(motions, forward)
    sideways = np.gradient(position[..., 1], PHASES * skates.period, axis=0)
    assert sideways == pytest.approx(forward * np.tan(yaw), abs=0.01)
    assert np.abs(position[..., 2]).max() < 0.001
    assert 0.005 < np.ptp(position[:, 0, 1]) / 2 <= skates.stroke


def test_a_swizzle_at_rest_begins_in_the_standing_pose(motions):
    still = np.zeros((1, 3))
    first = Skate(motions, 1).swizzle.pose(still, np.zeros(1), still)
    standing = motions.standing.pose(np.zeros((1, 4)), still)
    assert first.joints == pytest.approx(standing.joints, abs=1e-3)


@pytest.mark.parametrize(("splay", "forward"), [(0.3, 0.5), (0.0, 0.0)])
def test_only_skates_at_an_angle_tell_the_forward_speed(splay, forward):
    """The body moves at `truth`, and each wheel rolls at a speed of its own, which is not known."""
    truth, estimate = np.array([[0.5, 0.1, 0.02]]), np.zeros((1, 3))
    along = from_euler(np.outer([1, -1], [0, 0, splay]))[None, ..., 0]
    odometry = truth - (np.array([[0.7], [0.2]]) * along).repeat(4, axis=1)
    for _ in range(30):
        estimate += rolling(odometry - estimate, np.full((1, 8), 1 / 8), along)
    assert estimate[0] == pytest.approx([forward, 0.1, 0.02], abs=1e-3)


def test_a_wheel_that_skids_does_not_mislead_the_estimate():
    """Both toes skid outwards, which their mean with the heels would read as 0.2 m/s more."""
    axes = from_euler(np.outer([1, -1], [0, 0, 0.3]))[None]
    changes = np.zeros((1, 2, 4, 3))
    changes[:, :, :2] = (np.array([[-0.12], [0.12]]) * axes[..., 1])[:, :, None]
    change = rolling(changes.reshape(1, 8, 3), np.full((1, 8), 1 / 8), axes[..., 0])
    assert np.abs(change).max() < 0.005


def test_wheels_and_plain_feet_each_have_their_own_skills(motions):
    skater, olaf = motions.character, load_character(OLAF)
    assert list(skills_of(skater)) == ["stand", "skate"]
    assert [travelling_skill(each).name for each in (skater, olaf)] == ["skate", "walk"]
    for character, skill in ((skater, "walk"), (olaf, "skate")):
        with pytest.raises(OlafError, match=f"{skill} does not suit {character.name}"):
            contract_for(character, skill)
    with pytest.raises(OlafError, match="skater cannot walk"):
        Controller(skater, motions=motions, law="dcm")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("sole: r_sole", "sole: l_sole", "both have the sole 'l_sole'"),
        ("radius: 0.025", "radius: 1.0e-9", "skates.radius"),
        ("left: [0, 0]", "left: [-0.2, 0.2]", "wheels do not roll sideways"),
        ("stroke: 0.066", "stroke: 55", "the feet would meet"),
    ],
)
def test_impossible_skates_are_refused_by_key(motions, tmp_path, old, new, cause):
    with pytest.raises(OlafError, match=cause):
        edited(motions, tmp_path, old, new)


def test_stiffer_bearings_make_the_policies_stale(motions, tmp_path):
    stiffer = edited(motions, tmp_path, "bearing_drag: 0.01", "bearing_drag: 0.05")
    (change,) = material_changes(dynamics_of(motions.character), stiffer)
    assert change.startswith("free joint's friction of left_wheel_1 went from 0.01 to 0.05")


def edited(motions, tmp_path, old, new):
    path = shutil.copytree(motions.character.folder, tmp_path / "copy") / "character.yaml"
    path.write_text(path.read_text().replace(old, new))
    return load_character(path.parent)


def test_told_to_stop_on_a_slope_that_keeps_him_rolling_he_stands_in_the_end(motions):
    character, reference = motions.character, Reference(motions, 1, ("stand", "skate"))
    command, estimator = Command.still(character, 1), Estimator(character)
    estimator.state.velocity[:, 0] = 0.3
    reference.reset(np.arange(1), replace(command, walk=np.ones(1, dtype=bool)))
    skating = [reference.update(command, estimator) or reference.walking[0] for _ in range(450)]
    assert 6 < sum(skating) * TICK < 8.5
