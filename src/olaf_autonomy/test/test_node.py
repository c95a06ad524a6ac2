"""The node over real topics."""

import pytest
from std_msgs.msg import String

from olaf_autonomy.node import AutonomyNode
from olaf_msgs.msg import AutonomyState, RobotStatus
from olaf_ros import qos


@pytest.fixture
def hosted(probe, cached_gait):
    node = probe.host(AutonomyNode, mood="happy")
    node.trigger_configure()
    node.trigger_activate()
    return node


def test_a_stop_or_a_fault_while_he_stands_up_switches_it_off(probe, hosted):
    """He has had no permit to walk, so none is withdrawn. A stop halfway up is a rest."""
    states = probe.listen(AutonomyState, "autonomy/state", qos.LATCHED)
    status = probe.node.create_publisher(RobotStatus, "status", qos.LATCHED)
    moods = probe.publisher(String, "autonomy/mood")

    def mood_in(mode):
        status.publish(RobotStatus(mode=mode))
        probe.until(lambda: hosted._status and hosted._status.mode == mode)
        return hosted.figures()["mood"]

    for end in ("resting", "fault"):
        assert [mood_in(mode) for mode in ("off", "arming", end)] == ["happy", "happy", "off"]
        moods.publish(String(data="Happy"))
        probe.until(lambda: hosted.figures()["mood"] == "happy")
    assert "sad" in probe.until(lambda: states)[-1].moods
