"""What counts as a fall, in training and in evaluation."""

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.signals import TorsoState

# Both are passed before head, torso, upper legs or arms can reach the floor, which is the
# paper's test, and they need no collision checks.
_LOWEST = 0.7  # of the standing height
_UPRIGHT = 0.8  # cosine of the tilt, 37°


def fallen(character: Character, torso: TorsoState) -> Array:
    high = torso.position[:, 2] > _LOWEST * character.standing_height
    return ~(high & (torso.rotation[:, 2, 2] > _UPRIGHT))
