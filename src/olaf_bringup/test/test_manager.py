import pytest
from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import ChangeState, GetState
from rclpy.node import Node

from olaf_bringup.manager import LifecycleManager, TransitionFailed


@pytest.fixture
def manage(probe):
    """A manager of stand-in nodes, and the list of what they are asked."""
    node, asked = Node("manager", context=probe.context), []

    def make(names, refuses=None, absent=None, **options):
        for name in set(names) - {absent}:

            def answer(request, response, name=name):
                asked.append(f"{request.transition.label} {name}")
                response.success = asked[-1] != refuses
                return response

            node.create_service(ChangeState, f"{name}/change_state", answer)
        return LifecycleManager(node, names, **options), asked

    yield make
    node.destroy_node()


def no_obstacle(_):
    return ""


def test_up_in_order_and_down_in_reverse_even_past_a_failure(manage):
    manager, asked = manage(["a", "b"], refuses="shutdown b")
    manager.bring_up(no_obstacle)
    manager.take_down(no_obstacle)
    assert ", ".join(asked) == (
        "configure a, configure b, activate a, activate b, shutdown b, shutdown a"
    )


def test_a_node_whose_name_another_robot_shares_is_not_told_to_shut_down(manage, probe):
    manager, asked = manage(["a", "b"])
    manager.bring_up(no_obstacle)
    nodes = [Node(name, context=probe.context) for name in ("a", "b", "b")]
    probe.until(lambda: probe.node.get_node_names().count("b") == 2)
    asked.clear()
    manager.take_down(no_obstacle)
    for node in nodes:
        node.destroy_node()
    assert asked == ["shutdown a"]


def test_a_refusal_names_the_node_and_activates_nothing(manage):
    manager, asked = manage(["a", "b", "c"], refuses="configure b")
    with pytest.raises(TransitionFailed, match="b failed to configure"):
        manager.bring_up(no_obstacle)
    manager.take_down(no_obstacle)
    assert asked == ["configure a", "configure b", "shutdown a"]


def test_an_absent_node_is_named_with_the_timeout(manage):
    manager, _ = manage(["a"], absent="a", timeout=0)
    with pytest.raises(TransitionFailed, match="a failed to configure: no answer within 0 s"):
        manager.bring_up(no_obstacle)


def test_a_lost_answer_is_made_up_for_by_the_node_s_state(probe, monkeypatch):
    monkeypatch.setattr("olaf_bringup.manager.ASK_STATE_AFTER", 0.2)
    node, states = Node("manager", context=probe.context), ["unconfigured"]

    def change(request, response):
        states.append({"configure": "inactive", "activate": "active"}[request.transition.label])
        return response

    node.create_service(ChangeState, "a/change_state", change).send_response = lambda *_: None
    node.create_service(
        GetState, "a/get_state", lambda *_: GetState.Response(current_state=State(label=states[-1]))
    )
    LifecycleManager(node, ["a"]).bring_up(no_obstacle)
    node.destroy_node()
    assert states == ["unconfigured", "inactive", "active"]
