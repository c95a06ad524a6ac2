"""Walking: the character's gait, at the velocity of the command."""

import hashlib
import json
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import CHARACTER_FILE, Character
from olaf_core.documents import read_document
from olaf_core.rotations import heading, turn
from olaf_core.schema import CharacterFile
from olaf_core.signals import Command, Pose
from olaf_motion import phase as phases
from olaf_motion.size import speed_scale
from olaf_motion.style import load_style
from olaf_policy.observation import COMMON_BLOCKS, PHASE, SOLE_NEARNESS, SOLE_SPEED, Block
from olaf_policy.skills.skill import LEAD, Situation, Skill

if TYPE_CHECKING:
    from olaf_policy.reference import Motions

LEFT_FIRST, RIGHT_FIRST = 0.0, 0.5  # the phases of the double supports before each foot's swing

_STOP_SPEED = 0.35  # m/s; any faster he is catching himself, and had better keep stepping
_OVER_SWAY = 1.25  # the same, over the reference's own speed, which a lively gait may exceed
_SWAYING = 0.12  # m/s sideways, at Olaf's size


def with_own_gait(character: Character) -> Character:
    """The character with the gait that its file names, whichever has been chosen since."""
    own = read_document(character.folder / CHARACTER_FILE, CharacterFile).gait
    return character if own == character.file.gait else character.with_gait(Path(own).stem)


def gait_policy(gait: int) -> str:
    """The key of the policy for a `Command.gait` other than zero."""
    return f"walk {gait}"


class Walk(Skill):
    name = "walk"
    required = True
    steps = True
    blocks: ClassVar[tuple[Block, ...]] = (
        *COMMON_BLOCKS,
        Block("velocity_command", 3, lambda o: o.reference.command.velocity),
        PHASE,
        SOLE_NEARNESS,
        SOLE_SPEED,
    )

    def __init__(self, motions: "Motions", count: int, gait: int = 0) -> None:
        """`gait` is the value of `Command.gait` that asks for this one."""
        super().__init__(motions, count)
        self._gait = gait
        if gait:
            self.policy = gait_policy(gait)
        self._durations = motions.gait.at(np.zeros((count, 3))).durations  # s between contacts
        self.rate = np.ones(count)  # of the phase, over the gait's own

    @classmethod
    def period(cls, motions: "Motions") -> float:
        return float(motions.gait.at(np.zeros((1, 3))).durations.sum())

    @classmethod
    def command_ranges(cls, character: Character) -> dict[str, tuple[float, float]]:
        return character.file.commands.velocity.model_dump()

    @classmethod
    def fingerprint(cls, character: Character) -> str:
        gait = json.dumps(load_style(character).contents(), sort_keys=True)
        if character.file.feedforward != "weight":
            gait += character.file.feedforward
        return hashlib.sha256(gait.encode()).hexdigest()[:16]

    def asked(self, command: Command) -> Array:
        return command.walk & (command.gait == self._gait)

    def may_leave(self, now: Situation) -> Array:
        """In the middle of a double support: for another gait, or once he has slowed to nothing."""
        speed = np.hypot(*now.estimator.state.velocity[:, :2].T)
        sway = np.hypot(*now.rate.position[:, :2].T)
        stopped = now.smooth.stopped & (speed < np.maximum(_STOP_SPEED, _OVER_SWAY * sway))
        other_gait = now.command.walk & (now.command.gait != self._gait)
        return self.both_down(now) & (stopped | other_gait)

    def both_down(self, now: Situation) -> Array:
        """Whether this tick passes the middle of a double support."""
        settled = phases.DOUBLE_SUPPORT / 2  # the landing foot has taken its share
        return np.asarray(_since(settled, now.phase) < _since(settled, now.last_phase))

    def enter(self, now: Situation, robots: Array) -> Array:
        """The foot on the side of the turn, or else of the sidestep, goes first.

        If he still sways from a stop, it is the foot that his weight is leaving, or he stumbles.
        """
        torso, (_, left, turning) = now.estimator.state, now.command.velocity.T
        sway = turn(torso.velocity, -heading(torso.rotation))[:, 1]
        swaying = np.abs(sway) > _SWAYING * speed_scale(self.motions.character)
        side = np.where(swaying, -sway, np.where(turning != 0, turning, left))
        return np.where(now.stepping, now.phase, np.where(side < 0, RIGHT_FIRST, LEFT_FIRST))

    def goal(self, now: Situation, staying: Array) -> tuple[Array, float]:
        return np.where(now.command.walk[:, None], now.command.velocity, 0.0), 0.0

    def next_phase(self, now: Situation) -> Array:
        return phases.advance(now.phase, self._durations, TICK * self.rate)

    def pose(self, now: Situation, robots: Array) -> tuple[Pose, Array]:
        smooth, phase = now.smooth, now.phase[robots]
        cycles = self.motions.gait.at(smooth.velocity[robots])
        self._durations[robots] = cycles.durations
        later = phases.advance(phase, cycles.durations, LEAD * self.rate[robots])
        _, neck_ahead = smooth.ahead(self.motions.lead)
        return cycles.pose(phase, smooth.neck[robots]), cycles.set_points(later, neck_ahead[robots])

    def contact(self, phase: Array) -> Array:
        return phases.in_contact(phase)


def _since(event: float, phase: Array) -> Array:
    """The phase since an event that comes once for each foot."""
    return (phase - event) % 0.5


SKILL = Walk
