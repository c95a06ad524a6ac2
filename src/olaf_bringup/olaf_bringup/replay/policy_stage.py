"""What the policy node does in a tick, on its controller."""

import copy
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any

from olaf_bringup.replay.comparison import differences
from olaf_bringup.replay.stages import Inboxes, Pending
from olaf_core.character import Character
from olaf_core.signals import Command, Targets
from olaf_policy.controller import Controller
from olaf_policy.reference import Motions
from olaf_ros.joints import BadMessage, read_command
from olaf_ros.sensors import read_measurement
from olaf_ros.stamps import stamp_of
from olaf_ros.ticks import Tick

Power = tuple[bool, bool]  # drive and arm, as last permitted
_AT_START: Power = (True, False)


class PolicyStage:
    """Where an input raced the tick, the recording cannot say whether the node had it in time.

    The tick is then taken each way, and the one that comes nearest to the recorded answer is kept.
    """

    def __init__(self, character: Character, policies: Path | None, inboxes: Inboxes) -> None:
        self._character, self._inboxes, self._pending = character, inboxes, Pending()
        motions = Motions(character)
        self._controller = Controller(character, policies, motions=motions)
        self._constant = (character, motions, self._controller.policies)  # shared by its copies
        self._power = _AT_START
        self._permits: tuple[Any, Any] = (None, None)  # the last two
        self._epoch: int | None = None  # of the last tick that was answered
        self._last: tuple[int, Targets] | None = None
        self._known = False

    def permit(self, message: Any) -> None:
        self._permits = self._permits[1], message

    def tick(self, tick: Tick) -> None:
        if tick.restarted:
            self._power = _AT_START
        imu, command, permit = self._read(tick)
        # A service such as `estop` replaces a permit between two ticks, at any moment.
        older = self._permits[0]
        replaced = [older] if permit and older and older.header == permit.header else []
        self._pending.put(tick, self._power, [imu], [command], [permit, *replaced])
        self._power = _permitted(self._power, permit, tick)

    def answer(self, stamp: int, recorded: Targets, first: bool) -> Targets | None:
        """`first` is for the node's very first answer. None while its state is unknown."""
        self._known |= first
        if self._last and self._last[0] == stamp:
            return self._last[1]  # the driver asked again
        try:
            tick, power, *choices = self._pending.take(stamp)
        except BadMessage:
            if self._known:
                raise
            return None
        if self._epoch not in (None, tick.states.epoch):
            self._controller.reset()
            self._known = True
        self._epoch = tick.states.epoch
        if not self._known:
            return None
        for messages, newest in zip(choices, self._read(tick), strict=True):
            if newest and newest is not messages[0]:
                messages.append(newest)
        ways = [way for way in product(*choices) if way[0]]
        if not ways:
            raise BadMessage("its IMU reading is not in the recording")
        controllers = [self._controller, *(self._copy() for _ in ways[1:])]
        answers = [self._step(c, tick, power, *w) for c, w in zip(controllers, ways, strict=True)]
        best = min(range(len(ways)), key=lambda i: differences(recorded, answers[i]).max())
        self._controller, self._last = controllers[best], (stamp, answers[best])
        return answers[best]

    def _read(self, tick: Tick) -> tuple[Any, Any, Any]:
        imu, commands, permits = (
            self._inboxes[t] for t in ("imu/data", "policy_command", "permit")
        )
        return imu.current(tick), commands.previous(tick), permits.previous(tick)

    def _copy(self) -> Controller:
        return copy.deepcopy(self._controller, {id(each): each for each in self._constant})

    def _step(
        self, controller: Controller, tick: Tick, power: Power, imu: Any, message: Any, permit: Any
    ) -> Targets:
        measured = read_measurement(tick.states, imu, self._character.body.names)
        command = Command.still(self._character)
        if message:
            with suppress(BadMessage):
                command = read_command(message, self._character.neck.names)
        if not (permit and permit.walk):
            command.walk[:], command.velocity[:] = False, 0
        drive, arm = _permitted(power, permit, tick)
        return controller.step(
            measured, command, bool(permit and permit.rest), drive=drive, arm=arm
        )


def _permitted(before: Power, permit: Any, tick: Tick) -> Power:
    """A simulator's first tick is answered with "not yet" until every node is there."""
    if permit and (permit.drive or stamp_of(permit.header) > tick.epoch_start):
        return permit.drive, permit.arm
    return before
