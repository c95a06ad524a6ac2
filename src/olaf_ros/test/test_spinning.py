import subprocess
import sys

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from std_msgs.msg import Empty

from olaf_msgs.action import Say

NODE = """
import time
from rclpy.action import ActionClient
from olaf_msgs.action import Say
from std_msgs.msg import Empty
from olaf_ros.lifecycle import OlafNode
from olaf_ros.spinning import run

class Echo(OlafNode):
    def configure(self):
        self._configured.callback(time.sleep, 0.2)  # in which messages still come
        self._configured.callback(ActionClient(self, Say, "say").destroy)
        pong = self.publisher(Empty, "pong")
        self.subscribe(Empty, "ping", lambda _: pong.publish(Empty()))

run(lambda: Echo("echo"))
"""


def test_a_node_is_cleaned_up_and_started_again_while_messages_pour_in(probe):
    pongs, ping = probe.listen(Empty, "pong"), probe.node.create_publisher(Empty, "ping", 1)
    feedback = probe.node.create_publisher(Say.Impl.FeedbackMessage, "say/_action/feedback", 1)
    process = subprocess.Popen([sys.executable, "-c", NODE])

    def pour():
        assert not process.poll()
        ping.publish(Empty())
        feedback.publish(Say.Impl.FeedbackMessage())

    def change(*labels):
        for label in labels:
            step = Transition(label=label)
            assert probe.call(ChangeState, "echo/change_state", transition=step).success

    probe.node.create_timer(0.02, pour)
    try:
        for ending in (("deactivate", "cleanup"), ()):
            change("configure", "activate")
            pongs.clear()
            probe.until(lambda: len(pongs) > 3)
            change(*ending)
        client = probe.node.create_client(ChangeState, "echo/change_state")
        probe.until(client.service_is_ready)
        client.call_async(ChangeState.Request(transition=Transition(label="shutdown")))
        probe.until(lambda: process.poll() == 0)  # a finalized node exits
    finally:
        process.kill()
