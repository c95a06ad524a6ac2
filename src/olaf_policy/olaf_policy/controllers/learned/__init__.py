"""The paper's controller: a trained policy for each skill."""

from olaf_core import Array
from olaf_core.signals import Targets
from olaf_motion.style import gait_names, style_path
from olaf_policy.controllers.law import ControlLaw, Setup
from olaf_policy.gaits import gait_policies
from olaf_policy.policy import load_policies
from olaf_policy.skills.walk import gait_policy
from olaf_policy.tracker import Tracker


class Learned(ControlLaw):
    trained = True

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        character = setup.character
        self.policies = load_policies(character, setup.policies, setup.kinds)
        self.skills, self._networks = tuple(self.policies), dict(self.policies)
        for name, policy in gait_policies(character, setup.policies).items() if setup.gaits else ():
            if name != style_path(character).stem:
                number = 1 + gait_names(character).index(name)
                self.gaits[number], self._networks[gait_policy(number)] = name, policy

    def targets(self, tracker: Tracker, robots: Array) -> Targets:
        return tracker.targets(tracker.act(self._networks, robots))


LAW = Learned
