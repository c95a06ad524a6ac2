from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rclpy.serialization import serialize_message
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from olaf_msgs.msg import ActuatorStates, RobotStatus
from olaf_recording.cdr import Malformed, read_joint_values, read_status
from olaf_recording.schemas import definition
from olaf_recording.topics import ALWAYS, ON_REQUEST
from olaf_ros.stamps import header_at

STATES = "olaf_msgs/msg/ActuatorStates"
TEXT = st.text("ab°_", max_size=9)
JOINTS = st.lists(st.tuples(TEXT, *[st.floats(allow_nan=False)] * 4), max_size=4)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 2 * 10**18), TEXT, JOINTS)
def test_it_reads_what_rclpy_writes_and_refuses_half_of_it(stamp, frame, joints):
    names, *fields = zip(*joints, strict=True) if joints else [()] * 5
    values = dict(zip(("position", "velocity", "effort", "temperature"), fields, strict=True))
    header = header_at(stamp, frame)
    data = serialize_message(ActuatorStates(header=header, epoch=7, name=names, **values))
    assert read_joint_values(STATES, data) == (stamp, 7, names, fields)
    status = serialize_message(RobotStatus(header=header, mode="off", reason=frame))
    assert read_status(status) == (stamp, "off", frame)
    with pytest.raises(Malformed):
        read_joint_values(STATES, data[: len(data) // 2])


def test_arrays_of_another_length_than_the_names_are_refused():
    with pytest.raises(Malformed, match="each have 1 values"):
        read_joint_values(STATES, serialize_message(ActuatorStates(name=["knee"])))


def test_each_definition_has_the_type_hash_of_its_source():
    known, ours = get_typestore(Stores.ROS2_JAZZY), get_typestore(Stores.EMPTY)
    for path in (Path(__file__).parents[2] / "olaf_msgs" / "msg").iterdir():
        known.register(get_types_from_msg(path.read_text(), f"olaf_msgs/msg/{path.stem}"))
    for name in sorted({topic.type for topic in ALWAYS + ON_REQUEST}):
        ours.register(get_types_from_msg(definition(name), name))
        assert ours.hash_rihs01(name) == known.hash_rihs01(name)
