"""A character's size beside Olaf's, for whom thresholds, rewards and bars were chosen."""

from olaf_core.character import Character

_HEIGHT = 0.295  # m, of Olaf's hips


def length_scale(character: Character) -> float:
    """Its standing height over Olaf's."""
    return character.standing_height / _HEIGHT


def small_scale(character: Character) -> float:
    """`length_scale`, but at most one: for tolerances that a larger robot has no need to widen."""
    return min(length_scale(character), 1.0)


def speed_scale(character: Character) -> float:
    """Walkers of any size move alike when speed goes with the root of length (Froude's law)."""
    return float(length_scale(character) ** 0.5)
