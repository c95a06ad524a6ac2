import itertools
import math
import os
import shutil
import threading
from pathlib import Path

from sensor_msgs.msg import Imu

from olaf_description import OLAF
from olaf_dynamixel import table
from olaf_hardware import port
from olaf_hardware.imu.emulator import WitMotionEmulator


def findings(result, status="failed"):
    checks = [each for each in result.json["checks"] if each["status"] == status]
    assert status == "ok" or all(each["remedy"] for each in checks)
    return {(c["check"], c["subject"]): f"{c['detail']}; {c['remedy']}" for c in checks}


def unplug(robot, *buses):
    for bus in buses:
        robot.rig.inject(bus, "unplug")
        robot.rewire(lambda w, bus=bus: w["buses"][bus].update(port=f"{robot.wiring}.{bus}"))


def test_a_sound_robot_passes_and_gets_no_torque(robot):
    olaf = robot()
    result = olaf.run("doctor", "--json")
    assert (findings(result), findings(result, "warning")) == ({}, {})
    assert (result.status, result.json["ok"], olaf.mechanics.driven) == (0, True, set())
    checks = {check for check, _ in findings(result, "ok")}
    assert checks == {
        *["wiring", "calibration", "policy", "port", "actuators", "rate", "battery", "imu"],
        *["settings", "verified", "arming"],
    }
    assert "2.0 times kp, and their policy had them" in findings(result, "ok")["arming", "olaf"]


def test_nothing_is_written_to_a_new_imu(robot):
    imu = WitMotionEmulator(None)
    olaf, factory = robot(imu=imu), dict(imu.registers)
    unplug(olaf, "left_leg", "right_leg", "neck", "show")
    warnings = findings(olaf.run("doctor", "--json"), "warning")
    assert "not set up" in warnings["imu", olaf.ports["imu"]]
    assert (imu.registers, imu.saves) == (factory, 0)


def test_the_policy_that_is_checked_is_the_one_that_would_run(robot):
    olaf = robot()
    unplug(olaf, "left_leg", "right_leg", "neck", "show")  # which saves time
    flat = OLAF / "policies/flat_feet"
    for options, status in [(["--gait", "flat_feet"], "ok"), (["--policies", flat], "failed")]:
        assert ("policy", "olaf") in findings(olaf.run("doctor", *options, "--json"), status)


def test_every_fault_of_ports_actuators_and_files_is_named_in_one_run(robot, tmp_path, monkeypatch):
    olaf = robot()
    left, access = olaf.ports["left_leg"], os.access
    monkeypatch.setattr(os, "access", lambda p, m: access(p, m) and not (m and str(p) == left))
    unplug(olaf, "right_leg")
    timer = tmp_path / "adapters" / Path(olaf.ports["neck"]).name / "latency_timer"
    timer.parent.mkdir(parents=True)
    timer.write_text("16\n")
    monkeypatch.setattr(port, "_ADAPTERS", tmp_path / "adapters")
    olaf.rig.inject("neck", "silent", 2)
    olaf.rig.inject("show", "wrong_model", 3, 1020)
    olaf.rig.inject("show", "overload", 10)
    olaf.buses["show"].servos[7].table[table.BAUD] = 1
    olaf.rig.inject("imu", "freeze")
    olaf.calibration.unlink()
    character = shutil.copytree(OLAF, tmp_path / "olaf")
    file = character / "character.yaml"
    file.write_text(file.read_text().replace("kp: 45", "kp: 50"))
    result = olaf.run("doctor", "--character", character, "--json")
    expected = {
        ("calibration", str(olaf.calibration)): "run olaf calibrate",
        ("policy", "olaf"): "olaf train stand",
        ("verified", "IMU and joints"): "run olaf verify",
        ("port", "left_leg"): "usermod",
        ("port", "right_leg"): "does not exist",
        ("latency", "neck"): f"echo 0 | sudo tee {timer}",
        ("actuators", "neck_roll"): f"id 2 on {olaf.ports['neck']} does not answer",
        ("actuators", "right_arm_swing"): "is XM430-W350, not XH540-V150",
        ("actuators", "eyelid"): "answers at 57600 baud",
        ("actuators", "jaw"): "reports overload",
        ("imu", olaf.ports["imu"]): "frozen",
    }
    failed = findings(result)
    assert (result.status, failed.keys()) == (1, expected.keys())
    assert [key for key, words in expected.items() if words not in failed[key]] == []


def test_a_slow_bus_a_wrong_pose_a_flat_battery_and_an_imu_upside_down_are_named(robot):
    olaf = robot()
    unplug(olaf, "left_leg", "right_leg")
    olaf.rewire(lambda wiring: wiring["imu"].update(rotation=[math.pi, 0, 0]))
    olaf.rewire(lambda wiring: wiring["buses"]["show"].update(min_rate=50))
    olaf.rig.inject("show", "delay", value=0.016)
    olaf.bench.place("neck_yaw", 0.45)
    olaf.bench.shafts["jaw"].voltage = 20.5
    result = olaf.run("doctor")
    lines = result.out.splitlines()
    failed = {a.split()[1]: a + b for a, b in itertools.pairwise(lines) if "failed " in a}
    assert "arming needs 50 Hz" in failed["rate"] and "latency_timer" in failed["rate"]
    assert "neck_yaw: at least 0.45 rad from the rest pose" in failed["pose"]
    assert "20.5 V" in failed["battery"] and "imu.rotation" in failed["imu"]
    assert "the IMU's mounting" in failed["verified"]
    assert (result.status, lines[-1].split()[0]) == (1, "7")


def test_a_motor_that_answers_a_scan_and_then_fails_is_not_blamed_on_the_pose(robot):
    olaf = robot()
    unplug(olaf, "left_leg", "right_leg", "show")
    neck, shaft = olaf.buses["neck"], olaf.bench.shafts["neck_roll"]
    olaf.mechanics.step = lambda: shaft.kd and neck.inject("mute", 2)  # once the bus runs
    failed = findings(olaf.run("doctor", "--json"))
    assert "neck_roll" in failed["actuators", "neck"] and ("pose", "neck_roll") not in failed


def test_an_imu_on_a_topic_shows_the_torso_s_pitch(robot, probe):
    olaf = robot()
    unplug(olaf, "left_leg", "right_leg", "neck", "show")
    olaf.rewire(lambda wiring: wiring.update(imu={"topic": "sensor"}))
    publisher, done = probe.node.create_publisher(Imu, "sensor", 10), threading.Event()

    def publish(imu):
        imu.orientation.w, imu.orientation.y = math.cos(0.1), math.sin(0.1)
        imu.linear_acceleration.x, imu.linear_acceleration.z = -1.95, 9.61
        while not done.wait(0.01):
            imu.angular_velocity.z += 1e-6
            publisher.publish(imu)

    thread = threading.Thread(target=publish, args=(Imu(),))
    thread.start()
    try:
        result = olaf.run("doctor", "--json")
    finally:
        done.set()
        thread.join()
    assert "roll is +0° and its pitch +11°" in findings(result, "ok")["imu", "sensor"]
