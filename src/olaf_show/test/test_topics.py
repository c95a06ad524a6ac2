import time

import pytest
from std_msgs.msg import Float64, UInt16

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_msgs.msg import JointTargets, Permit, ShowPose
from olaf_ros import qos
from olaf_ros.stamps import STALE_AFTER, header_at, stamp_of
from olaf_show.mechanisms import load_topics
from olaf_show.node import SILENCE, ShowNode

STEP = 20_000_000
TOPICS = """format: 1
topics:
  ear: {topic: ears/left, type: UInt16, range: [-1, 1], max_speed: 10,
        output: [2000, 1000], unpowered: 0}
  lamp: {table: {points: [[0, 0], [0.5, 0.2], [1, 1]]}}
"""


class Board:
    """What listens to the topics, with the animation and the supervisor."""

    def __init__(self, probe, folder):
        (folder / "show.yaml").write_text(TOPICS)
        self.probe, self.node = probe, probe.host(ShowNode, character=str(folder))
        self.node.trigger_configure()
        self.node.trigger_activate()
        self.ear = probe.listen(UInt16, "ears/left", qos.LATCHED)  # after the node has started
        self.lamp = probe.listen(Float64, "show/values/lamp", qos.LATCHED)
        self._targets = probe.listen(JointTargets, "show/targets")
        self._poses = probe.publisher(ShowPose, "show_pose")
        self._permits = probe.publisher(Permit, "permit")
        self.stamp = 0

    def permit(self, drive):
        self._permits.publish(Permit(header=header_at(self.stamp), drive=drive))
        self.probe.until(lambda: self.node._permitted == (self.stamp if drive else None))

    def pose(self, ticks=1, ear=5.0, lamp=0.25):
        self.stamp += ticks * STEP
        joints = self.node.character.show.names
        names, position = [*joints, "lamp", "ear"], [0.0] * len(joints) + [lamp, ear]
        self._poses.publish(ShowPose(header=header_at(self.stamp), name=names, position=position))
        self.probe.until(lambda: self._targets and stamp_of(self._targets[-1].header) == self.stamp)

    def next_ear(self):
        self.probe.until(lambda: self.ear)
        return self.ear.pop(0).data


def test_values_flow_only_while_the_motors_may_move(probe, folder):
    board = Board(probe, folder)
    assert board.next_ear() == 0
    board.pose(lamp=1.0)  # before any permit
    for pulse in (1400, 1300, 1200, 1100, 1000, 1000):  # at its speed, to the end of its range
        board.permit(True)
        board.pose()
        assert board.next_ear() == pulse
    board.permit(False)  # as on an emergency stop, or once he has sat down
    assert board.next_ear() == 0
    board.pose(lamp=1.0)

    board.permit(True)
    board.pose(ear=float("nan"), lamp=1.0)
    board.pose(ear=0.0)
    assert board.next_ear() == 1100  # from where it stopped
    board.pose(ticks=STALE_AFTER // STEP + 1, lamp=1.0)  # the supervisor has gone silent
    assert board.next_ear() == 0

    for stop in (
        lambda: board.node.poll(time.monotonic() + 2 * SILENCE),  # and so has the animation
        board.node.trigger_shutdown,
    ):
        board.permit(True)
        board.pose()
        assert board.next_ear() == 1000
        stop()
        assert board.next_ear() == 0
    assert {message.data for message in board.lamp} == {0.1}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("ears/left", "ears/1", "topics.ear: topic 'ears/1' must be words"),
        ("ears/left", "show/values/lamp", "topics.lamp: ear is published on show/values/lamp"),
        ("lamp:", "Jaw:", "topics.Jaw: a joint or a channel of the torso has this name"),
        ("lamp:", "a lamp:", "topics.a lamp: a name is a letter"),
        ("UInt16", "uint8", "topics.ear: 2000 does not fit in a uint8"),
        ("unpowered: 0", "unpowered: -1", "-1 does not fit in a uint16"),
        ("[-1, 1]", "[1, 2]", "home: 0 is beyond the range"),
        ("[0.5, 0.2]", "[0.5, 1.2]", "topics.lamp: not monotonic between point 2"),
        (", [1, 1]", "", "topics.lamp: too short"),
    ],
)
def test_a_mistake_is_refused_by_name(folder, old, new, message):
    (folder / "show.yaml").write_text(TOPICS.replace(old, new))
    with pytest.raises(OlafError, match=r"show\.yaml") as caught:
        load_topics(load_character(folder))
    assert message in str(caught.value)
