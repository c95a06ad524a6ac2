from pathlib import Path

import pytest
from rosbags.highlevel import AnyReader
from rosbags.interfaces import QosDurability
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from olaf_core.errors import OlafError
from olaf_msgs.msg import ActuatorStates
from olaf_recording.node import entry_of
from olaf_recording.reader import TYPES, Recording
from olaf_recording.series import read_history
from olaf_recording.topics import ALWAYS, ON_REQUEST
from olaf_ros.schemas import definition

# Five ticks that release 0.1 recorded, less `diagnostics`. Its messages had fewer fields.
RELEASED = Path(__file__).with_name("released.mcap")


def agree(ours, theirs):
    if hasattr(theirs, "__msgtype__"):
        names = [name for name in vars(theirs) if name.islower() and name != "__msgtype__"]
        return all(agree(getattr(ours, name), getattr(theirs, name)) for name in names)
    if isinstance(ours, tuple):
        return all(agree(*pair) for pair in zip(ours, theirs, strict=True))
    return ours == theirs


def test_a_recording_of_an_earlier_release_is_read_whole_as_rosbags_reads_it():
    recording, newest = Recording(RELEASED), {}
    with AnyReader([RELEASED]) as other:
        for entry in recording.entries(TYPES):
            newest[entry.topic] = recording.read(entry)
            assert agree(newest[entry.topic], other.deserialize(entry.data, TYPES[entry.topic]))
    assert {"body/states", "imu/data", "policy_state", "permit", "odom"} <= newest.keys()
    assert (newest["status"].mode, newest["status"].skill) == ("off", "")
    assert "standing" in [mode for _, mode, _ in read_history(recording).modes]


def test_a_message_that_does_not_fit_its_type_or_its_names_is_refused(make):
    whole = make.states(0)
    with pytest.raises(OlafError, match=r"body/states is not a .* it ends too soon"):
        read_history(Recording(make.file([whole._replace(data=whole.data[:40])])))
    uneven = make.entry("body/states", ActuatorStates, 0, name=["knee"])
    with pytest.raises(OlafError, match="each have 1 values"):
        read_history(Recording(make.file([uneven])))


def test_a_latched_topic_is_marked_for_players(make):
    with AnyReader([make.file([make.status(0, "off")])]) as reader:
        (profile,) = reader.connections[0].ext.offered_qos_profiles
    assert profile.durability == QosDurability.TRANSIENT_LOCAL


@pytest.mark.parametrize(
    ("sent", "received", "logged"),
    [(120, 130, 130), (120, 201, 120), (120, 0, 120), (5, 201, 100), (900, 201, 200)],
)
def test_the_time_of_sending_stands_in_where_arrival_is_not_timed(sent, received, logged):
    """Cyclone DDS gives the moment of taking, here just after 200."""
    info = {"source_timestamp": sent, "received_timestamp": received}
    entry = entry_of("odom", b"", info | {"publication_sequence_number": None}, 100, 200)
    assert entry[:2] == (logged, sent)


def test_each_definition_has_the_type_hash_of_its_source():
    known, ours = get_typestore(Stores.ROS2_JAZZY), get_typestore(Stores.EMPTY)
    for path in (Path(__file__).parents[2] / "olaf_msgs" / "msg").iterdir():
        known.register(get_types_from_msg(path.read_text(), f"olaf_msgs/msg/{path.stem}"))
    for name in sorted({topic.type for topic in ALWAYS + ON_REQUEST}):
        ours.register(get_types_from_msg(definition(name), name))
        assert ours.hash_rihs01(name) == known.hash_rihs01(name)
