import signal
import subprocess
import sys
from functools import partial

import pytest


@pytest.mark.parametrize(("joint", "by", "limit"), [("left_knee", -0.2, 2.0), ("jaw", 0.1, 0.2)])
def test_one_joint_goes_there_and_back_at_low_torque_and_is_let_go(robot, joint, by, limit):
    olaf = robot(joint)
    start, places = olaf.bench.position(joint), []
    step = olaf.mechanics.step
    olaf.mechanics.step = lambda: step() or places.append(olaf.bench.position(joint) - start)
    result = olaf.run("jog", joint, f"--by={by}", "--json")
    assert (result.status, result.json["torque_limit_nm"]) == (0, limit), result
    assert result.json["moved_rad"] == pytest.approx(by, abs=0.01)
    assert (max(places, key=abs), places[-1]) == pytest.approx((by, 0), abs=0.015)
    assert (olaf.mechanics.driven, olaf.bench.shafts[joint].kp) == ({joint}, 0)


def test_a_stuck_joint_gets_no_more_than_the_limit_even_before_calibration(robot):
    olaf = robot()
    olaf.calibration.unlink()
    shaft, torques = olaf.bench.shafts["left_hip_yaw"], []
    olaf.mechanics.step = lambda: torques.append(abs(shaft.kp * (shaft.target - shaft.position)))
    result = olaf.run("jog", "left_hip_yaw", "--torque", 1)
    assert (result.status, "did not follow" in result.err) == (1, True)
    assert 0.9 < max(torques) < 1.05  # the emulated encoder jitters


def test_a_joint_that_its_load_drags_away_is_let_go(robot):
    olaf = robot()
    shaft = olaf.bench.shafts["left_knee"]
    olaf.mechanics.step = lambda: setattr(shaft, "position", shaft.position + 0.05 * bool(shaft.kp))
    result = olaf.run("jog", "left_knee")
    assert (result.status, "strayed" in result.err, shaft.kp) == (2, True, 0)


def test_a_jog_that_is_too_far_or_too_strong_is_refused(robot):
    olaf = robot()
    for words, complaint in (
        ("neck_pitch --by 0.1", "beyond its range"),  # his head lies on that stop
        ("left_knee --by 30", "by must be"),
        ("left_knee --torque 7", "at most 6 N·m"),
        ("left_knee --torque nan", "found nan"),
    ):
        result = olaf.run("jog", *words.split())
        assert (result.status, complaint in result.err) == (2, True), result
    assert olaf.mechanics.driven == set()


def test_ctrl_c_in_mid_move_lets_go(robot):
    olaf = robot("left_knee")
    shaft, rig = olaf.bench.shafts["left_knee"], olaf.rig
    words = ["jog", "left_knee", "--by=-0.5", "--wiring", olaf.wiring, "--clock", rig.address]
    rig.server.fast = False
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    with subprocess.Popen([sys.executable, "-m", "olaf_cli", *words], preexec_fn=heed) as command:
        assert rig.run_until(lambda: shaft.kp or command.poll() is not None, 150)
        command.send_signal(signal.SIGINT)
        rig.run_until(lambda: command.poll() is not None, 150)
    assert (command.returncode, olaf.mechanics.driven, shaft.kp) == (130, {"left_knee"}, 0)
