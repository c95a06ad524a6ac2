"""Calls to the robot's services and actions, none of which is waited for."""

from collections.abc import Callable
from typing import Any

PATIENCE = 5.0  # s, for the answer of a service, or for a goal to be accepted
ABSENT = "no node offers this"

Report = Callable[[str, bool, str], None]  # a name, success and a message


class Calls:
    """Takes rclpy's clients, and reports each outcome once. Times are steady, in seconds."""

    def __init__(self, report: Report, asked: Callable[[str], None] = lambda name: None) -> None:
        self._report, self._asked = report, asked
        self._pending: list[Callable[[float], bool]] = []  # each says whether it has ended

    def refused(self, name: str, reason: str) -> None:
        """For a call that has its outcome at once. An empty reason is a success."""
        self._report(name, not reason, reason)

    def trigger(self, name: str, client: Any, now: float) -> None:
        if not client.service_is_ready():
            self._report(name, False, f"{ABSENT} service")
            return
        self._asked(name)
        answer, deadline = client.call_async(client.srv_type.Request()), now + PATIENCE

        def ended(now: float) -> bool:
            if answer.done():
                self._report(name, answer.result().success, answer.result().message)
            elif now > deadline:
                client.remove_pending_request(answer)
                self._report(name, False, f"no answer in {PATIENCE:g} s")
            return answer.done() or now > deadline

        self._pending.append(ended)

    def start(self, name: str, client: Any, goal: Any, now: float) -> None:
        """For an action whose result has `success` and `reason`."""
        if not client.server_is_ready():
            self._report(name, False, f"{ABSENT} action")
            return
        self._asked(name)
        accepted, deadline = client.send_goal_async(goal), now + PATIENCE
        outcome: Any = None

        def ended(now: float) -> bool:
            nonlocal outcome
            if not accepted.done():
                if now > deadline:
                    self._report(name, False, f"no answer in {PATIENCE:g} s")
                return now > deadline
            if not accepted.result().accepted:
                self._report(name, False, "the goal was rejected")
                return True
            outcome = outcome or accepted.result().get_result_async()
            if outcome.done():
                result = outcome.result().result
                self._report(name, result.success, result.reason)
            elif not client.server_is_ready():
                self._report(name, False, "its node went away")
                return True
            return outcome.done()

        self._pending.append(ended)

    def poll(self, now: float) -> None:
        self._pending = [ended for ended in self._pending if not ended(now)]
