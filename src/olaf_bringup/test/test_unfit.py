"""What forbids arming a real robot travels from the node that drives him to the supervisor."""

import shutil

import numpy as np
import pytest
from sensor_msgs.msg import Imu
from std_srvs.srv import Trigger

from olaf_control.node import BridgeNode
from olaf_core.character import load_character
from olaf_core.signals import Measurement
from olaf_description import OLAF
from olaf_hardware.reference import reference_pose
from olaf_msgs.msg import ActuatorStates, PolicyState
from olaf_policy.node import PolicyNode
from olaf_ros.packed import pack_imu, pack_states
from olaf_safety.node import SupervisorNode

TICK = 20_000_000  # ns
DELAYED = "armature: 0.0043", "armature: 0.0043\n    delay: 0.02"
IMPORTED = "\ngait:", "\nplaceholders: [The backlash.]\ngait:"


@pytest.mark.parametrize(
    ("driving", "edit", "cause"),
    [
        (PolicyNode, DELAYED, "walk.onnx is stale, since after its training delay of left_hip_yaw"),
        (BridgeNode, IMPORTED, "placeholder values from its import: (1) The backlash."),
    ],
)
def test_arm_is_refused_with_the_cause(cached_gait, probe, tmp_path, driving, edit, cause):
    folder = shutil.copytree(OLAF, tmp_path / "olaf")
    file = folder / "character.yaml"
    file.write_text(file.read_text(encoding="utf-8").replace(*edit), encoding="utf-8")
    supervisor = probe.host(SupervisorNode, character=str(folder), state_timeout=1000.0)
    for node in (supervisor, probe.host(driving, character=str(folder))):
        node.trigger_configure()
        node.trigger_activate()
    reports = probe.listen(PolicyState, "policy_state")
    imu, states = probe.publisher(Imu, "imu/data"), probe.publisher(ActuatorStates, "body/states")

    character = load_character(folder)
    names, pose = character.body.names, reference_pose(character)
    seated = np.array([[pose[name] for name in names]])
    level = np.eye(3)[None], np.zeros((1, 3)), np.array([[0, 0, 9.81]])
    measured = Measurement(seated, 0 * seated, 0 * seated, 0 * seated + 30, *level)
    stamp = 0

    def refusal():
        nonlocal stamp
        stamp += TICK
        imu.publish(pack_imu(stamp, measured))
        states.publish(pack_states(stamp, 1, measured, names))
        answer = probe.call(Trigger, "arm")
        assert not answer.success
        return answer.message

    probe.until(lambda: refusal() and reports)
    assert cause in reports[-1].unfit
    probe.until(lambda: cause in refusal())
