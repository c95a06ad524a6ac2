"""All of the control loop but the network, the same in training and on the robot."""

import numpy as np

from olaf_core import Array
from olaf_core.signals import Command, Measurement, Targets
from olaf_policy.estimator import Estimator
from olaf_policy.observation import KINDS, Kind, blocks, layout
from olaf_policy.reference import LEFT_FIRST, Motions, Reference

ACTION_SCALE = 0.25  # rad of target offset from the reference, for an action of one
MAX_ACTION = 5.0


class Tracker:
    """Each tick: `sense`, then `observation` for the network, then `targets` for its action."""

    def __init__(self, motions: Motions, count: int = 1) -> None:
        self._character = character = motions.character
        self._layouts = {kind: layout(character, kind) for kind in KINDS}
        self._blocks: dict[str, Array] = {}
        self.estimator = Estimator(character, count)
        self.reference = Reference(motions, count)
        self.actions = np.zeros((count, 2, len(character.body)))  # newest first
        body = character.body
        self._gains = [np.broadcast_to(gain, (count, len(body))) for gain in (body.kp, body.kd)]

    def reset(
        self,
        ids: Array,
        command: Command,
        phase: Array | float = LEFT_FIRST,
        velocity: Array | float = 0.0,
    ) -> None:
        self.estimator.reset(ids, velocity)
        self.reference.reset(ids, command, phase)

    def sense(self, measured: Measurement, command: Command) -> None:
        torso = self.estimator.update(measured)
        self.reference.update(command, torso, self.estimator.feet)
        self.actions[self.reference.began] = 0  # one policy's actions mean nothing to the other
        self._blocks = blocks(
            self._character, measured, self.estimator, self.reference, self.actions
        )

    def observation(self, kind: Kind) -> Array:
        parts = [self._blocks[name] for name in self._layouts[kind]]
        return np.concatenate(parts, 1, dtype=np.float32)

    def targets(self, action: Array) -> Targets:
        """Actions are residuals on the reference's set points."""
        action = action.clip(-MAX_ACTION, MAX_ACTION)
        self.actions = np.concatenate([action[:, None], self.actions[:, :1]], 1)
        return Targets(self.reference.set_points + ACTION_SCALE * action, *self._gains)
