"""The options of `olaf train`. They load without PyTorch."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

import tyro

from olaf_core.errors import OlafError
from olaf_core.files import is_installed
from olaf_description import OLAF
from olaf_training.recipe import Stage

Preset = Literal["default", "paper", "quiet"]

CharacterFolder = Annotated[
    Path, tyro.conf.arg(metavar="DIR", help_behavior_hint="(default: Olaf)")
]


@dataclass(frozen=True, kw_only=True)
class Shared:
    """What all sub-commands of `olaf train` have in common."""

    minutes: float | None = None
    """How long to train; 30 by default. With --resume, how much longer; by default the rest."""
    out: Annotated[Path | None, tyro.conf.arg(metavar="DIR")] = None
    """Where KIND.onnx, its checkpoint and its curves go: by default runs, or with train all and
    a character of your own, its policies folder."""
    resume: bool = False
    """Carry on from the checkpoint in --out. The policy that is there is kept in backups/."""
    character: CharacterFolder = OLAF
    """The character folder."""
    gait: str | None = None
    """Another of the character's gait files, by name."""
    seed: int | None = None
    """From 0 to 999999; inherited with --resume or --from, and else 0."""
    rewards: Preset | None = None
    """Start from our reward weights, the paper's, or quiet, which softens the steps of a policy
    that already walks. Without it, --resume and --from inherit how it was trained."""
    weight: dict[str, float] = field(default_factory=dict)
    """Single reward weights, as NAME VALUE pairs."""
    robots: int | None = None
    """How many robots are simulated side by side; inherited, or else 512."""
    threads: int = 0
    """How many cores to use; 0 is all."""
    device: Literal["cpu", "cuda"] = "cpu"
    """Where the networks learn. The robots are always simulated on the cores, so a GPU helps once
    there are many of those."""

    @property
    def folder(self) -> Path:
        return self.out or Path("runs")

    def check(self) -> None:
        check_range("--minutes", self.minutes, 0.01, 100_000)
        check_range("--seed", self.seed, 0, 999_999)
        check_range("--robots", self.robots, 8, 16_384)
        check_range("--threads", self.threads, 0, 1024)
        for name, weight in self.weight.items():
            check_range(f"--weight {name}", weight, 0, 1e6)
        if self.rewards == "quiet" and not self._already_walks():
            raise OlafError("quiet training needs a policy that walks: train walk --from POLICY")

    def _already_walks(self) -> bool:
        return False


@dataclass(frozen=True)
class Train(Shared):
    """Train one policy on the CPU. Walk first, since standing learns to take over from it."""

    kind: tyro.conf.Suppress[str]
    stage: tyro.conf.Suppress[Stage | None] = None  # of a recipe
    tested: tyro.conf.Suppress[bool] = True  # false where a later stage replaces the policy
    steps: float | None = None
    """Train for this many control steps and not --minutes, which is the same on any computer."""
    start_from: Annotated[Path | None, tyro.conf.arg(name="from", metavar="POLICY")] = None
    """Fine-tune this policy as it was last trained, from its checkpoint if that lies beside it.
    Its gait, actuators and masses may differ."""

    @property
    def focus(self) -> str:
        return ""

    def check(self) -> None:
        super().check()
        check_range("--steps", self.steps, 1, 1e12)
        if self.minutes and self.steps:
            raise OlafError("give --minutes or --steps, not both")
        if self.resume and self.start_from:
            raise OlafError("give --resume or --from, not both")

    def _already_walks(self) -> bool:
        return self.kind == "walk" and bool(self.start_from or self.resume)


@dataclass(frozen=True)
class TrainClip(Train):
    """Train the tracker of whole-body clips, or fine-tune it for one that it finds hard."""

    name: tyro.conf.Positional[str] = ""
    """The clip to practise in half of the episodes. Without --from or --resume, training then
    starts from the character's tracker, if it has one."""

    @property
    def focus(self) -> str:
        return self.name


@dataclass(frozen=True, kw_only=True)
class TrainAll(Shared):
    """Train every policy, by a recipe. Exits 1 if one misses its acceptance test."""

    recipe: Annotated[str, tyro.conf.arg(metavar="NAME|FILE")] = ""
    """quick, the default, gives a robot to try in minutes; full adds heat, quiet and hard kicks.
    A character on skates gets skating."""
    only: Annotated[tuple[str, ...], tyro.conf.arg(metavar="STAGE ...")] = ()
    """Run only these stages of it."""
    all_time: bool = False
    """Use up --minutes, though the policies pass. He grows harder to knock over."""
    json: bool = False
    """Print the result as one JSON object."""

    @property
    def folder(self) -> Path:
        return super().folder if self.out or self.gait else _home_of(self.character)


@dataclass(frozen=True, kw_only=True)
class TrainRise:
    """Search for motions that get him up from the floor. Exits 1 unless they pass their test."""

    minutes: float | None = None
    """The longest that it may take, with the test; 10 by default."""
    steps: float | None = None
    """Search for at most this many control steps instead, which is the same on any computer."""
    out: Annotated[Path | None, tyro.conf.arg(metavar="DIR")] = None
    """Where rise.yaml goes: the policies folder of a character of your own, or else runs."""
    character: CharacterFolder = OLAF
    """The character folder."""
    seed: int = 0
    """From 0 to 999999."""
    threads: int = 0
    """How many cores to use; 0 is all."""
    retest: bool = False
    """Only test the stored motions again, as after an edit, and store the verdict."""
    more_range: Annotated[float, tyro.conf.arg(metavar="RAD")] = 0.0
    """Ask what if his joints went this much further each way. Nothing is then stored."""
    torque_factor: float = 1.0
    """Ask what if his joints were so many times as strong. Nothing is then stored."""
    joints: Annotated[tuple[str, ...], tyro.conf.arg(metavar="NAME ...")] = ()
    """The joints that those two apply to; by default all of the legs and the neck."""
    json: bool = False
    """Print the result as one JSON object."""

    @property
    def what_if(self) -> bool:
        return self.more_range != 0 or self.torque_factor != 1

    @property
    def folder(self) -> Path:
        return self.out or _home_of(self.character)

    def check(self) -> None:
        check_range("--minutes", self.minutes, 0.01, 100_000)
        check_range("--steps", self.steps, 1, 1e12)
        check_range("--seed", self.seed, 0, 999_999)
        check_range("--threads", self.threads, 0, 1024)
        check_range("--more-range", self.more_range, 0, 1.5)
        check_range("--torque-factor", self.torque_factor, 1, 4)
        if self.minutes and self.steps:
            raise OlafError("give --minutes or --steps, not both")
        if self.retest and self.what_if:
            raise OlafError("--retest takes no --more-range or --torque-factor")
        if self.joints and not self.what_if:
            raise OlafError("--joints needs --more-range or --torque-factor")


def _home_of(character: Path) -> Path:
    """Where a character's policies go. A shipped one is never changed."""
    return Path("runs") if is_installed(character) else character / "policies"


def check_range(flag: str, value: float | None, lowest: float, highest: float) -> None:
    if value is not None and not lowest <= value <= highest:
        raise OlafError(f"{flag} must be from {lowest:g} to {highest:g}, not {value:g}")
