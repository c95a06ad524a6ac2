"""Serving actions whose result is `success` and a `reason`, and whose feedback is `progress`."""

from collections.abc import Callable
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.node import Node
from rclpy.task import Future

FEEDBACK_STEP = 0.02  # of progress
KEEP_RESULTS = 60  # s; every change of state publishes all the goals that are kept


class Goal:
    """An accepted goal, which the node's other callbacks carry on with."""

    def __init__(self, kind: Any, handle: Any) -> None:
        self._kind, self._handle = kind, handle
        self.request = handle.request
        self._reported = 0.0
        self._ended = Future()

    @property
    def cancelled(self) -> bool:
        return bool(self._handle.is_cancel_requested)

    def report(self, progress: float) -> None:
        if progress >= min(self._reported + FEEDBACK_STEP, 1.0) > self._reported:
            self._reported = progress
            self._handle.publish_feedback(self._kind.Feedback(progress=progress))

    def end(self, reason: str = "") -> None:
        """With success, unless there is a reason."""
        if not reason:
            self._handle.succeed()
        elif self.cancelled:
            self._handle.canceled()
        else:
            self._handle.abort()
        self._ended.set_result(self._kind.Result(success=not reason, reason=reason))

    async def result(self) -> Any:
        return await self._ended


def action_server(node: Node, kind: Any, name: str, take: Callable[[Goal], None]) -> ActionServer:
    """Every goal is accepted and given to `take`, since a rejection could not say why."""

    async def execute(handle: Any) -> Any:
        goal = Goal(kind, handle)
        take(goal)
        return await goal.result()

    return ActionServer(
        node,
        kind,
        name,
        execute,
        cancel_callback=lambda _: CancelResponse.ACCEPT,
        result_timeout=KEEP_RESULTS,
    )
