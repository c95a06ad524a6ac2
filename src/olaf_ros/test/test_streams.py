from sensor_msgs.msg import JointState

from olaf_ros.streams import LATEST, Streams


def test_a_fast_topic_never_reaches_the_executor_and_its_backlog_is_bounded(probe):
    seen = []
    streams = Streams(probe.node, (JointState, "joint_states", seen.append, LATEST))
    streams.read()
    joints = probe.publisher(JointState, "joint_states")
    witness = probe.listen(JointState, "joint_states")
    for angle in range(5):
        joints.publish(JointState(position=[angle]))
    probe.until(lambda: len(witness) == 5)
    assert seen == []
    streams.read()
    assert [list(state.position) for state in seen] == [[4]]
    streams.pause()
    probe.until(lambda: joints.get_subscription_count() == 1)
    streams.close()
