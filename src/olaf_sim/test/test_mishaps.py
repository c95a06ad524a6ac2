"""Ordinary mishaps, met by the policy's and the supervisor's step objects on real physics."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from olaf_core import GRAVITY
from olaf_core.character import load_character
from olaf_core.mjcf import TORSO
from olaf_core.signals import Permit
from olaf_description import OLAF
from olaf_policy.controller import Controller
from olaf_policy.estimator import Estimator
from olaf_policy.gaits import check_policies, choose_gait
from olaf_policy.policy import load_policies
from olaf_policy.reference import Motions
from olaf_policy.skills import runnable_skills
from olaf_safety.step import SupervisorStep
from olaf_sim.closed_loop import ClosedLoop, ticks
from olaf_sim.engine import Build
from olaf_sim.robot import SimulatedRobot
from olaf_sim.surroundings import box_at

CHARACTER = load_character(OLAF)
PITCH, KNEE = (CHARACTER.joints.names.index(name) for name in ("neck_pitch", "left_knee"))


@pytest.fixture(scope="module")
def motions(cached_gait):
    return Motions(CHARACTER)


def loop_of(motions, count=1, misread=None, **options):
    """`misread` changes the temperatures that the drives report."""
    character = motions.character
    robot = SimulatedRobot(character, count=count, timestep=0.004)
    measure = robot.measure
    if misread:
        robot.measure = lambda: replace(m := measure(), temperature=misread(m.temperature))
    controller = Controller(character, count=count, motions=motions, **options)
    return ClosedLoop(robot, controller, SupervisorStep(character, starts_standing=True))


@pytest.mark.parametrize(
    ("kinds", "skill", "kick"), [(None, "recover", 1.0), (("stand", "walk"), "step_out", 0.35)]
)
def test_a_shove_makes_him_step_and_say_so_and_stand_again(motions, kinds, skill, kick):
    """Stepping out is only as strong as the walk, which is trained on pushes of 0.4 m/s."""
    loop, angles = loop_of(motions, 8, kinds=kinds), np.arange(8) * np.pi / 4
    supervisor = loop.supervisor.supervisor
    loop.run(0.5)
    loop.robot.push(kick * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]))
    loop.run(0.4)
    assert (supervisor.mode, supervisor.skill) == ("walking", skill)
    assert supervisor.reason == "stepping to keep his balance"
    loop.run(3.5)
    assert not loop.fell.any() and not loop.controller.walking.any()
    assert (supervisor.mode, supervisor.skill, supervisor.reason) == ("standing", "stand", "")


def test_he_steps_on_a_slope_and_under_a_load_even_when_he_may_not_walk(motions, monkeypatch):
    def draw(*arguments, plain=Build.draw):
        build, torso = plain(*arguments), CHARACTER.model.body_mass[TORSO]
        for robot, slope in enumerate(np.radians([10, -10])):
            build.gravity[robot] = -GRAVITY * np.array([np.sin(slope), 0, np.cos(slope)])
        build.mass[2, TORSO], build.centre_of_mass[2, 0] = 1 + 2 / torso, 0.3 / (torso + 2)
        return build

    monkeypatch.setattr(Build, "draw", draw)
    loop = loop_of(motions, 3)
    loop.supervisor, loop.permit = None, Permit(walk=False)
    loop.run(5.0)
    assert not loop.fell.any() and loop.recoveries.any()


@pytest.mark.parametrize("gait", ["bouncy", "sneaky"])
def test_recovery_takes_over_from_any_gait_and_hands_back_without_a_jerk(gait):
    character, policies = choose_gait(CHARACTER, gait)
    loop, changes = loop_of(Motions(character), 6, policies=policies), []
    loop.command.walk[:], loop.command.velocity[:, 0] = True, 0.2
    loop.run(1.0)
    loop.robot.push(0.9 * np.column_stack([np.cos(np.arange(6)), np.sin(np.arange(6)), [0] * 6]))
    for _ in ticks(4.0):
        interrupted, speed = loop.reference.interrupted, loop.robot.torso().velocity
        loop.step()
        change = np.linalg.norm(loop.robot.torso().velocity - speed, axis=1)
        changes.append((interrupted, change))
    assert (loop.recoveries == 1).all() and not (loop.fell | loop.reference.interrupted).any()
    interrupted, change = np.moveaxis(changes, 1, 0)
    for tick, robot in np.argwhere(np.diff(interrupted, axis=0) < 0):
        assert change[tick : tick + 10, robot].max() < 0.18  # m/s a tick; a calm step has 0.1


def test_at_a_wall_he_stops_pressing_until_he_is_sent_another_way(motions):
    loop = loop_of(motions, 2)
    supervisor = loop.supervisor.supervisor
    loop.robot.surround(box=box_at(np.array([0.6, 50]), 1.2, 0.3))
    loop.command.walk[:], loop.command.velocity[:, 0] = True, 0.4
    loop.run(9.0)
    assert supervisor.blocked and supervisor.reason.startswith("blocked")
    assert loop.controller.walking.tolist() == [False, True] and not loop.fell.any()
    at_wall, loop.command.velocity[0, 0] = loop.robot.torso().position[0, 0], -0.15
    loop.run(2.0)
    assert not supervisor.blocked and loop.robot.torso().position[0, 0] < at_wall - 0.1


def test_a_recovery_policy_that_no_longer_fits_is_named_and_he_steps_out(tmp_path, capsys):
    folder = shutil.copytree(OLAF, tmp_path / "olaf")
    file = folder / "character.yaml"
    file.write_text(file.read_text().replace("gaits/heel_toe.yaml", "gaits/bouncy.yaml"))
    character, policies = load_character(folder), folder / "policies" / "bouncy"
    check_policies(character, policies)
    assert "recover.onnx does not fit" in capsys.readouterr().err
    skills = runnable_skills(character, load_policies(character, policies))
    assert skills == ["stand", "clip", "walk", "step_out"]


def test_the_wildest_poses_cause_no_step(motions):
    loop, random = loop_of(motions, 6), np.random.default_rng(0)
    for _ in range(5):
        for name in ("torso", "neck"):
            low, high = getattr(CHARACTER.commands, name).T
            setattr(loop.command, name, np.where(random.random((6, len(low))) < 0.5, low, high))
        loop.run(0.8)
    assert not loop.recoveries.any()


def test_setting_off_against_the_gaits_sway_is_no_shove_but_a_real_one_then_is(motions):
    loop, sideways = loop_of(motions, 4), np.array([0.3, -0.3, 0.8, -0.8])
    loop.run(0.5)
    loop.command.walk[:] = True
    loop.step()
    loop.robot.push(np.outer(sideways, [0, 1, 0]))
    loop.run(0.14)
    assert loop.recoveries.tolist() == [0, 0, 1, 1]
    loop.run(1.5)
    assert loop.recoveries.tolist() == [0, 0, 1, 1] and not loop.fell.any()


def test_once_under_way_a_shove_that_stops_him_dead_is_one(motions):
    loop = loop_of(motions)
    loop.command.walk[:], loop.command.velocity[:, 0] = True, 0.4
    loop.run(2.0)
    loop.robot.push(np.array([[-0.62, 0, 0]]))
    loop.run(0.08)
    assert loop.recoveries.all()


def test_a_capture_point_must_be_far_past_the_soles_or_stay_past_them(motions, monkeypatch):
    loop = loop_of(motions, 3)
    loop.run(0.5)
    rows = np.zeros((6, 3, 2))  # ticks, robots, and forward and left
    rows[:2, 0, 0], rows[:, 1, 0], rows[0, 2, 1] = 1.07, 1.07, -1.3
    for row in rows:
        monkeypatch.setattr(Estimator, "capture_offset", lambda _, row=row: row)
        loop.step()
    assert loop.recoveries.tolist() == [0, 1, 1]


def test_a_walks_capture_point_may_be_ahead_of_the_soles_but_not_beside_them(motions, monkeypatch):
    loop = loop_of(motions, 3)
    loop.command.walk[:], loop.command.velocity[:, 0] = True, 0.15
    loop.run(1.0)
    offsets = np.array([[1.4, 0], [0, 0.95], [0, -1.07]])
    monkeypatch.setattr(Estimator, "capture_offset", lambda _: offsets)
    loop.run(0.12)
    assert loop.recoveries.tolist() == [0, 0, 1]


def test_a_hot_robot_recovers_in_the_governors_care(motions):
    loop = loop_of(motions, 4, policies=OLAF / "policies" / "no_thermal")
    loop.robot.temperature[:, PITCH], loop.command.neck[:, 1], peak = 77, 0.7, 0
    loop.run(3.0)
    loop.robot.push(np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]]))
    for _ in ticks(4.0):
        loop.step()
        peak = max(peak, loop.robot.temperature[:, PITCH].max())
        eased = loop.reference.command.neck[loop.reference.interrupted, 1]
        assert (eased < 0.6).all()
    assert loop.recoveries.all() and not loop.fell.any()
    # Staying up comes first, so the catch itself may take him a little past the limit.
    assert peak < 82 and loop.robot.temperature[:, PITCH].max() < 80


def test_sent_off_while_he_sways_he_first_lifts_the_foot_that_his_weight_is_leaving(motions):
    loop = loop_of(motions, 4)
    loop.run(0.5)
    loop.robot.push(np.outer([0.25, -0.25, 0, 0], [0, 1, 0]))
    loop.step()
    loop.command.walk[:], loop.command.velocity[:, 2] = True, [0.5, -0.5, 0.5, -0.5]
    loop.run(0.16)
    lifted = [("left", "right")[foot] for foot in loop.reference.contact.argmin(1)]
    assert lifted == ["right", "left", "left", "right"]
    loop.run(1.0)
    assert not loop.recoveries.any()


@pytest.mark.parametrize("governed", [True, False])
def test_a_stuck_sensor_is_replaced_by_the_model(motions, governed):
    """Eased by the governor or, without one, rested before the drive's cut-off."""
    stuck = np.arange(len(CHARACTER.joints)) == PITCH
    options = {"policies": OLAF / "policies" / "no_thermal", "governed": governed}
    loop = loop_of(motions, misread=lambda true: np.where(stuck, 68, true), **options)
    loop.robot.temperature[0, PITCH], loop.command.neck[0, 1], peak = 68, 0.7, 0
    for _ in ticks(26):
        loop.step()
        peak = max(peak, loop.robot.temperature[0, PITCH])
    assert 75 < peak < (81 if governed else 89)
    assert loop.supervisor.supervisor.mode == ("standing" if governed else "off")
    assert np.arccos(loop.robot.torso().rotation[0, 2, 2]) < 0.1


@pytest.mark.parametrize("wrong", [0, 100, 255, np.nan])
def test_garbled_temperatures_change_nothing(motions, wrong):
    def misread(true):
        count.append(None)
        true[:, [PITCH, KNEE]] = wrong if len(count) % 23 in (1, 14, 15) else true[:, [PITCH, KNEE]]
        return true

    count = []
    loop = loop_of(motions, misread=misread)
    loop.command.walk[:], loop.command.velocity[:, 0] = True, 0.3
    for _ in ticks(1.5):
        loop.step()
        governor = loop.controller.governor
        assert governor.pace == 1 and (governor.neck == 1).all() and loop.permit.walk
    assert not loop.fell.any()


def test_one_who_cannot_sit_is_not_dropped_by_heat(tmp_path):
    folder = shutil.copytree(OLAF, tmp_path / "olaf")
    character = load_character(folder)
    for knee, bounds in (("left_knee", "upper"), ("right_knee", "lower")):
        limits = getattr(character.legs, bounds)
        limits[character.legs.names.index(knee)] = np.copysign(
            1.6, limits[3 + 6 * (bounds == "lower")]
        )
    loop = ClosedLoop(
        SimulatedRobot(CHARACTER, timestep=0.004),
        Controller(CHARACTER),
        SupervisorStep(character, starts_standing=True),
    )
    supervisor = loop.supervisor.supervisor
    loop.robot.temperature[0, KNEE] = 86
    loop.run(2.0)
    assert supervisor.alarm and "left_knee" in supervisor.reason and not loop.fell.any()
    loop.robot.temperature[0, KNEE] = 89
    loop.run(0.3)
    assert supervisor.mode == "resting"
