"""Hands the policy's step object the ticks that its node answered."""

import copy
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any

from olaf_core.character import Character
from olaf_core.signals import Targets
from olaf_eval.replay.comparison import differences
from olaf_eval.replay.stages import Inboxes, Pending, ignore
from olaf_policy import node as policy_node
from olaf_policy.controller import Controller
from olaf_policy.reference import Motions
from olaf_policy.step import PolicyStep
from olaf_ros.joints import BadMessage
from olaf_ros.ticks import Tick


class PolicyStage:
    """Where an input raced the tick, the recording cannot say whether the node had it in time.

    The tick is then taken each way, and the one that comes nearest to the recorded answer is kept.
    """

    def __init__(
        self, character: Character, policies: Path | None, inboxes: Inboxes, law: str
    ) -> None:
        self._inboxes, self._pending = inboxes, Pending()
        motions = Motions(character)
        controller = Controller(character, policies, motions=motions, gaits=True, law=law)
        self._policy = PolicyStep(controller)
        self._character = character
        self._permits: tuple[Any, Any] = (None, None)  # the last two
        self._epoch: int | None = None  # of the last tick that was answered
        self._last: tuple[int, Targets] | None = None
        self._known = False

    def permit(self, message: Any) -> None:
        self._permits = self._permits[1], message

    def tick(self, tick: Tick) -> None:
        imu, command, permit = self._read(tick)
        # A service such as `estop` replaces a permit between two ticks, at any moment.
        older = self._permits[0]
        replaced = [older] if permit and older and older.header == permit.header else []
        self._pending.put(tick, [imu], [command], [permit, *replaced])

    def answer(self, stamp: int, recorded: Targets, first: bool) -> Targets | None:
        """`first` is for the node's very first answer. None while its state is unknown."""
        self._known |= first
        if self._last and self._last[0] == stamp:
            return self._last[1]  # the driver asked again
        try:
            tick, *choices = self._pending.take(stamp)
        except BadMessage:
            if self._known:
                raise
            return None
        if self._epoch not in (None, tick.states.epoch):
            self._policy.reset()
            self._known = True
        self._epoch = tick.states.epoch
        if not self._known:
            return None
        for messages, newest in zip(choices, self._read(tick), strict=True):
            if newest and newest is not messages[0]:
                messages.append(newest)
        ways, outcomes = list(product(*choices)), []
        policies = [self._policy, *(self._copy() for _ in ways[1:])]
        for policy, (imu, command, permit) in zip(policies, ways, strict=True):
            policy.hear(policy_node.read_permit(permit, tick))
            with suppress(BadMessage):
                outcomes.append((policy, policy_node.answer(policy, tick, imu, command, ignore)))
        if not outcomes:
            raise BadMessage("its IMU reading is not in the recording, or a value is unusable")
        self._policy, best = min(outcomes, key=lambda each: differences(recorded, each[1]).max())
        self._last = stamp, best
        return best

    def _read(self, tick: Tick) -> tuple[Any, Any, Any]:
        imu, commands, permits = (
            self._inboxes[t] for t in ("imu/data", "policy_command", "permit")
        )
        return imu.current(tick), commands.previous(tick), permits.previous(tick)

    def _copy(self) -> PolicyStep:
        return copy.deepcopy(self._policy, {id(self._character): self._character})
