"""The quick paths, against rclpy's own conversions."""

import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nav_msgs.msg import Odometry
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import Joy
from std_msgs.msg import Empty, String

from olaf_core.rotations import from_euler
from olaf_core.signals import Command, Measurement, Targets, TorsoState
from olaf_msgs import msg
from olaf_ros import joints, packed, sensors
from olaf_ros.cdr import Layout, Reader
from olaf_ros.lifecycle import OlafNode
from olaf_ros.stamps import header_at

TEXT = st.text("abé☃_", max_size=9)
NUMBERS = st.lists(st.floats(allow_nan=False, width=32), max_size=3)
HEADER = st.builds(header_at, st.integers(0, 2 * 10**18), TEXT)
COUNT, FLAG, NAMES = st.integers(0, 2**32 - 1), st.booleans(), st.lists(TEXT, max_size=3)
MESSAGES = st.one_of(
    st.builds(
        msg.ActuatorStates, header=HEADER, epoch=COUNT, name=NAMES, position=NUMBERS, effort=NUMBERS
    ),
    st.builds(msg.DriverStatus, header=HEADER, name=TEXT, powered=FLAG, dropped=NAMES, fault=TEXT),
    st.builds(msg.PuppetInput, header=HEADER, walk=FLAG, presses=COUNT, clip=TEXT),
    st.builds(Joy, header=HEADER, axes=NUMBERS, buttons=st.lists(st.integers(-9, 9), max_size=3)),
    st.builds(Odometry, header=HEADER, child_frame_id=TEXT),
)
READERS = {}  # kept between examples, so that each meets layouts that are not its last


def flattened(value):
    """The leaves of a message, or of a reader's result, by name."""
    if names := getattr(value, "_fields", None) or getattr(value, "_fields_and_field_types", None):
        return {
            f"{name}.{rest}": leaf
            for name in names
            for rest, leaf in flattened(getattr(value, name)).items()
        }
    if isinstance(value, str) or not hasattr(value, "__len__"):
        return {"": value}
    return {"length": len(value)} | dict(enumerate(value))


@given(MESSAGES)
@settings(derandomize=True, deadline=None, max_examples=150, database=None)
def test_a_reader_gives_every_field_and_a_layout_writes_them_back(message):
    kind, data = type(message), serialize_message(message)
    read = READERS.setdefault(kind, Reader(kind))(data)
    assert isinstance(read, tuple)
    leaves = flattened(read)
    assert leaves == flattened(message)
    numbers = [v for k, v in leaves.items() if not isinstance(v, str) and "length" not in k]
    assert deserialize_message(Layout(message).write(*numbers), kind) == message


def test_names_that_change_places_are_not_mistaken_for_the_last_layout():
    read = Reader(msg.ShowPose)
    for names in (("ab", "cd"), ("cd", "ab")):
        assert read(serialize_message(msg.ShowPose(name=names, position=[1, 2]))).name == names


def test_a_big_endian_sender_is_understood():
    data = bytes(4) + struct.pack(">iII1s????3xI", 7, 8, 1, b"\0", True, False, True, False, 3)
    expected = msg.Permit(header=header_at(7_000_000_008), drive=True, rest=True, resets=3)
    assert flattened(Reader(msg.Permit)(data)) == flattened(expected)


def test_a_wrong_count_of_numbers_is_refused():
    with pytest.raises(ValueError, match="has 7 numbers, not 3"):
        packed.pack(msg.Permit, 0, True)


@pytest.mark.parametrize("names", [(), ("a",), ("knee", "hip", "é")])
def test_packed_messages_are_the_ordinary_ones(names):
    random, stamp = np.random.default_rng(len(names)), 1_700_000_000_123_456_789
    a, b, c, d = random.normal(size=(4, 1, len(names)))
    u, v, w, angles = 2 * random.normal(size=(4, 1, 3))
    targets, measured = Targets(a, b, c), Measurement(a, b, c, d, from_euler(angles), u, v)
    torso, header = TorsoState(u, from_euler(angles), v, w), header_at(stamp)
    command = Command(np.array([True]), u, a, random.normal(size=(1, 4)))
    pairs = [
        (
            packed.pack_targets(stamp, targets, names),
            joints.targets_message(header, targets, names),
        ),
        (
            packed.pack_command(stamp, command, names),
            joints.command_message(header, command, names),
        ),
        (packed.pack_imu(stamp, measured), sensors.imu_message(stamp, measured)),
        (
            packed.pack_odometry(stamp, "odom", torso),
            sensors.odometry_message(stamp, "odom", torso),
        ),
        (
            packed.pack_states(stamp, 5, measured, names),
            sensors.states_message(stamp, 5, measured, names),
        ),
    ]
    for data, message in pairs:
        found = flattened(deserialize_message(data, type(message)))
        assert found == pytest.approx(flattened(message), abs=1e-12)


def test_a_polled_subscription_keeps_its_newest_messages_from_the_executor(probe):
    node, pings = probe.host(lambda **options: OlafNode("polling", **options)), []
    node.active = True
    polled = node.polled(String, "words", depth=3)
    node.subscribe(Empty, "ping", pings.append)
    words, ping = probe.publisher(String, "words"), probe.publisher(Empty, "ping")
    for word in "abcde":
        words.publish(String(data=word))
    ping.publish(Empty())
    probe.until(lambda: pings)
    assert [Reader(String)(data).data for data, _ in polled.take()] == ["c", "d", "e"]
    assert not list(polled.take())
