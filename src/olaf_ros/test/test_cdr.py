"""The codec, against rclpy's own conversions."""

import struct
from functools import reduce
from operator import getitem

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from hypothesis import given, settings
from hypothesis import strategies as st
from nav_msgs.msg import Odometry
from rclpy.serialization import deserialize_message, serialize_message
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Imu, Joy
from std_msgs.msg import Empty

from olaf_core.signals import Command, Measurement, Targets, TorsoState
from olaf_msgs import msg
from olaf_ros import packed
from olaf_ros.cdr import Malformed, Reader, encode, stamp_in
from olaf_ros.schemas import definition
from olaf_ros.stamps import header_at

TEXT = st.text("abé☃_", max_size=9)
NUMBERS = st.lists(st.floats(allow_nan=False, width=32), max_size=3)
HEADER = st.builds(header_at, st.integers(0, 2 * 10**18), TEXT)
COUNT, FLAG, NAMES = st.integers(0, 2**32 - 1), st.booleans(), st.lists(TEXT, max_size=3)
PAIRS = st.lists(st.builds(KeyValue, key=TEXT, value=TEXT), max_size=2)
REPORTS = st.lists(st.builds(DiagnosticStatus, name=TEXT, values=PAIRS), max_size=2)
MESSAGES = st.one_of(
    st.builds(DiagnosticArray, header=HEADER, status=REPORTS),
    st.builds(Empty),
    st.builds(
        msg.ActuatorStates, header=HEADER, epoch=COUNT, name=NAMES, position=NUMBERS, effort=NUMBERS
    ),
    st.builds(msg.DriverStatus, header=HEADER, name=TEXT, powered=FLAG, dropped=NAMES, fault=TEXT),
    st.builds(msg.PuppetInput, header=HEADER, walk=FLAG, presses=COUNT, clip=TEXT),
    st.builds(Joy, header=HEADER, axes=NUMBERS, buttons=st.lists(st.integers(-9, 9), max_size=3)),
    st.builds(Odometry, header=HEADER, child_frame_id=TEXT),
)
READERS = {}  # kept between examples, so that each meets layouts that are not its last


def plain(value):
    """A message, or a reader's result, as dictionaries and lists."""
    names = getattr(value, "_fields", getattr(value, "_fields_and_field_types", None))
    if names is not None:
        return {name: plain(getattr(value, name)) for name in names}
    if isinstance(value, bytes):
        return ord(value)
    return value if isinstance(value, str) or np.isscalar(value) else list(map(plain, value))


@given(MESSAGES)
@settings(derandomize=True, deadline=None, max_examples=150, database=None)
def test_it_reads_what_rclpy_writes_and_writes_what_rclpy_reads(message):
    kind, data = type(message), serialize_message(message)
    assert plain(READERS.setdefault(kind, Reader(kind))(data)) == plain(message)
    assert deserialize_message(encode(kind, plain(message)), kind) == message
    with pytest.raises(Malformed):
        Reader(kind)(data[: len(data) // 2])


@given(MESSAGES, st.integers(0, 200), st.binary(min_size=1, max_size=4))
@settings(derandomize=True, deadline=None, max_examples=100, database=None)
def test_damaged_bytes_are_read_or_refused(message, at, noise):
    data = serialize_message(message)
    at %= len(data)
    try:
        read = Reader(type(message))(data[:at] + noise + data[at + len(noise) :])
    except Malformed:
        return
    assert plain(read).keys() == plain(message).keys()


def test_names_that_change_places_are_not_mistaken_for_the_last_layout():
    read = Reader(msg.ShowPose)
    for names in (("ab", "cd"), ("cd", "ab")):
        assert read(serialize_message(msg.ShowPose(name=names, position=[1, 2]))).name == names


def test_a_big_endian_sender_is_understood():
    data = bytes(4) + struct.pack(">iII1s3xIId", 7, 8, 1, b"\0", 0, 1, 0.5)
    expected = msg.ShowPose(header=header_at(7_000_000_008), position=[0.5])
    assert plain(Reader(msg.ShowPose)(data)) == plain(expected)
    assert stamp_in(data) == 7_000_000_008


def test_fields_are_packed_by_name_and_a_mistake_is_refused():
    data = packed.pack(msg.Permit, 5, resets=3, drive=np.True_)
    expected = msg.Permit(header=header_at(5), drive=True, resets=3)
    assert deserialize_message(data, msg.Permit) == expected
    with pytest.raises(TypeError, match="Permit has no field drvie"):
        packed.pack(msg.Permit, 0, drvie=True)
    with pytest.raises(ValueError, match="velocity has 3 values, not 2"):
        packed.pack(msg.PuppetInput, 0, velocity=[1, 2])


def test_stored_bytes_are_read_by_their_own_definition():
    """Since then `gone` was removed, `name` and `position` changed places and the header came."""
    stored = """# A comment
        uint8 LIMIT = 3
        Gone[] gone
        float32[<=9] position  # rad
        string<=20[] name ["default"]
        ====
        MSG: olaf_msgs/Gone
        int16 x"""
    data = b"\0\1\0\0" + struct.pack("<Ih2xIfII4s", 1, 9, 1, 0.5, 1, 4, b"jaw")
    expected = msg.ShowPose(name=["jaw"], position=[0.5])
    assert plain(Reader(msg.ShowPose, stored)(data)) == plain(expected)


@pytest.mark.parametrize(
    ("stored", "reason"),
    [
        ("float64 name", "field 'name' is not string"),
        ("Nothing other", "does not define olaf_msgs/Nothing"),
        ("ShowPose again", "does not define olaf_msgs/ShowPose"),
        ("string[999999999] other", "ends too soon"),
    ],
)
def test_a_definition_that_cannot_be_followed_is_refused(stored, reason):
    with pytest.raises(Malformed, match=reason):
        Reader(msg.ShowPose, stored)(b"\0\1" + bytes(30))


def test_a_type_s_own_definition_reads_it():
    message = Odometry(header=header_at(3, "odom"), child_frame_id="base_link")
    read = Reader(Odometry, definition("nav_msgs/msg/Odometry"))
    assert plain(read(serialize_message(message))) == plain(message)


@pytest.mark.parametrize("names", [(), ("a",), ("knee", "hip", "é")])
def test_signals_are_packed_into_the_fields_of_their_names(names):
    random, stamp = np.random.default_rng(len(names)), 1_700_000_000_123_456_789
    a, b, c, d = random.normal(size=(4, 1, len(names)))
    u, v, w, angles = 2 * random.normal(size=(4, 1, 3))
    turn, torso = Rotation.from_rotvec(angles), random.normal(size=(1, 4))
    measured = Measurement(a, b, c, d, turn.as_matrix(), u, v)

    def check(kind, data, expected):
        found = plain(deserialize_message(data, kind))
        assert found["header"]["stamp"] == {"sec": 1_700_000_000, "nanosec": 123_456_789}
        for path, values in expected.items():
            field = reduce(getitem, path.split("."), found)
            field = list(field.values()) if isinstance(field, dict) else field
            assert field == pytest.approx(np.ravel(values).tolist(), abs=1e-12), path

    data = packed.pack_targets(stamp, Targets(a, b, c), names)
    check(msg.JointTargets, data, {"name": names, "position": a, "kp": b, "kd": c})
    data = packed.pack_command(stamp, Command(np.array([True]), u, a, torso), names)
    check(msg.PolicyCommand, data, {"velocity": u, "torso": torso, "neck_position": a})
    data = packed.pack_states(stamp, 5, measured, names)
    check(msg.ActuatorStates, data, {"position": a, "velocity": b, "effort": c, "temperature": d})
    xyzw = turn.as_quat(canonical=True)
    expected = {"orientation": xyzw, "angular_velocity": u, "linear_acceleration": v}
    check(Imu, packed.pack_imu(stamp, measured), expected)
    data = packed.pack_odometry(stamp, "odom", TorsoState(u, turn.as_matrix(), v, w))
    pose = {"pose.pose.position": u, "pose.pose.orientation": xyzw}
    twist = {"twist.twist.linear": turn.inv().apply(v), "twist.twist.angular": w}
    check(Odometry, data, pose | twist)
