"""All that the teleop node decides, with no ROS: messages and ticks in, puppet input out."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_core.rotations import heading
from olaf_motion.size import length_scale
from olaf_teleop.arbiter import Arbiter, OperatorInput
from olaf_teleop.gait_choice import GaitChoice
from olaf_teleop.gamepad_map import load_gamepad_map
from olaf_teleop.route import Route
from olaf_teleop.sources.autonomy import Autonomy
from olaf_teleop.sources.gamepad import SILENCE, Gamepad
from olaf_teleop.sources.goal import Goal
from olaf_teleop.sources.topics import Topics

Service = Literal["estop", "rest", "arm"]  # of the supervisor
Triple = tuple[float, float, float]


class Teleop:
    """Give it each message as it comes, and call `step` once a tick.

    `complain` is told the subject and the reason whenever an input is not obeyed as it came.
    """

    def __init__(
        self, character: Character, complain: Callable[[str, str], None] = lambda *_: None
    ) -> None:
        ranges = character.commands.velocity
        self.pad, self._topics = Gamepad(load_gamepad_map(character.folder), ranges), Topics(ranges)
        self.goal = Goal(ranges, length_scale(character), pivots=not character.file.skates)
        self._autonomy = Autonomy(ranges)
        self._arbiter = Arbiter(self.pad, self._topics, self.goal, fallback=self._autonomy)
        self.gaits = GaitChoice(character)
        self._complain = complain
        self.time = 0.0  # s, of the last tick
        self._upright = self._may_walk = True
        self._mode = self._refusal = ""
        self._pad_in_use = self._blocked = False
        self._stops: int | None = None

    def step(
        self, time: float, restarted: bool = False, may_walk: bool | None = None
    ) -> OperatorInput:
        """The input for the tick at `time`, in s. `may_walk` is the supervisor's, if known."""
        self.time = time
        if restarted:
            self._topics.velocity.clear()
            self._topics.gaze.clear()
            self.gaits.chosen = ""
            self.goal.halt("the robot was reset")
        # The pad lets go when walking is forbidden, and again when it is allowed, so that he
        # never sets off by himself.
        changed = may_walk is not None and may_walk != self._may_walk
        self._may_walk ^= changed
        if restarted or changed or not self._upright:
            self.pad.halt()
        if restarted or (changed and not may_walk):
            self._autonomy.halt()
        self._autonomy.allowed = self._upright and self._may_walk
        if not self._autonomy.allowed:
            self.goal.halt("he was stopped, or may not walk" if self._upright else self._refusal)
        puppet = self._arbiter.step(time)
        puppet.gait, driver = self.gaits.chosen, self._arbiter.driver
        if driver is not self.goal:
            self.goal.end(
                f"{'the gamepad' if driver is self.pad else 'a stick or cmd_vel'} took over"
            )
        if self._pad_in_use and not self.pad.connected(time):
            self._complain("joy lost", f"nothing usable for {SILENCE:g} s, so the pad is let go")
        self._pad_in_use = driver is self.pad and (puppet.walk or bool(puppet.posture.any()))
        return puppet

    def hear_status(self, mode: str, upright: bool, reason: str) -> None:
        """The fields of `status`. The reason is only passed on to the operator."""
        if self._upright and not upright:
            self._autonomy.halt()
        self._mode, self._upright = mode, upright
        self._refusal = f"the mode is {mode} ({reason})"
        if not upright:
            self.pad.halt()
            self.goal.halt(self._refusal)

    def hear_stops(self, count: int) -> None:
        """How often `stop` has been called. It is the only sign of one while he stands."""
        if self._stops not in (None, count):
            self.pad.halt()
            self._autonomy.halt()
            self.goal.halt("he was stopped")
        self._stops = count

    def hear_blocked(self, blocked: bool) -> None:
        """Whether the policy has found something in his way."""
        if blocked and not self._blocked:
            self.goal.end("blocked: something is in his way")
        self._blocked = blocked

    def hear_odometry(self, position: Array, rotation: Array) -> None:
        """The torso in `odom`. It is needed in each tick for which `goal` is walking."""
        if self.goal.walking:
            self.goal.locate(np.array([position[0], position[1], heading(rotation)]))

    def hear_goal(self, route: Route | None, frame: str = "odom") -> None:
        """Walk this route in place of any other; None cancels. `goal` says what becomes of it."""
        if route is None:
            self.goal.cancel()
        elif not self.goal.offer(route, frame) and not self.goal.walking:
            self._complain("goal ignored", "it repeats one from before he was stopped")

    def hear_gait(self, name: str) -> None:
        """Empty is the gait that he was started with."""
        try:
            self.gaits.choose(name)
        except OlafError as error:
            self._complain("gait refused", str(error))

    def hear_autonomy(self, puppet: OperatorInput | None) -> None:
        """What a program asks for in the next step, if nobody else asks for anything."""
        self._autonomy.offer(puppet)

    def hear_joy(self, axes: Sequence[float], buttons: Sequence[int]) -> Service | None:
        """Returns the service that the buttons ask for, which is not to wait for the next tick."""
        objection = self.pad.offer(axes, buttons, self.time)
        if objection and objection.action == "ignored" and not self._upright:
            self._complain("joy refused", self._refusal)
        elif objection:
            self._complain(f"joy {objection.action}", objection.reason)
        return self._service()

    def hear_second_pad(self, buttons: Sequence[int]) -> Service | None:
        """Of a pad that is not obeyed, the emergency stop still counts."""
        self.pad.offer_estop(buttons)
        return self._service()

    def hear_velocity(self, velocity: Triple, topic: str = "cmd_vel") -> None:
        """Forward and left in m/s, and turn in rad/s."""
        if not self._upright and any(velocity):
            self._complain(f"{topic} refused", self._refusal)
        elif self.pad.overrides(self.time) and any(velocity):
            self._topics.velocity.clear()
            self._complain(f"{topic} refused", "the gamepad is in use")
        elif objection := self._topics.velocity.offer(velocity):
            self._complain(f"{topic} {objection.action}", objection.reason)

    def hear_gaze(self, shares: Triple) -> None:
        """Gaze left, gaze up and head roll, each from -1 to 1."""
        if not self._upright and any(shares):
            self._complain("cmd_gaze refused", self._refusal)
        elif objection := self._topics.gaze.offer(shares):
            self._complain(f"cmd_gaze {objection.action}", objection.reason)

    def _service(self) -> Service | None:
        requests = self.pad.take_requests()
        if "gait" in requests:
            self.gaits.choose_next()
        if "estop" in requests:
            return None if self._mode == "fault" else "estop"
        if "power" in requests:
            return "arm" if self._mode == "off" else "rest"
        return None
