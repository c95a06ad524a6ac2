"""`olaf eval rise`: whether he gets up from the floor after real falls."""

from pathlib import Path
from typing import Any

from olaf_core.character import Character
from olaf_policy.power.rise_file import load_rise
from olaf_policy.reference import Motions
from olaf_training.trials.rising import measure_rising, rising_trial
from olaf_training.trials.trial import Series


def measure_rise(character: Character, policies: Path | None, seed: int) -> dict[str, Any]:
    load_rise(character, policies)  # says so, if he has no motions
    return measure_rising(rising_trial(Series(Motions(character), policies, seed)))
