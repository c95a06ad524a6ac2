import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from olaf_core.signals import Command, Targets
from olaf_msgs.msg import JointTargets, PolicyCommand
from olaf_ros.cdr import Reader
from olaf_ros.joints import BadMessage, in_order, read_command, read_targets
from olaf_ros.packed import pack_command, pack_targets

JOINTS = ("hip", "knee", "ankle")
VALUES = {"hip": 1.0, "knee": 2.0, "ankle": 3.0, "tail": math.nan}


@settings(derandomize=True, deadline=None)
@given(st.permutations(list(VALUES)))
def test_any_order_and_other_joints_give_the_same_array(names):
    (position,) = in_order(JOINTS, names, position=[VALUES[name] for name in names])
    assert position.tolist() == [[1.0, 2.0, 3.0]]


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"name": ["hip", "knee", "tail"]}, "joint 'ankle' is missing"),
        ({"name": ["hip", "hip", "knee"]}, "joint 'hip' is repeated"),
        ({"kd": [1.0]}, "kd has 1 values for 3 names"),
        ({"position": [0.0, math.nan, 0.0]}, "position is not finite"),
        ({"kp": [0.0, math.inf, 0.0]}, "kp is not finite"),
        ({"effort": [1.0]}, "effort has 1 values for 3 names"),
        ({"velocity": [0.0, math.nan, 0.0]}, "velocity is not finite"),
        ({"kp": [0.0, -1.0, 0.0]}, "a gain is negative"),
    ],
)
def test_bad_targets_are_refused_with_the_reason(fields, reason):
    good = {"name": JOINTS, "position": [0.0] * 3, "kp": [1.0] * 3, "kd": [1.0] * 3}
    with pytest.raises(BadMessage, match=reason):
        read_targets(JointTargets(**good | fields), JOINTS)


@pytest.mark.parametrize("fields", [3, 5])
def test_targets_survive_the_wire_with_or_without_feed_forward(fields):
    sent = Targets(*np.random.default_rng(0).random((fields, 1, 3)))
    message = Reader(JointTargets)(pack_targets(0, sent, JOINTS))
    assert len(message.effort) == (3 if fields == 5 else 0)
    for name, values in vars(read_targets(message, JOINTS[::-1])).items():
        assert values.tolist() == getattr(sent, name)[:, ::-1].tolist()


def test_a_command_survives_the_wire_with_the_neck_in_another_order():
    sent = Command(
        walk=np.array([True]),
        velocity=np.array([[0.1, 0.2, 0.3]]),
        neck=np.array([[0.4, 0.5]]),
        torso=np.array([[0.6, 0.7, 0.8, -0.01]]),
    )
    message = Reader(PolicyCommand)(pack_command(0, sent, ("yaw", "pitch")))
    read = read_command(message, ("pitch", "yaw"))
    assert read.walk.tolist() == [True]
    assert read.neck.tolist() == [[0.5, 0.4]]
    assert read.velocity.tolist() == sent.velocity.tolist()
    assert read.torso.tolist() == sent.torso.tolist()
