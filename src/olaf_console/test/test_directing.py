"""A page's commands, through the console's node to their topics, with no browser."""

import time
from unittest.mock import Mock

from geometry_msgs.msg import PointStamped
from nav_msgs.msg import Path
from std_msgs.msg import String

from olaf_console.node import ConsoleNode
from olaf_console.pages import Message
from olaf_msgs.msg import GoalState
from olaf_ros import qos


def test_each_command_reaches_its_topic_and_a_walk_ends_when_its_page_has_gone(probe):
    node, page = probe.host(ConsoleNode, port=0), Mock(answered=0.0)
    node.trigger_configure()
    node.trigger_activate()

    def send(heard, **fields):
        node._pages.inbox.put((page, Message(seen=time.monotonic(), **fields)))
        node.poll(time.monotonic())
        return heard

    for command, topic in ("gait", "gait"), ("mood", "autonomy/mood"):
        names = probe.listen(String, topic)
        probe.until(lambda c=command, n=names: send(n, command=c, words="shy"))
        assert names[0].data == "shy"
    moves, paths = probe.listen(PointStamped, "sim/move_visitor"), probe.listen(Path, "goal_path")
    probe.until(lambda: send(moves, command="move_visitor", points=[(1, 2)]))
    assert (moves[0].header.frame_id, moves[0].point.y) == ("world", 2)

    probe.until(lambda: send(paths, command="walk_to", points=[(1, 0), (2, 3)]))
    assert [each.pose.position.y for each in paths[0].poses] == [0, 3]
    state = probe.node.create_publisher(GoalState, "goal_state", qos.LATCHED)

    def cancelled():
        """The page is not among those that are open."""
        if paths[-1].poses:
            state.publish(GoalState(header=paths[-1].header, state="walking"))
        node._steer(time.monotonic(), walks=True, looks=True)
        return not paths[-1].poses

    probe.until(cancelled)
    node.trigger_deactivate()
    node.trigger_cleanup()
