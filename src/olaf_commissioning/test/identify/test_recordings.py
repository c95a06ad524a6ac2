"""Sweeps from files: of the simulated robot, and of an actuator that another program drove."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from rclpy.serialization import serialize_message

from olaf_cli import main as cli
from olaf_commissioning.identify import findings
from olaf_commissioning.identify.files import read_table
from olaf_commissioning.identify.fit import Estimate
from olaf_commissioning.identify.plan import SweepPlan
from olaf_commissioning.identify.plant import Plant, Truth
from olaf_commissioning.identify.sweep import Unclear
from olaf_commissioning.identify.writing import write_values
from olaf_core import TICK
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_core.signals import Targets
from olaf_description import OLAF
from olaf_hardware.emulation.device import Shaft
from olaf_motion.standing import neutral_pose
from olaf_msgs.msg import ActuatorStates, JointTargets
from olaf_recording.bag import Bag
from olaf_recording.topics import ALWAYS, Entry
from olaf_ros.stamps import header_at
from olaf_sim.robot import SimulatedRobot
from olaf_sim.variation import Variation

FILE = load_character(OLAF).file
JOINT, TYPE = FILE.joints["left_knee"], FILE.actuator_of("left_knee")
TRUTH = Truth.draw(TYPE, 0.002, 0.5, False, 1)
WHOLE = (0.0, np.inf)


def logged(amplitude=0.15, **stops):
    """Rows of time, target, position and torque, with each target sent straight to the drive."""
    shaft, plan = Shaft(kp=JOINT.kp, kd=JOINT.kd), SweepPlan(amplitude, 8 * amplitude, 100)
    plant, rows = Plant(shaft, TRUTH, **stops), []
    for time in np.arange(-0.6, 3.6, 0.005):
        shaft.target = plan.chirp(max(time, 0))[0]
        rows += [(time, shaft.target, shaft.position, shaft.torque)] * int(time >= 0)
        for _ in range(5):
            plant.step()
    return np.array(rows)


ROWS = logged()


def saved(tmp_path, rows=ROWS, header="time,goal,position,torque"):
    path = tmp_path / "log.csv"
    np.savetxt(path, rows, "%.6f", ",", header=header, comments="")
    return path


def fitted(path):
    sweep = read_table(path, JOINT, (), WHOLE)
    return findings.identify(sweep, TYPE, findings.Rigging(Estimate(TRUTH.link, 0), None))


def test_another_program_s_log_gives_the_hidden_values(tmp_path):
    found, truth = fitted(saved(tmp_path)), TRUTH.actuator
    assert found.changes["delay"] == pytest.approx(truth.delay, abs=0.001)
    assert found.changes["gain"] == pytest.approx(truth.gain, rel=0.1)
    assert found.changes["static_friction"] == pytest.approx(truth.static_friction, rel=0.15)
    assert abs(found.fit.values["load"]) == pytest.approx(TRUTH.load, rel=0.1)
    assert "one pair of gains" in found.cautions[0]
    assert "viscous_friction" in found.untold  # one kd cannot tell it from the damping


def test_a_spreadsheet_s_copy_in_ms_and_degrees_reads_the_same(tmp_path):
    clean = read_table(saved(tmp_path), JOINT, (), WHOLE)
    rows = ROWS * [1000, 180 / np.pi, 180 / np.pi, 1]
    path = saved(tmp_path, rows, "Time (ms),Goal Position [deg],Present Position [deg],Effort")
    text = "Knee test\n\n" + path.read_text().replace(",", ";").replace(".", ",")
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    copy = read_table(path, JOINT, (), WHOLE)
    for name in ("time", "target", "position", "torque"):
        np.testing.assert_allclose(getattr(copy, name), getattr(clean, name), atol=2e-6)


@pytest.mark.parametrize(
    ("angle", "scale", "torque", "per_nm"),
    [
        ("°", 180 / np.pi, "kg·cm", 10.19716),
        ("rev", 0.5 / np.pi, "oz-in", 141.6119),
        ("mrad", 1e3, "mN·m", 1e3),
    ],
)
def test_other_units_are_converted(tmp_path, angle, scale, torque, per_nm):
    names = f"Time (msecs),Goal ({angle}),Position ({angle}),Torque ({torque})"
    path = saved(tmp_path, ROWS * [1000, scale, scale, per_nm], names)
    sweep = read_table(path, JOINT, (), WHOLE)
    read = np.column_stack([sweep.time + ROWS[0, 0], sweep.target, sweep.position, sweep.torque])
    np.testing.assert_allclose(read, ROWS, atol=1e-5)


@pytest.mark.parametrize("torque", ["Torque (%)", "torque_mA"])
def test_what_is_only_proportional_to_torque_is_left_out(tmp_path, torque):
    names = ("time", "goal", "position", torque)
    path = saved(tmp_path, header=",".join(names))
    assert read_table(path, JOINT, (), WHOLE).torque is None
    with pytest.raises(OlafError, match="is not in N·m"):
        read_table(path, JOINT, names, WHOLE)


def test_the_installed_olaf_is_refused_and_a_copy_keeps_its_old_values(
    tmp_path, folder, identify, capsys
):
    path, before = saved(tmp_path), (folder / "character.yaml").read_bytes()
    for more in (["--recording", str(path)], []):
        assert cli.main(["identify", "left_knee", "--out", str(tmp_path), *more]) == 2
        assert "installed package" in capsys.readouterr().err
    status, report, _ = identify("left_knee", "--recording", path)
    assert (status, Path(report["backup"]).read_bytes()) == (0, before)
    assert (folder / "character.yaml").read_bytes() != before


@pytest.mark.parametrize(
    ("header", "scale", "complaint"),
    [
        ("time,a,position,torque", 1, "no column is obviously the target; give --columns"),
        ("time,goal,pos_1,pos_2", 1, "several columns could be the position"),
        ("time,goal,position,torque", [1, 652, 652, 1], "no angle in rad"),
        ("time,goal,position,torque", [1, 57, 57, 1], "no angle in rad"),
        ("time,goal,position,torque", [1000, 1, 1, 1], "put 'ms' in"),
        ("time,goal (mm),position (mm),torque", 1, "'mm' is not a known unit of angle"),
        ("time,goal,position,torque (N)", 1, "'n' is not a known unit of torque"),
        ("time,gate_target,position,format", 1, "this version reads 1"),
    ],
)
def test_a_log_that_could_be_misread_is_refused(tmp_path, header, scale, complaint):
    with pytest.raises(OlafError, match=complaint):
        read_table(saved(tmp_path, ROWS * scale, header), JOINT, (), WHOLE)


def test_a_sweep_too_small_to_tell_is_reported_and_nothing_written(tmp_path, identify, untouched):
    for rows in (logged(amplitude=0.008), ROWS[:200]):
        status, report, _ = identify("left_knee", "--recording", saved(tmp_path, rows))
        assert (status, report["problem"], untouched()) == (1, "too_small", True)


def test_a_joint_that_meets_an_obstacle_on_one_side_gives_no_values(tmp_path):
    with pytest.raises(Unclear, match="blocked"):
        fitted(saved(tmp_path, logged(stops=(-1, 0.08))))


def test_values_written_for_the_simulator_are_found_in_its_recording(folder, identify, tmp_path):
    hidden = {"delay": 0.017, "gain": 0.75, "static_friction": 0.08, "backlash": (0.0, 0.0)}
    write_values(folder, "eyebrow", hidden, False)
    character = load_character(folder)
    exact = Variation(target_delay=(0.005, 0.005), gain=0, joint_friction=0, torque_noise=0.02)
    robot = SimulatedRobot(character, variation=exact)
    robot.reset(neutral_pose(character))
    joints, plan, entries = robot.joints, SweepPlan(0.15, 1.2, 20), []
    at, targets = joints.names.index("eyebrow"), Targets(robot.position, joints.kp, joints.kd)
    targets = replace(targets, kp=np.where(np.arange(len(joints)) == at, 1, 2) * joints.kp[None])

    def record(topic, kind, stamp, **fields):
        values = {key: [float(np.ravel(each)[at])] for key, each in fields.items()}
        message = kind(header=header_at(stamp), name=["eyebrow"], **values)
        entries.append(Entry(stamp, stamp, topic, 0, serialize_message(message)))

    for tick in range(220):
        seen, stamp = robot.measure(), round((1 + tick) * TICK * 1e9)
        targets.position[0, at] = plan.chirp(max(tick - 40, 0) * TICK)[0]
        state = {"position": seen.position, "velocity": seen.velocity, "effort": seen.torque}
        record("show/states", ActuatorStates, stamp, temperature=seen.temperature, **state)
        law = {"position": targets.position, "kp": targets.kp, "kd": targets.kd}
        record("show/targets", JointTargets, stamp, **law)
        robot.step(targets)
    entries.append(Entry(stamp, stamp, "body/states", 0, serialize_message(ActuatorStates())))
    with (tmp_path / "run.mcap").open("wb") as file:
        bag = Bag(file, ALWAYS, {"format": "1", "namespace": "/"})
        bag.add(entries)
        bag.finish()
    (folder / "character.yaml").write_bytes((OLAF / "character.yaml").read_bytes())
    status, report, err = identify("eyebrow", "--recording", tmp_path / "run.mcap")
    assert status == 0, err
    assert report["values"]["delay"] == pytest.approx(hidden["delay"], abs=0.003)
    for key in ("gain", "static_friction"):
        assert report["values"][key] == pytest.approx(hidden[key], rel=0.15)
