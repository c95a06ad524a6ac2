"""Gazebo's robot against MuJoCo's, and against mechanics that can be done on paper."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from olaf_core import GRAVITY
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_core.signals import Pose, Targets
from olaf_description import OLAF
from olaf_motion.standing import neutral_pose
from olaf_sim.gazebo.installation import find_gazebo
from olaf_sim.gazebo.physics import GazeboPhysics
from olaf_sim.physics import Physics
from olaf_sim.robot import SimulatedRobot
from olaf_sim.scenes.schema import Scene
from olaf_sim.variation import Variation

CHARACTER = load_character(OLAF)


def placed(engine, pose, **variation):
    engine.vary(Variation(**variation), np.random.default_rng(0))
    engine.place(np.arange(len(pose.position)), pose, None)
    return engine


def as_cad_exports_it(folder):
    """Turned frames, anchors off the origin, reference angles, a fixed body, two joints a body."""
    random, spec = np.random.default_rng(0), CHARACTER.spec()
    spec.delete(spec.joint("neck_pitch"))
    spec.body("neck_yaw_link").add_joint(name="neck_pitch", range=[-1, 1])
    for body in spec.bodies[2:]:
        body.quat, body.iquat = random.normal(size=(2, 4))
    for joint in spec.joints[1:]:
        joint.pos, joint.axis = random.uniform(-0.03, 0.03, 3), random.normal(size=3)
        joint.ref = random.uniform(-0.5, 0.5)
    for geom in spec.geoms:
        geom.contype = geom.conaffinity = 0
    spec.geom("l_sole").quat = random.normal(size=4)
    spec.body("head").name = "jaw"
    part = spec.body("base_link").add_body(pos=[0.1, 0, 0], quat=[1, 1, -1, 1])
    part.mass, part.inertia, part.explicitinertial = 0.5, [2e-3, 3e-3, 4e-3], True
    shutil.copy(OLAF / "character.yaml", folder)
    (folder / "model.xml").write_text(spec.to_xml())
    return load_character(folder)


def swing(engine, joints, timestep):
    """In free fall every joint is shaken on a soft spring, and half way through he is pushed."""
    middle = (joints.lower + joints.upper) / 2
    placed(engine, Pose(np.array([[0, 0, 5.0]]), np.array([[0.2, 0.3, 0.4]]), middle[None]))
    rates, steps, rows = np.random.default_rng(1).uniform(5, 15, len(joints)), 0.6 / timestep, []
    for step in range(round(steps)):
        if step == round(steps / 2):
            engine.push(np.array([0.5, 0.2, 0]))
        aim = middle + 0.15 * (joints.upper - middle) * np.sin(rates * step * timestep)
        engine.step(0.2 * joints.kp * (aim - engine.position) - 0.1 * joints.kd * engine.velocity)
        motion = engine.torso_motion[0]
        rows.append((engine.position[0], engine.torso_position[0], motion, engine.corner_heights))
    engine.close()
    return [np.array(column) for column in zip(*rows, strict=True)]


@pytest.mark.parametrize("make", [lambda _: CHARACTER, as_cad_exports_it], ids=["olaf", "cad"])
def test_a_free_swing_is_mujoco_s(gazebo, make, tmp_path):
    character, timestep = make(tmp_path), 0.001
    joints = character.joints
    angles, place, motion, corners = swing(GazeboPhysics(character, 1, timestep), joints, timestep)
    expected = swing(Physics(character, joints, 1, timestep, 1), joints, timestep)
    assert np.ptp(angles, axis=0).min() > 0.1
    np.testing.assert_allclose(angles, expected[0], atol=0.01)
    np.testing.assert_allclose(place, expected[1], atol=0.001)
    np.testing.assert_allclose(motion[:, :4], expected[2][:, :4], atol=0.002)
    np.testing.assert_allclose(motion[:, 4:], expected[2][:, 4:], atol=0.05)
    # MuJoCo's are of the start of a step.
    np.testing.assert_allclose(corners[:-1], expected[3][1:], atol=0.002)


def hold(engine, angles, seconds):
    joints = CHARACTER.joints
    for _ in range(round(seconds / 0.002)):
        engine.step(3 * joints.kp * (angles - engine.position) - joints.kd * engine.velocity)


def standing(count):
    pose, angles = neutral_pose(CHARACTER), np.tile(CHARACTER.joints.home, (count, 1))
    angles[:, : len(CHARACTER.body)] = pose.joints
    return Pose(np.tile(pose.position, (count, 1)), np.tile(pose.attitude, (count, 1)), angles)


def test_each_robot_stands_on_its_own_floor_and_slides_as_coulomb_says(gazebo):
    pose = standing(2)
    engine = placed(GazeboPhysics(CHARACTER, 2, 0.002), pose, floor_friction=(0.01, 0.06))
    reference = placed(
        Physics(CHARACTER, CHARACTER.joints, 2, 0.002, 1), pose, floor_friction=(0.01, 0.06)
    )
    hold(engine, pose.joints, 0.2)
    assert engine.feet_down.all()
    np.testing.assert_allclose(engine.torso_position, pose.position, atol=0.01)
    engine.push(np.array([0, 1.0, 0]))
    hold(engine, pose.joints, 0.6)
    assert np.ptp(reference.friction) > 0.01
    slowed = 1 - engine.torso_motion[:, 5]
    np.testing.assert_allclose(slowed, reference.friction * GRAVITY * 0.6, atol=0.03)
    engine.close()


def test_the_legs_cannot_cross_nor_a_joint_leave_its_range(gazebo):
    pose, names = standing(1), CHARACTER.joints.names
    pose.position[:, 2] = 5
    aim, rolls = pose.joints.copy(), [names.index(f"{side}_hip_roll") for side in ("left", "right")]
    aim[:, rolls], aim[:, names.index("jaw")] = (-0.5, 0.5), 1.0
    engine = placed(GazeboPhysics(CHARACTER, 1, 0.002), pose)
    hold(engine, aim, 0.3)
    assert 0.2 < np.diff(engine.position[0, rolls]) < 0.6
    assert not engine.feet_down.any()
    assert engine.position[0, names.index("jaw")] == pytest.approx(0.6, abs=0.02)
    engine.close()


def test_it_sees_only_loopback_and_its_death_is_one_error(gazebo):
    engine = placed(GazeboPhysics(CHARACTER, 1, 0.002), standing(1))
    first = engine.server.process
    devices = Path(f"/proc/{first.pid}/net/dev").read_text().splitlines()[2:]
    assert [line.split(":")[0].strip() for line in devices] == ["lo"]
    engine.place(np.arange(1), standing(1), None)
    assert first.poll() is not None
    engine.server.process.kill()
    with pytest.raises(OlafError, match="Gazebo ended with status -9"):
        engine.step(np.zeros((1, len(CHARACTER.joints))))


def test_without_gazebo_the_error_names_the_command_that_installs_it(monkeypatch, tmp_path):
    monkeypatch.setenv("OLAF_GAZEBO", str(tmp_path))
    with pytest.raises(OlafError, match=f"OLAF_GAZEBO={tmp_path} .* tools/install-gazebo"):
        find_gazebo()
    monkeypatch.delenv("OLAF_GAZEBO")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setattr("olaf_sim.gazebo.installation._HAS_BINDINGS", "import no_such_module")
    with pytest.raises(OlafError, match=r"found no Gazebo .* tools/install-gazebo"):
        find_gazebo()


def test_masses_slope_load_sill_and_costume_act_as_in_mujoco(gazebo):
    variation = Variation(mass=0.1, centre_of_mass=0.012, costume=0.5, encoder_offset=0)
    floor, load = {"slope_deg": 3, "uphill_deg": 60}, {"mass": 1, "at": [0.05, 0.1, 0.1]}
    scene = Scene(format=1, floor=floor, load=load, boxes=[{"at": [0, 0], "size": [1, 1, 0.05]}])
    ends = []
    for sim in ("mujoco", "gazebo"):
        robot = SimulatedRobot(CHARACTER, variation=variation, sim=sim, scene=scene)
        robot.reset(neutral_pose(CHARACTER))
        joints, aim = robot.joints, robot.position
        aim[:, joints.names.index("neck_yaw")] = 0.8
        for _ in range(30):
            robot.step(Targets(aim, 3 * joints.kp[None], joints.kd[None]))
        assert robot.engine.feet_down.all()
        assert robot.engine.ground_height == pytest.approx(0.05)
        ends.append((robot.torso().position, robot.actuators.torque))
        robot.engine.close()
    np.testing.assert_allclose(ends[1][0], ends[0][0], atol=0.002)
    neck = slice(len(CHARACTER.legs), len(CHARACTER.body))
    np.testing.assert_allclose(ends[1][1][:, neck], ends[0][1][:, neck], atol=0.05)
