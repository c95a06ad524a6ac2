"""All of the control loop but the network, the same in training and on the robot."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from olaf_core import TICK, Array
from olaf_core.signals import Command, Measurement, Targets
from olaf_policy.estimator import Estimator
from olaf_policy.observation import Observed
from olaf_policy.reference import Motions, Reference

if TYPE_CHECKING:
    from olaf_policy.policy import Policy

ACTION_SCALE = 0.25  # rad of target offset from the reference, for an action of one
MAX_ACTION = 5.0

_FADE = 0.14  # s


class Tracker:
    """Each tick: `sense`, then `observation` for the network, then `targets` for its action."""

    _measured: Measurement

    def __init__(
        self,
        motions: Motions,
        count: int = 1,
        skills: Sequence[str] = ("stand", "walk"),
        gaits: Mapping[int, Motions] | None = None,
    ) -> None:
        self._character = character = motions.character
        self.estimator = Estimator(character, count)
        self.reference = Reference(motions, count, skills, gaits)
        self._skills = {skill.name: skill for skill in self.reference.skills}
        self.actions = np.zeros((count, 2, len(character.body)))  # newest first
        # rad: the last targets, and what is left of their difference from an earlier policy's
        self._last, self._carried = np.zeros((2, count, len(character.body)))
        self._handed_back = np.zeros(count, dtype=bool)
        body = character.body
        self._gains = [np.broadcast_to(gain, (count, len(body))) for gain in (body.kp, body.kd)]

    def reset(
        self,
        ids: Array,
        command: Command,
        phase: Array | float = 0.0,
        velocity: Array | float = 0.0,
    ) -> None:
        self.estimator.reset(ids, velocity)
        self.reference.reset(ids, command, phase)

    def sense(
        self, measured: Measurement, command: Command, interruptible: Array | bool = True
    ) -> None:
        self.estimator.update(measured)
        reference, interrupted = self.reference, self.reference.interrupted
        reference.update(command, self.estimator, interruptible)
        self.actions[reference.began] = 0  # one policy's actions mean nothing to another
        self._handed_back = interrupted & ~(reference.interrupted | reference.began)
        self._carried[reference.interrupted | reference.began] = 0
        self._measured = measured

    def observation(self, skill: str, names: Iterable[str] | None = None) -> Array:
        """Those of a skill's blocks that a stored policy names; by default all of them."""
        own = self._skills[skill]
        observed = Observed(
            self._character, self._measured, self.estimator, self.reference, self.actions, own
        )
        blocks = {block.name: block for block in own.blocks}
        parts = [blocks[name].read(observed) for name in names or blocks]
        return np.concatenate(parts, 1, dtype=np.float32)

    def act(self, policies: Mapping[str, "Policy"], robots: Array) -> Array:
        """The actions of `robots`, each from the policy of its skill. Without one they are zero."""
        action = np.zeros(self.actions[:, 0].shape)
        for skill, own in self.reference.in_charge():
            if (policy := policies.get(skill.policy)) and (rows := own & robots).any():
                blocks = (name for name, _ in policy.metadata.contract.observation)
                action[rows] = policy(self.observation(skill.name, blocks)[rows])
        return action

    def targets(self, action: Array) -> Targets:
        """Actions are residuals on the reference's set points.

        A policy that is handed a robot in mid-stride starts from the last one's targets.
        """
        reference, action = self.reference, action.clip(-MAX_ACTION, MAX_ACTION)
        self.actions = np.concatenate([action[:, None], self.actions[:, :1]], 1)
        own = reference.set_points + ACTION_SCALE * action
        self._carried *= 1 - TICK / _FADE
        if self._handed_back.any():
            expected = self._last + reference.rate.joints * TICK
            self._carried[self._handed_back] = (expected - own)[self._handed_back]
        self._last = own + self._carried
        return Targets(self._last, *self._gains)
