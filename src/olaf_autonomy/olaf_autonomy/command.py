"""`olaf autonomy`. Only training imports PyTorch."""

import secrets
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import tyro

from olaf_autonomy.camera.options import CameraOptions
from olaf_autonomy.client.node import AnyRobotOptions, RobotOptions, record, switch
from olaf_autonomy.contract import Variant
from olaf_autonomy.recordings import (
    MAX_MINUTES,
    MIN_MINUTES,
    default_folder,
    load_recordings,
    mood_name,
    new_path,
    shortfall,
)
from olaf_core.character import load_character
from olaf_core.errors import OlafError, unknown_name
from olaf_core.files import refuse_installed
from olaf_description import OLAF


@dataclass(frozen=True, kw_only=True)
class Record(RobotOptions):
    """Keep what the operator does on a running robot, with the people, until Ctrl-C."""

    mood: tyro.conf.Positional[str]
    """The mood that is being played."""
    minutes: float | None = None
    """Stop after this many. The script does 60."""
    data: Path | None = None
    """The folder of recordings; by default ~/.local/state/olaf/autonomy."""
    character: Path = OLAF
    """The character's folder."""
    scripted: bool = False
    """Record the scripted operator on a kinematic robot. Nothing needs to be running."""
    seed: int | None = None
    """Of the script; by default a new one."""

    def run(self) -> None:
        mood, folder = mood_name(self.mood), self.data or default_folder()
        if self.minutes is not None and not 0 < self.minutes <= MAX_MINUTES:
            raise OlafError(f"--minutes must be over 0 and at most {MAX_MINUTES:g}")
        if (self.seed or 0) < 0:
            raise OlafError(f"--seed must be zero or more, found {self.seed}")
        ranges, path = load_character(self.character).commands.velocity, new_path(folder, mood)
        if self.scripted:
            from olaf_autonomy.kinematic import record_script

            seed = secrets.randbits(32) if self.seed is None else self.seed
            record_script(mood, self.minutes or 60, ranges, seed).save(path)
        else:
            record(self, ranges, self.minutes or MAX_MINUTES, path)
        print(f"Saved {path}")
        recordings = load_recordings(folder)[mood]
        enough = f"{mood} has {sum(each.minutes for each in recordings):.1f} min, which is enough"
        print(shortfall(mood, recordings) or enough)


@dataclass(frozen=True, kw_only=True)
class Train:
    """Fit one model to the recordings of every mood. Run it again to resume."""

    data: Path | None = None
    """The folder of recordings; by default ~/.local/state/olaf/autonomy."""
    out: Path = Path("runs/autonomy.onnx")
    """The model. Its checkpoint lies beside it."""
    moods: tuple[str, ...] = ()
    """Only these moods."""
    updates: int = 5000
    """How many batches to learn from."""
    variant: Variant = "whole"
    """The other two are the paper's ablations."""
    seed: int = 0
    """From 0 to 999999."""
    device: str = "cpu"
    """PyTorch's device, such as cuda."""

    def run(self) -> None:
        if self.updates < 1 or not 0 <= self.seed < 10**6:
            raise OlafError("--updates must be 1 or more, and --seed from 0 to 999999")
        if self.out.suffix.lower() != ".onnx" or self.out.is_dir():
            raise OlafError(f"--out must name an .onnx file, found {self.out}")
        refuse_installed(self.out)
        folder = self.data or default_folder()
        if not (moods := load_recordings(folder)):
            raise OlafError(
                f"{folder} holds no recordings, and each mood needs {MIN_MINUTES:g} min; "
                "make them with `olaf autonomy record MOOD`"
            )
        chosen = sorted(set(map(mood_name, self.moods or moods)))
        if unknown := [mood for mood in chosen if mood not in moods]:
            raise OlafError(unknown_name("recorded mood", unknown[0], moods))
        if short := list(filter(None, (shortfall(mood, moods[mood]) for mood in chosen))):
            raise OlafError(
                f"too little data: {'; '.join(short)}. Add to it with `olaf autonomy record MOOD`, "
                "or name the moods to learn with --moods"
            )
        if not (find_spec("torch") and find_spec("onnx")):
            raise OlafError("training needs PyTorch and onnx: install the extra `train`")
        from olaf_autonomy.training import Settings, train

        settings = Settings(self.updates, self.variant, self.seed, self.device)
        train({mood: moods[mood] for mood in chosen}, settings, self.out)
        print(f"Try it with: olaf sim --autonomous {chosen[0]} --autonomy-model {self.out}")


@dataclass(frozen=True, kw_only=True)
class SetMood(AnyRobotOptions):
    """Change the mood of a robot that was started with --autonomous."""

    mood: tyro.conf.Positional[str]
    """A mood, or off."""

    def run(self) -> None:
        switch(self, self.mood.strip().lower())


@dataclass(frozen=True, kw_only=True)
class Camera(CameraOptions, RobotOptions):
    """Publish `people` from the faces that a camera sees, until Ctrl-C. It stores no image."""

    character: Path = OLAF
    """The character's folder."""

    def run(self) -> None:
        from olaf_autonomy.camera.node import watch

        self.check()
        watch(self, load_character(self.character), self)


def main(argv: list[str]) -> int:
    commands: dict[str, Any] = {"record": Record, "train": Train, "mood": SetMood, "camera": Camera}
    tyro.extras.subcommand_cli_from_dict(
        commands, args=argv, prog="olaf autonomy", config=[tyro.conf.FlagCreatePairsOff]
    ).run()
    return 0
