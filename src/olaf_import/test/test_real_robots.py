"""Two robots that others designed. They are not part of the project."""

from pathlib import Path

import mujoco
import numpy as np
import pytest

from olaf_core.character import load_character
from olaf_import.folder import write_folder
from olaf_import.importer import import_model
from olaf_motion.feasibility import check
from olaf_motion.style import load_style
from olaf_sim.actuators.geared import Geared
from olaf_sim.variation import Variation

ROBOTS = Path(__file__).parents[4] / "shared/robots"
pytestmark = pytest.mark.skipif(not ROBOTS.is_dir(), reason="needs the models in ../shared/robots")


def test_the_open_duck_mini_keeps_its_imu_its_masses_and_its_servos(tmp_path, unfitted):
    scene = ROBOTS / "open_duck_mini/mujoco/scene.xml"
    write_folder(tmp_path / "duck", import_model(scene).files)
    duck, source = load_character(tmp_path / "duck"), mujoco.MjModel.from_xml_path(str(scene))
    assert duck.neck.names == ("neck_pitch", "head_pitch", "head_yaw", "head_roll")
    random, body = np.random.default_rng(0), duck.body
    angles, speeds = random.uniform(body.lower, body.upper) / 2, random.uniform(0, 4, len(body))
    centres = []
    for model in (duck.model, source):
        data = mujoco.MjData(model)
        for name, angle, speed in zip(body.names, angles, speeds, strict=True):
            data.joint(name).qpos, data.joint(name).qvel = angle, speed
        mujoco.mj_forward(model, data)
        imu = data.site("imu")
        centres.append((data.subtree_com[1] - imu.xpos) @ imu.xmat.reshape(3, 3))
    np.testing.assert_allclose(*centres, atol=1e-6)
    assert duck.mass == pytest.approx(source.body_subtreemass[1])

    errors = np.minimum(random.uniform(0, 0.5, len(body)), body.upper - angles)  # half saturate
    for name, target in zip(body.names, angles + errors, strict=True):
        data.actuator(name).ctrl = target
    mujoco.mj_forward(source, data)
    joints = map(data.joint, body.names)
    theirs = [(joint.qfrc_actuator + joint.qfrc_passive)[0] for joint in joints]
    ours = Geared(body.actuators, 1, 0.004, Variation(), random)
    ours.drive(errors, speeds, body.kp, body.kd)
    np.testing.assert_allclose(ours.torque[0], theirs, atol=0.005)


def test_the_berkeley_humanoid_lite_gets_a_gait_within_its_stiff_ankles(tmp_path):
    model = ROBOTS / "berkeley_humanoid_lite/berkeley_humanoid_lite_biped.urdf"
    write_folder(tmp_path / "lite", import_model(model).files)
    robot = load_character(tmp_path / "lite")
    assert (len(robot.legs), len(robot.neck)) == (12, 0)
    assert check(robot, load_style(robot)).problems == []
    assert robot.commands.velocity[0, 1] > 0.3
