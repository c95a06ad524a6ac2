"""Every use of rclpy's private members, so that a new release of it breaks this file alone."""

from collections.abc import Callable, Iterator
from typing import Any

from lifecycle_msgs.srv import ChangeState
from rclpy.lifecycle import LifecycleNode
from rclpy.node import Node
from rclpy.subscription import Subscription

Info = dict[str, Any]  # rclpy's facts about a message, such as `source_timestamp` in ns


def take(subscription: Subscription) -> Iterator[tuple[Any, Info]]:
    """The messages that wait in a subscription, oldest first, with no executor."""
    take_message, kind = subscription.handle.take_message, subscription.msg_type
    for _ in range(subscription.qos_profile.depth):  # so that a flood cannot hold the caller
        if (taken := take_message(kind, subscription.raw)) is None:
            return
        yield taken


def call_with_info(subscription: Subscription, callback: Callable[[Any, Info], None]) -> None:
    """Have an executor call `callback` with each message and the facts about it.

    The plain executor passes them as two arguments, and the events executor as one pair.
    """
    subscription.callback = lambda *given: callback(*(given if len(given) == 2 else given[0]))
    subscription._callback_type = Subscription.CallbackType.WithMessageInfo


def given_parameter(node: Node, name: str) -> Any:
    """The value that the node was started with, even if declaring the parameter has failed."""
    return node._parameter_overrides[name].value


def withdraw_lifecycle_services(node: LifecycleNode) -> None:
    """rclpy leaves a destroyed node's services on offer, unanswered, until garbage is collected."""
    node._state_machine.destroy_when_not_in_use()


def refuse_invalid_transitions(node: LifecycleNode, report: Callable[[str], None]) -> None:
    """rclpy raises out of the executor when asked for a transition that does not exist."""
    change_state = node._service_change_state.callback

    def guarded(request: ChangeState.Request, response: ChangeState.Response) -> Any:
        valid = {row[0]: row[1] for row in node._state_machine.available_transitions}
        asked = request.transition.label or request.transition.id
        if asked in valid or asked in valid.values():
            return change_state(request, response)
        report(f"no transition {asked!r}; valid: {valid}")
        response.success = False
        return response

    node._service_change_state.callback = guarded
