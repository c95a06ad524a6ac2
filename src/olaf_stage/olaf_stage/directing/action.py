"""What one clause comes to."""

from dataclasses import dataclass, field
from typing import Any

from olaf_core import Array

Cue = dict[str, Any]  # as in a show's file


@dataclass
class Action:
    """Cues that follow each other. A wait has none."""

    reading: str  # for the user
    cues: list[Cue] = field(default_factory=list)
    each: float = 0.0  # s that each cue lasts, if that is known
    velocity: Array | None = None  # of a walk: forward and left in m/s, and turn in rad/s
    whole_body: bool = False
    go: bool = False  # it is a wait for the operator's Go


class Impossible(Exception):
    """A clause that he cannot do, and why."""
