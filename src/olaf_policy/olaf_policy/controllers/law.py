"""The seam behind which a controller is added."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.signals import Command, Targets
from olaf_policy.policy import Policy
from olaf_policy.reference import Motions
from olaf_policy.tracker import Tracker


@dataclass(frozen=True)
class Setup:
    """What a control law is built from. `Controller` describes the fields."""

    character: Character
    motions: Motions
    count: int = 1
    policies: Path | None = None
    kinds: tuple[str, ...] | None = None
    gaits: bool = False


class ControlLaw(ABC):
    """From the estimate and the reference to targets, for a batch of robots.

    Estimator, references, arming, resting and the governor are outside it, and the same for all.
    """

    trained: ClassVar[bool] = False  # it runs stored policies, which `--policies` can replace

    def __init__(self, setup: Setup) -> None:
        self.policies: Mapping[str, Policy] = {}
        self.skills: tuple[str, ...] = ()  # that it can balance him in
        self.gaits: dict[int, str] = {}  # that he can change to, by `Command.gait`
        self.failure = [""] * setup.count  # why it cannot go on, so that he must rest

    def reset(self) -> None:  # noqa: B027
        """Forget the past."""

    def allowed(self, command: Command) -> Command:
        """Once a tick, before the reference moves: as much of the command as it can follow."""
        return command

    @abstractmethod
    def targets(self, tracker: Tracker, robots: Array) -> Targets:
        """Once a tick, after `tracker.sense`. Only the mask `robots` is to be balanced."""
