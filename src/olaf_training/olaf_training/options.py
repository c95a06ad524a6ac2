"""The options of `olaf train` and `olaf eval`. They load without PyTorch."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

import tyro

from olaf_description import OLAF
from olaf_policy.observation import Kind
from olaf_sim import Simulator
from olaf_training.rewards import Preset

CharacterFolder = Annotated[
    Path, tyro.conf.arg(metavar="DIR", help_behavior_hint="(default: Olaf)")
]


@dataclass(frozen=True)
class Train:
    """Train a policy on the CPU. Ctrl-C saves it, and --resume carries on."""

    kind: tyro.conf.Positional[Literal["stand", "walk", "all"]]
    """With all, both until they pass. Else walk first: stand also learns from its hand-overs."""
    minutes: float | None = None
    """How long to train; 30 by default. With --resume, how much longer; by default the rest."""
    steps: float | None = None
    """Train for this many control steps instead, which is the same on any computer."""
    out: Annotated[Path, tyro.conf.arg(metavar="DIR")] = Path("runs")
    """Where KIND.onnx, its checkpoint and its curves go. With all and a character of your own,
    by default its policies folder."""
    resume: bool = False
    """Carry on from the checkpoint in --out."""
    start_from: Annotated[Path | None, tyro.conf.arg(name="from", metavar="POLICY")] = None
    """Fine-tune this policy, from its checkpoint if that lies beside it. Its gait may differ."""
    character: CharacterFolder = OLAF
    """The character folder."""
    gait: str | None = None
    """Another of the character's gait files, by name."""
    seed: int | None = None
    """From 0 to 999999; 0 by default, or that of the resumed run."""
    rewards: Preset | None = None
    """Our reward weights, the paper's, or quiet, which softens the steps of a policy that already
    walks. By default ours, or those of the resumed run."""
    weight: dict[str, float] = field(default_factory=dict)
    """Single reward weights, as NAME VALUE pairs."""
    robots: int = 512
    """How many robots are simulated side by side."""
    threads: int = 0
    """How many cores to use; 0 is all."""
    all_time: bool = False
    """With all: use up --minutes, though the policies pass. The walk grows harder to knock over."""
    json: bool = False
    """With all: print the result as one JSON object."""

    @property
    def single_kind(self) -> Kind:
        if self.kind == "all":
            raise ValueError("`Course` trains both policies")
        return self.kind


@dataclass(frozen=True)
class Evaluate:
    """Measure the policies in simulation. Exits 1 if a figure misses its bar."""

    suite: tyro.conf.Positional[Literal["tracking", "thermal", "quiet", "soak", "show", "report"]]
    """What to measure; report draws the paper's figures on a page."""
    out: Annotated[Path, tyro.conf.arg(metavar="FILE")] = Path("report.html")
    """Where the report goes."""
    json: bool = False
    """Print one JSON object instead of a table."""
    character: CharacterFolder = OLAF
    """The character folder."""
    policies: Annotated[Path | None, tyro.conf.arg(metavar="DIR")] = None
    """A folder with stand.onnx or walk.onnx; by default the character's own."""
    seed: int = 0
    """From 0 to 999999. No seed here gives the draws of any training seed."""
    sim: Simulator = "mujoco"
    """The physics engine, for tracking."""
    length: Literal["short", "full"] | None = None
    """Of tracking; short is about an eighth. By default full in MuJoCo, and short in Gazebo."""
    gait: str | None = None
    """Another of the character's gait files, by name, with the policy that learnt it."""
