"""All that the teleop node decides, with no ROS: messages and ticks in, puppet input out."""

from collections.abc import Callable, Sequence
from typing import Literal

from olaf_core.character import Character
from olaf_teleop.arbiter import Arbiter, OperatorInput
from olaf_teleop.gamepad_map import load_gamepad_map
from olaf_teleop.sources.gamepad import SILENCE, Gamepad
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
        self._arbiter = Arbiter(self.pad, self._topics)
        self._complain = complain
        self.time = 0.0  # s, of the last tick
        self._upright = self._may_walk = True
        self._mode = self._refusal = ""
        self._pad_in_use = False

    def step(
        self, time: float, restarted: bool = False, may_walk: bool | None = None
    ) -> OperatorInput:
        """The input for the tick at `time`, in s. `may_walk` is the supervisor's, if known."""
        self.time = time
        if restarted:
            self._topics.velocity.clear()
            self._topics.gaze.clear()
        # The pad lets go when walking is forbidden, and again when it is allowed, so that he
        # never sets off by himself.
        changed = may_walk is not None and may_walk != self._may_walk
        self._may_walk ^= changed
        if restarted or changed or not self._upright:
            self.pad.halt()
        puppet = self._arbiter.step(time)
        if self._pad_in_use and not self.pad.connected(time):
            self._complain("joy lost", f"nothing usable for {SILENCE:g} s, so the pad is let go")
        self._pad_in_use = puppet.walk or bool(puppet.posture.any())
        return puppet

    def hear_status(self, mode: str, upright: bool, reason: str) -> None:
        """The fields of `status`. The reason is only passed on to the operator."""
        self._mode, self._upright = mode, upright
        self._refusal = f"the mode is {mode} ({reason})"
        if not upright:
            self.pad.halt()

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
        if "estop" in requests:
            return None if self._mode == "fault" else "estop"
        if "power" in requests:
            return "arm" if self._mode == "off" else "rest"
        return None
