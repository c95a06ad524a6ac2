"""Skating: a character on wheels follows the velocity command with swizzles."""

from typing import TYPE_CHECKING

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.signals import Command, Pose
from olaf_policy.observation import COMMON_BLOCKS, PHASE, Block
from olaf_policy.skills.skate.swizzle import Swizzle
from olaf_policy.skills.skill import Situation, Skill

if TYPE_CHECKING:
    from olaf_policy.reference import Motions

_ACCELERATION = np.array([0.3, 0.3, 1.0])  # m/s² and rad/s², that wheels give on a smooth floor
_STOP_SPEED = 0.08  # m/s; any faster he swizzles on, which brakes him
_BRAKING = 6.0  # s, after which he stands all the same, so that no slope puts off a rest for ever


class Skate(Skill):
    name = "skate"
    required = True
    steps = True
    blocks = (
        *COMMON_BLOCKS,
        Block("velocity_command", 3, lambda o: o.reference.command.velocity),
        PHASE,
    )

    def __init__(self, motions: "Motions", count: int) -> None:
        super().__init__(motions, count)
        self.swizzle = Swizzle(motions.character, motions.standing)
        self._period = self.period(motions)
        self._braking = np.zeros(count)  # s since the command to stop

    @classmethod
    def suits(cls, character: Character) -> bool:
        return character.file.skates is not None

    @classmethod
    def period(cls, motions: "Motions") -> float:
        assert motions.character.file.skates
        return motions.character.file.skates.period

    @classmethod
    def command_ranges(cls, character: Character) -> dict[str, tuple[float, float]]:
        return character.file.commands.velocity.model_dump()

    @classmethod
    def fingerprint(cls, character: Character) -> str:
        assert character.file.skates
        return character.file.skates.model_dump_json(exclude={"mass", "bearing_drag"})

    def asked(self, command: Command) -> Array:
        return command.walk

    def reset(self, ids: Array) -> None:
        self._braking[ids] = 0

    def sense(self, now: Situation) -> None:
        self._braking = (self._braking + TICK) * (now.stepping & ~now.command.walk)

    def enter(self, now: Situation, robots: Array) -> Array:
        return np.zeros(self.count)

    def may_leave(self, now: Situation) -> Array:
        """At the end of a swizzle, whose pose is the standing one, and once he has stopped."""
        slow = np.hypot(*now.estimator.state.velocity[:, :2].T) < _STOP_SPEED
        slow |= self._braking > _BRAKING
        return np.asarray(now.smooth.stopped & slow & (now.phase < now.last_phase))

    def goal(self, now: Situation, staying: Array) -> tuple[Array, float]:
        asked = np.where(now.command.walk[:, None], now.command.velocity, 0.0)
        possible = self.swizzle.within_reach(asked, now.smooth.velocity[:, 0])
        return now.smooth.gently(possible, _ACCELERATION), 0.0

    def next_phase(self, now: Situation) -> Array:
        return (now.phase + TICK / self._period) % 1

    def pose(self, now: Situation, robots: Array) -> tuple[Pose, Array]:
        smooth, phase = now.smooth, now.phase[robots]
        _, neck_ahead = smooth.ahead(self.motions.lead)
        both = self.swizzle.pose(  # now and ahead: two rows cost little more than one
            np.tile(smooth.velocity[robots], (2, 1)),
            np.concatenate([phase, phase + self.motions.lead / self._period]),
            np.concatenate([smooth.neck[robots], neck_ahead[robots]]),
        )
        half = len(phase)
        pose = Pose(both.position[:half], both.attitude[:half], both.joints[:half])
        return pose, both.joints[half:]


SKILL = Skate
