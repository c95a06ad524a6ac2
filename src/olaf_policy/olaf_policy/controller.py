"""The robot's controller: the tracker, driven by whichever policy is in charge."""

from pathlib import Path

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.signals import Command, Measurement, Targets, TorsoState
from olaf_policy.policy import load_policies
from olaf_policy.reference import Motions
from olaf_policy.rest import Rest
from olaf_policy.tracker import Tracker
from olaf_thermal.governor import Governor


class Controller:
    """It starts standing. Pass `motions` to share them between controllers."""

    def __init__(
        self,
        character: Character,
        policies: Path | None = None,
        *,
        count: int = 1,
        motions: Motions | None = None,
        governed: bool = True,
    ) -> None:
        self._character, self._count = character, count
        self.policies = load_policies(character, policies)
        self.tracker = Tracker(motions or Motions(character), count)
        self.rest = Rest(character, count)
        self.governor = Governor(character, count) if governed else None
        self.reset()

    def reset(self) -> None:
        """Forget everything: he is standing still, at the origin of `odom`."""
        self.tracker.reset(np.arange(self._count), Command.still(self._character, self._count))
        self.rest.reset()
        if self.governor:
            self.governor.reset()

    def step(self, measured: Measurement, command: Command, rest: bool = False) -> Targets:
        """One tick. `measured` and the result hold the body joints.

        With `rest` he ignores the command: he stops, straightens up and sits down.
        """
        if rest:
            command = Command.still(self._character, self._count)
        if self.governor:
            command = self.governor.govern(measured, command)
        self.tracker.sense(measured, command)
        action = np.zeros_like(measured.position)
        for kind, policy in self.policies.items():
            rows = self.walking == (kind == "walk")
            if rows.any():
                action[rows] = policy(self.tracker.observation(kind)[rows])
        return self.rest.apply(rest & ~self.walking, self.tracker.targets(action))

    @property
    def walking(self) -> Array:
        return self.tracker.reference.walking

    @property
    def estimate(self) -> TorsoState:
        return self.tracker.estimator.state
