"""The driver node in real time, as on a robot. The test is its supervisor and its policy.

A busy computer trips the watchdogs, so this arms again until it has seen what it wants.
"""

import subprocess
import sys
import time

import pytest
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState

from olaf_msgs.msg import ActuatorStates, DriverStatus, JointTargets, Permit
from olaf_ros.stamps import stamp_of

GOAL = 0.15  # rad


class Controller:
    def __init__(self, probe, lab):
        self.arming, self.states, self._body = False, [], lab.character.body
        self._pose = [(lab.reference | {"neck_yaw": GOAL})[name] for name in self._body.names]
        self._drive, self._resets, self._quiet = False, 0, 0
        self.statuses = probe.listen(DriverStatus, "drivers")
        self._permits = probe.publisher(Permit, "permit")
        self._targets = probe.publisher(JointTargets, "body/targets")
        self.answering = True
        probe.node.create_subscription(ActuatorStates, "body/states", self._answer, 1)

    def _answer(self, states):
        self.states.append(states)
        if not self.statuses:
            return
        status, body, header = self.statuses[-1], self._body, states.header
        if self.answering:
            self._quiet = 0 if status.fault else self._quiet + 1
            self._resets += bool(status.fault) and len(self.states) % 10 == 0
            ready = self.arming and self._quiet > 2 and not status.unready
            self._drive = not status.fault and (self._drive or ready)
            fields = {"name": body.names, "position": self._pose, "kp": body.kp, "kd": body.kd}
            self._targets.publish(JointTargets(header=header, **fields))
        drive = self._drive
        self._permits.publish(Permit(header=header, drive=drive, arm=drive, resets=self._resets))


@pytest.fixture
def lab(real_time_priority, make_lab, probe):
    lab = make_lab(free=True, rate=50, neck="unitree-a1", stepped=False)
    lab.rig.inject("neck", "delay", value=0.005)  # the bus then waits longer for this busy thread
    command = [sys.executable, "-c", "from olaf_hardware.node import main; main()", "--ros-args"]
    command += ["-p", f"wiring:={lab.wiring.path}", "-p", "buses:=neck"]
    with lab.rig, lab.rig.running(), subprocess.Popen(command) as driver:
        try:
            for id in (Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE):
                change = Transition(id=id)
                assert probe.call(ChangeState, "driver/change_state", transition=change).success
            yield lab
        finally:
            driver.terminate()


def test_it_ticks_on_the_wall_clock_moves_an_a1_and_damps_when_targets_stop(lab, probe):
    began, neck = time.time_ns(), lab.character.neck.names
    controller = Controller(probe, lab)
    probe.until(lambda: controller.states and stamp_of(controller.states[-1].header) > began)
    probe.until(lambda: len(controller.states) > 10 and controller.states[-1].name)
    stamps = [stamp_of(states.header) for states in controller.states]
    assert stamps[-1] <= time.time_ns()
    assert len({stamp % 20_000_000 for stamp in stamps}) == 1
    assert not any(frame.torque for joint in neck for frame in lab.frames(joint))

    def has_arrived():
        states = controller.states[-1]
        position = dict(zip(states.name, states.position, strict=True)).get("neck_yaw", 0)
        return abs(position - GOAL) < 0.01 and abs(lab.bench.position("neck_yaw") - GOAL) < 0.01

    controller.arming = True
    probe.until(lambda: has_arrived() and controller.statuses[-1].powered)
    controller.answering = False
    probe.until(lambda: controller.statuses[-1].fault)
    probe.until(lambda: not any(lab.frames(joint)[-1].torque for joint in neck))
    assert all(lab.frames(joint)[-1].kd > 0 for joint in neck)
