"""One test for each private member of rclpy that is used, to fail when a release changes it."""

import pytest
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rclpy.executors import SingleThreadedExecutor
from rclpy.experimental import EventsExecutor
from rclpy.lifecycle import LifecycleNode
from std_msgs.msg import String

from olaf_ros import internals


def bare(**options):
    return LifecycleNode("bare", **options)


def test_messages_are_taken_with_their_facts_and_no_executor(probe):
    subscription = probe.node.create_subscription(String, "words", lambda _: None, 5)
    words = probe.publisher(String, "words")
    for word in "ab":
        words.publish(String(data=word))
    words.wait_for_all_acked()
    (first, earlier), (second, later) = internals.take(subscription)
    assert (first.data, second.data) == ("a", "b")
    assert 0 < earlier["source_timestamp"] <= later["source_timestamp"]
    assert later.keys() >= {"received_timestamp", "publication_sequence_number"}


@pytest.mark.parametrize("kind", [SingleThreadedExecutor, EventsExecutor])
def test_either_executor_gives_a_callback_the_facts(probe, kind):
    node, executor, heard = bare(context=probe.context), kind(context=probe.context), []
    subscription = node.create_subscription(String, "words", lambda _: None, 5)
    internals.call_with_info(subscription, lambda *given: heard.append(given))
    executor.add_node(node)
    probe.publisher(String, "words").publish(String(data="a"))
    probe.until(lambda: executor.spin_once(timeout_sec=0.02) or heard)
    executor.shutdown()
    node.destroy_node()
    assert heard[0][0].data == "a" and heard[0][1]["source_timestamp"] > 0


def test_a_parameter_s_value_is_known_before_it_is_declared(probe):
    assert internals.given_parameter(probe.host(bare, speed=-2.5), "speed") == -2.5


def test_the_lifecycle_s_services_are_withdrawn(probe):
    node = bare(context=probe.context)
    client = probe.node.create_client(ChangeState, "bare/change_state")
    probe.until(client.service_is_ready)
    internals.withdraw_lifecycle_services(node)
    node.destroy_node()
    probe.until(lambda: not client.service_is_ready())


def test_an_invalid_transition_is_reported_and_a_valid_one_made(probe):
    reports = []
    internals.refuse_invalid_transitions(probe.host(bare), reports.append)
    answers = [
        probe.call(ChangeState, "bare/change_state", transition=Transition(label=label)).success
        for label in ("activate", "configure")
    ]
    assert answers == [False, True]
    assert len(reports) == 1 and "no transition 'activate'" in reports[0]
