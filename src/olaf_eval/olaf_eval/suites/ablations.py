"""Policies trained like the shipped ones but for one thing, to show what that thing does."""

from pathlib import Path
from typing import Literal

from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_policy.policy import policy_path

Ablation = Literal["no_thermal", "no_impact", "flat_feet"]


def ablation(character: Character, policies: Path | None, name: Ablation) -> Path:
    """Its folder, which lies inside that of the policies that it is compared with."""
    folder = policy_path(character, "walk", policies).parent / name
    if not folder.is_dir():
        raise OlafError(
            f"{folder}: no such folder; docs/training.md says how to train this ablation"
        )
    return folder
