"""The yardstick: the least that an rclpy node can do with a body state, which is to send it on."""

from rclpy.node import Node

from olaf_msgs.msg import ActuatorStates
from olaf_ros import qos
from olaf_ros.spinning import make_executor, ros_session

TOPIC = "relayed"
ALONE_IN, ALONE_OUT = "probe", "probe_relayed"  # for a copy of a state that wakes nobody else


def main() -> None:
    with ros_session() as stop:
        node, executor = Node("relay"), make_executor()
        for source, topic in (("body/states", TOPIC), (ALONE_IN, ALONE_OUT)):
            publisher = node.create_publisher(ActuatorStates, topic, qos.STREAM)
            node.create_subscription(ActuatorStates, source, publisher.publish, qos.STREAM)
        executor.add_node(node)
        while not stop.is_set():
            executor.spin_once(timeout_sec=0.1)
        executor.shutdown()
        node.destroy_node()
