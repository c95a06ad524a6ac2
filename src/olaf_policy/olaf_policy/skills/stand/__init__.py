"""Standing: both feet stay down, while the torso and the neck follow the command."""

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.signals import Pose
from olaf_policy.observation import COMMON_BLOCKS, Block
from olaf_policy.skills.skill import Situation, Skill


class Stand(Skill):
    name = "stand"
    required = True
    blocks = (*COMMON_BLOCKS, Block("torso_command", 4, lambda o: o.reference.command.torso))

    @classmethod
    def suits(cls, character: Character) -> bool:
        return True

    @classmethod
    def fingerprint(cls, character: Character) -> str:
        return f"splay {skates.splay}" if (skates := character.file.skates) else ""

    @classmethod
    def command_ranges(cls, character: Character) -> dict[str, tuple[float, float]]:
        return character.file.commands.torso.model_dump()

    def may_leave(self, now: Situation) -> Array:
        return now.smooth.upright

    def goal(self, now: Situation, staying: Array) -> tuple[float, Array]:
        return 0.0, np.where(staying[:, None], now.command.torso, 0.0)

    def pose(self, now: Situation, robots: Array) -> tuple[Pose, Array]:
        smooth = now.smooth
        torso_ahead, neck_ahead = smooth.ahead(self.motions.lead)
        both = self.motions.standing.pose(  # now and ahead: two rows cost no more than one
            np.concatenate([smooth.torso[robots], torso_ahead[robots]]),
            np.concatenate([smooth.neck[robots], neck_ahead[robots]]),
        )
        half = len(both.joints) // 2
        pose = Pose(both.position[:half], both.attitude[:half], both.joints[:half])
        return pose, both.joints[half:]


SKILL = Stand
