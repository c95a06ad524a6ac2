"""Faults of the whole robot: drivers, IMU driver, policy and supervisor, each in its own process.

The shafts turn flywheels, so he is caught in his stand-up. The rows of the fault table that need
a floor are in `olaf_bringup`.
"""

import math
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.srv import ChangeState
from rclpy.executors import SingleThreadedExecutor
from sensor_msgs.msg import BatteryState, Imu, JointState
from std_srvs.srv import Trigger

from olaf_core import rotations
from olaf_hardware.imu.emulator import LEVEL
from olaf_msgs.msg import (
    ActuatorStates,
    DriverStatus,
    JointTargets,
    PolicyCommand,
    PuppetInput,
    RobotStatus,
)
from olaf_ros import qos

pytestmark = pytest.mark.long

MODULES = {
    "supervisor": "olaf_safety.node",
    "policy": "olaf_policy.node",
    "imu_driver": "olaf_hardware.imu.node",
    "show_driver": "olaf_hardware.node",
    "body_driver": "olaf_hardware.node",
}
# SIGUSR1 stands for a bug, which raises wherever the node happens to be.
PROGRAM = "import signal; signal.signal(signal.SIGUSR1, lambda *_: 1 / 0); import {} as m; m.main()"
GIVE_UP = 150  # s of real time


class Robot:
    """Time passes only in `run` and `until`. The test plays teleop, animation and show."""

    def __init__(self, lab):
        self.lab, self.rig, self._context = lab, lab.rig, rclpy.Context()
        self._context.init(args=[])
        self.node = rclpy.create_node(
            "operator", context=self._context, start_parameter_services=False
        )
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self.body, self.show = lab.character.body.names, lab.character.show.names
        self.status = self.listen(RobotStatus, "status", qos.LATCHED)
        self.states = []
        self._answers = [
            self.node.create_publisher(kind, topic, 10)
            for kind, topic in (
                (PuppetInput, "puppet"),
                (PolicyCommand, "policy_command"),
                (JointTargets, "show/targets"),
            )
        ]
        self.node.create_subscription(ActuatorStates, "body/states", self._answer, 10)
        self.processes, self._clients, self._done = {}, {}, False
        self._spinner = threading.Thread(target=self._spin)
        self._spinner.start()

    def listen(self, kind, topic, profile=100):
        messages = []
        self.node.create_subscription(kind, topic, messages.append, profile)
        return messages

    def _spin(self):
        while not self._done:
            self._executor.spin_once(timeout_sec=0.1)

    def _answer(self, states):
        self.states.append(states)
        header, neck, show = states.header, self.lab.character.neck, self.lab.character.show
        messages = (
            PuppetInput(header=header),
            PolicyCommand(header=header, neck_name=neck.names, neck_position=neck.home),
            JointTargets(
                header=header, name=show.names, position=show.home, kp=show.kp, kd=show.kd
            ),
        )
        for publisher, message in zip(self._answers, messages, strict=True):
            publisher.publish(message)

    def start(self):
        """Whichever nodes are not running."""
        devices = {"wiring": self.lab.wiring.path, "clock": self.rig.address, "patience": 3.0}
        checks = {"drivers": "body_driver,show_driver", "state_timeout": 1000.0}
        names = [
            n for n in MODULES if n not in self.processes or self.processes[n].poll() is not None
        ]
        while names and self._clients:
            self.node.destroy_client(self._clients.popitem()[1])
        for name in names:
            command = [sys.executable, "-c", PROGRAM.format(MODULES[name])]
            command += ["--ros-args", "-r", f"__node:={name}"]
            for key, value in (devices | checks).items():
                command += ["-p", f"{key}:={value}"]
            self.processes[name] = subprocess.Popen(command, start_new_session=True)
        for transition in (1, 3):  # configure, activate
            for name in names:
                request = ChangeState.Request()
                request.transition.id = transition
                assert self._call(ChangeState, f"{name}/change_state", request).success

    def close(self):
        for process in self.processes.values():
            process.kill()
            process.wait()
        self.rig.run_for(0.2)
        self._done = True
        self._spinner.join()
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()
        self.rig.close()

    def _call(self, kind, name, request):
        # A killed node's service lingers in DDS, so a new client's first request can be lost.
        if first := name not in self._clients:
            self._clients[name] = self.node.create_client(kind, name)
        client, answers = self._clients[name], queue.Queue()
        assert client.wait_for_service(GIVE_UP)
        for attempt in range(GIVE_UP // 3):
            if first or not attempt:
                client.call_async(request).add_done_callback(answers.put)
            with suppress(queue.Empty):
                return answers.get(timeout=3).result()
        raise AssertionError(f"no answer from {name}")

    def call(self, service):
        return self._call(Trigger, service, Trigger.Request())

    def run(self, seconds):
        self.rig.run_for(seconds)

    def until(self, condition):
        deadline = time.monotonic() + GIVE_UP
        while not (result := condition()):
            assert time.monotonic() < deadline, (self.status[-1:], self.call("arm").message)
            self.run(0.04)
        return result

    def says(self, mode, *words):
        """Waits in real time alone: a status may still be on its way to the test."""
        deadline = time.monotonic() + GIVE_UP / 5
        while (last := self.status[-1]).mode != mode or any(w not in last.reason for w in words):
            assert time.monotonic() < deadline, last
            time.sleep(0.01)
        return True

    def recover(self):
        """As an operator would: mend it, sit him down, and reset."""
        self.start()
        self.call("estop")
        for name in self.rig.cables:
            self.rig.inject(name, "heal")
        self.run(0.04)
        for joint in self.body:
            self.lab.bench.place(joint, self.lab.reference[joint])
            self.lab.bench.shafts[joint].velocity = 0.0
        self.run(0.04)
        self.call("reset")
        self.run(0.04)

    def try_to_arm(self):
        if self.status[-1].mode == "fault":
            self.call("reset")
        return self.call("confirm_pose").success and self.call("arm").success

    def arm(self):
        self.recover()
        self.until(self.try_to_arm)
        self.until(lambda: self.lab.has_torque(self.body + self.show))
        self.run(0.047)  # so that faults come between two ticks

    def signal(self, name, number, processes):
        """Returns the time of it."""
        pid = self.processes[name].pid
        if number == signal.SIGINT:
            os.killpg(pid, number)  # as a terminal does
        else:
            processes.signal(pid, number)
        return self.rig.now()

    def stays_limp(self, seconds=0.2):
        since = self.rig.now()
        self.run(seconds)
        frames = [self.lab.frames(joint, since) for joint in self.body + self.show]
        return all(frames) and not any(frame.torque for each in frames for frame in each)


@pytest.fixture
def robot(shared_robot):
    before = list(shared_robot.node.subscriptions)
    yield shared_robot
    for subscription in list(shared_robot.node.subscriptions)[len(before) :]:
        shared_robot.node.destroy_subscription(subscription)


@pytest.fixture(scope="module")
def shared_robot(cached_gait, make_lab):
    robot = Robot(make_lab(free=True, rate=125))
    try:
        robot.start()
        yield robot
    finally:
        robot.close()


def test_he_is_not_armed_before_the_pose_is_confirmed_or_where_legs_and_imu_disagree(robot):
    robot.until(lambda: robot.call("arm").message.startswith("cannot arm: the pose is not conf"))
    assert robot.stays_limp()

    imu = robot.rig.cables["imu"].bus
    tilt = rotations.from_euler(np.array([0.0, 0.6, 0.0]))
    imu.motion = LEVEL._replace(
        orientation=tuple(rotations.to_quaternion(tilt)), acceleration=tuple(9.81 * tilt[2])
    )
    robot.run(0.1)
    assert robot.call("confirm_pose").success
    refusal = robot.call("arm")
    assert not refusal.success
    assert "IMU" in refusal.message
    assert robot.stays_limp(0.1)
    imu.motion = LEVEL


def test_it_publishes_joints_battery_and_error_counts(robot):
    joints, battery, reports = (
        robot.listen(kind, topic)
        for kind, topic in (
            (JointState, "joint_states"),
            (BatteryState, "battery_state"),
            (DiagnosticArray, "diagnostics"),
        )
    )
    robot.rig.inject("neck", "drop", value=1)

    def errors():
        values = [pair for report in reports for pair in report.status[0].values]
        return {pair.key: int(pair.value) for pair in values if pair.key.endswith(" errors")}

    robot.until(lambda: battery and len(errors()) == 25 and sum(errors().values()) == 1)
    found = {
        n: p for message in joints for n, p in zip(message.name, message.position, strict=True)
    }
    assert found == pytest.approx(robot.lab.reference, abs=0.01)
    assert battery[-1].voltage == pytest.approx(24)
    assert math.isnan(battery[-1].percentage)
    stamps = [state.header.stamp.nanosec for state in robot.states[-20:]]
    assert {(b - a) % 10**9 for a, b in pairwise(stamps)} == {20_000_000}


def test_commands_while_off_or_in_fault_are_refused_with_the_reason(robot):
    body = robot.lab.character.body
    rogue = robot.node.create_publisher(JointTargets, "body/targets", 10)
    reports = robot.listen(DiagnosticArray, "diagnostics")

    def refused():
        header = robot.states[-1].header
        rogue.publish(
            JointTargets(header=header, name=body.names, position=body.home, kp=body.kp, kd=body.kd)
        )
        assert robot.stays_limp(0.02)
        return any("body/targets: ignored" in report.status[0].message for report in reports)

    robot.until(refused)
    robot.node.destroy_publisher(rogue)
    assert "in mode off" in robot.call("rest").message
    robot.arm()
    at = robot.rig.now()
    robot.call("estop")
    robot.run(0.1)
    assert robot.lab.reaction(robot.body + robot.show, at) <= 40
    assert robot.call("arm").message == "cannot arm in mode fault (emergency stop)"
    assert robot.stays_limp(0.1)


def test_a_silent_id_is_named_and_has_no_state(robot):
    robot.rig.inject("right_leg", "silent", 3)
    place = f"right_knee (id 3 on {robot.rig.ports['right_leg']})"
    robot.run(0.1)
    robot.call("reset")
    robot.until(lambda: place in robot.call("arm").message)
    robot.until(lambda: set(robot.body) - set(robot.states[-1].name) == {"right_knee"})
    assert not robot.try_to_arm()
    assert robot.stays_limp(0.3)


def test_an_overloaded_eye_drops_out_and_a_leg_s_error_latches_a_fault(robot):
    robot.arm()
    at = robot.rig.now()
    robot.rig.inject("show", "overload", 5)
    reports = robot.listen(DriverStatus, "drivers")
    robot.until(lambda: any(report.dropped for report in reports))
    (dropped,) = next(report.dropped for report in reports if report.dropped)
    assert "left_eye_yaw" in dropped
    assert "overload" in dropped
    assert robot.lab.reaction(["left_eye_yaw"], at) <= 40
    others = [joint for joint in robot.body + robot.show if joint != "left_eye_yaw"]
    assert all(frame.torque for joint in others for frame in robot.lab.frames(joint, at))
    assert robot.says("arming")

    at = robot.rig.now()
    robot.rig.inject("left_leg", "error", 3, 2)
    robot.run(0.1)
    assert robot.lab.reaction(others, at) <= 70
    assert robot.says("fault", "left_knee", "overcurrent")
    robot.rig.inject("left_leg", "heal")
    assert robot.stays_limp()


def test_lost_reads_reset_no_history_until_the_gap_is_long(robot):
    robot.arm()
    at, seen = robot.rig.now(), len(robot.states)
    for reads in (1, 3):
        robot.rig.inject("neck", "drop", value=3 * reads)
        robot.run(0.08)
    assert all(frame.torque for joint in robot.body for frame in robot.lab.frames(joint, at))
    states = robot.states[seen - 1 :]
    assert len({(state.epoch, len(state.name)) for state in states}) == 1
    at = robot.rig.now()
    robot.rig.inject("neck", "drop", value=3 * 30)
    robot.run(0.14)
    assert robot.lab.reaction(robot.body, at) <= 100
    assert robot.says("fault", "neck_", "no reply")


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["freeze", "zero_quaternion"])
def test_an_imu_that_repeats_is_no_alarm_and_one_that_fails_is_a_fault(robot, fault):
    robot.arm()
    readings = robot.listen(Imu, "imu/data")
    at = robot.rig.now()
    robot.rig.inject("imu", "repeat", value=0.3)
    robot.run(0.3)
    assert all(frame.torque for frame in robot.lab.frames("left_knee", at))
    at = robot.rig.now()
    robot.rig.inject("imu", fault)
    # A still sensor may repeat itself for 0.4 s, and counts as frozen at the next tick.
    allowed = 0.3 + 0.42 * (fault == "freeze")
    robot.run(allowed + 0.1)
    assert robot.lab.reaction(robot.body + robot.show, at) <= 1000 * allowed
    assert robot.says("fault", "IMU")
    assert readings
    assert all(abs(imu.orientation.w) > 0.99 for imu in readings)


@pytest.mark.parametrize("name", ["policy", "supervisor"])
@pytest.mark.slow
def test_a_killed_node_brings_damping_within_300_ms_and_nothing_re_arms(robot, processes, name):
    robot.arm()
    at = robot.signal(name, signal.SIGKILL, processes)
    robot.run(0.35)
    assert robot.lab.reaction(robot.body + robot.show, at) <= 300
    robot.start()
    robot.until(lambda: "no fresh targets" in robot.call("arm").message)
    assert robot.stays_limp(0.3)


def pause(robot, processes, name, seconds):
    """Of the computer, a node or the left leg's bus process. Returns the time of its start."""
    at, pid = robot.rig.now(), None
    if name != "computer":
        pid = left_leg(robot, processes) if name == "left_leg" else robot.processes[name].pid
        processes.signal(pid, signal.SIGSTOP)
    robot.rig.pause(seconds, pid)
    robot.run(seconds)
    if pid:
        processes.signal(pid, signal.SIGCONT)
    return at


def left_leg(robot, processes):
    buses = processes.children(robot.processes["body_driver"].pid)
    (leg,) = (pid for pid in buses if b"left_leg" in Path(f"/proc/{pid}/cmdline").read_bytes())
    return leg


def test_a_pause_of_200_ms_anywhere_is_ridden_out(robot, processes):
    robot.arm()
    reports, began = robot.listen(DiagnosticArray, "diagnostics"), robot.rig.now()
    for name in ("computer", "left_leg", *MODULES):
        at = pause(robot, processes, name, 0.2)
        robot.run(0.107)  # so that each begins at another point of the tick
        frames = robot.lab.frames("left_knee", at)
        assert robot.lab.has_torque(robot.body + robot.show), (name, robot.status[-1])
        if name == "computer":
            assert frames[0].time - at >= 200_000_000
        elif name == "policy":  # its gains are rising, and they wait with it
            assert len({f.kp for f in frames if 20e6 < f.time - at < 200e6}) == 1
    for joint in robot.body + robot.show:
        assert all(frame.torque for frame in robot.lab.frames(joint, began))
    assert robot.says("arming")
    assert any("rode out a pause" in each.status[0].message for each in reports)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["computer", "left_leg"])
def test_a_longer_pause_ends_in_damping(robot, processes, name):
    robot.arm()
    at = robot.rig.now()
    if name == "computer":  # nothing can be sent until it wakes
        pause(robot, processes, name, 0.29)
    else:
        processes.signal(left_leg(robot, processes), signal.SIGSTOP)
    robot.run(0.32)
    assert 200 < robot.lab.reaction(robot.body + robot.show, at) <= 300
    assert robot.says("fault")


def test_an_emergency_stop_does_not_wait_for_a_paused_policy(robot, processes):
    robot.arm()
    robot.signal("policy", signal.SIGSTOP, processes)
    robot.rig.pause(0.2, robot.processes["policy"].pid)
    robot.run(0.08)
    at = robot.rig.now()
    robot.call("estop")
    robot.run(0.12)
    robot.signal("policy", signal.SIGCONT, processes)
    assert robot.lab.reaction(robot.body + robot.show, at) <= 40


def test_a_hung_driver_damps_and_stays_so_when_it_wakes(robot, processes):
    robot.arm()
    at = robot.signal("body_driver", signal.SIGSTOP, processes)
    robot.run(0.34)
    assert robot.lab.reaction(robot.body + robot.show, at) <= 300
    robot.signal("body_driver", signal.SIGCONT, processes)
    robot.until(lambda: robot.status[-1].mode == "fault")
    assert robot.stays_limp()


def test_a_killed_bus_damps_every_other_and_a_reset_starts_it_again(robot, processes):
    robot.arm()
    leg = left_leg(robot, processes)
    at, epoch = robot.rig.now(), robot.states[-1].epoch
    processes.signal(leg, signal.SIGKILL)
    robot.run(0.1)
    assert robot.lab.reaction(robot.body[:6], at) <= 10
    assert robot.lab.reaction(robot.body + robot.show, at) <= 100
    assert robot.says("fault", "bus left_leg: its process died")
    robot.arm()
    assert robot.states[-1].epoch != epoch


def end(robot, processes, name, number):
    """Returns the time of the signal and the exit status, once nothing of the driver is left."""
    driver = robot.processes[name]
    buses = processes.children(driver.pid)
    family = buses + [processes.guardian(bus) for bus in buses]
    at = robot.signal(name, number, processes)
    if number == signal.SIGKILL:  # or the clock runs on while the kernel is still closing its files
        driver.wait(GIVE_UP)
    robot.run(0.14)
    # A guardian needs the clock for its stop frames, however late its bus process exits.
    robot.until(lambda: all(processes.stat(pid)[0] in "ZX" for pid in family))
    return at, driver.wait(GIVE_UP)


def test_when_the_body_s_driver_is_killed_every_motor_damps_within_100_ms(robot, processes):
    robot.arm()
    at, _ = end(robot, processes, "body_driver", signal.SIGKILL)
    assert robot.lab.reaction(robot.body, at) <= 15
    assert robot.lab.reaction(robot.show, at) <= 100
    robot.start()
    robot.until(lambda: robot.status[-1].mode == "fault")
    robot.until(lambda: all(robot.lab.frames(joint, at + 200_000_000) for joint in robot.body))
    assert robot.stays_limp(0.4)


def test_sigterm_leaves_damping(robot, processes):
    robot.arm()
    at, status = end(robot, processes, "body_driver", signal.SIGTERM)
    assert robot.lab.reaction(robot.body, at) <= 40
    assert status == 0


@pytest.mark.slow
def test_a_bug_in_the_show_s_driver_rests_him_and_ctrl_c_leaves_damping(robot, processes):
    robot.arm()
    at, status = end(robot, processes, "show_driver", signal.SIGUSR1)
    assert robot.lab.reaction(robot.show, at) <= 40
    assert status == 1
    robot.until(lambda: robot.status[-1].mode == "resting")
    assert all(frame.torque for frame in robot.lab.frames("left_knee", at))

    at, status = end(robot, processes, "body_driver", signal.SIGINT)
    assert robot.lab.reaction(robot.body, at) <= 40
    assert status == 0
