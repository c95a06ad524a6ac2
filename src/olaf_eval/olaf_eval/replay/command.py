"""`olaf replay`."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

import tyro

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_eval.replay.comparison import TOLERANCE, Comparison
from olaf_eval.replay.session import Replay
from olaf_policy.controllers import DEFAULT, check_law
from olaf_policy.gaits import choose_gait
from olaf_recording.provenance import changed_files, character_of, policies_of
from olaf_recording.reader import Recording


@dataclass(frozen=True)
class Options:
    """Feed a recording's inputs to the animation, policy and show again, and compare the targets.

    Exits with 0 if all that could be replayed is the same, and with 1 if not."""

    file: Annotated[Path, tyro.conf.Positional, tyro.conf.arg(metavar="FILE")]
    """The recording."""
    character: Annotated[Path | None, tyro.conf.arg(metavar="DIR")] = None
    """The character's folder; by default as recorded."""
    policies: Annotated[Path | None, tyro.conf.arg(metavar="DIR")] = None
    """Policies to use in place of those of the recorded run."""
    json: bool = False
    """Print one JSON object."""


def main(argv: list[str]) -> int:
    config = (tyro.conf.FlagCreatePairsOff, tyro.conf.DisallowNone)
    options = tyro.cli(Options, args=argv, prog="olaf replay", config=config)
    recording = Recording(options.file)
    try:
        folder = options.character or character_of(recording.run)
        policies = options.policies or policies_of(recording.run)
    except OlafError as error:
        raise OlafError(f"{options.file}: {error}") from None
    check_law(recording.run.get("controller") or DEFAULT, options.policies)
    gait = recording.run.get("gait", "")
    replay = Replay(recording, *choose_gait(load_character(folder), gait, policies))
    replay.run()
    results = replay.comparisons
    if not any(each.compared or each.unusable for each in results.values()):
        raise OlafError(f"{options.file}: it holds no targets together with their inputs")

    same = not any(each.different or each.unusable for each in results.values())
    changed = changed_files(recording.run, folder, policies)
    notes = recording.warnings + replay.notes
    if options.json:
        report = {
            "same": same,
            "tolerance": TOLERANCE,
            "ticks": replay.ticks,
            "animation_ticks": replay.animated,
            "targets": {topic: asdict(each) for topic, each in results.items()},
            "changed_files": changed,
            "lost_messages": replay.lost,
            "complete": recording.complete,
            "notes": notes,
        }
        print(json.dumps(report))
    else:
        print(f"{replay.ticks} ticks; the animation was replayed in {replay.animated} of them")
        for topic, comparison in results.items():
            print("\n  ".join(_describe(topic, comparison)))
        if changed:
            print(f"changed since the recording: {', '.join(changed)}")
        for topic, count in replay.lost.items():
            print(f"the recorder missed {count} messages on {topic}")
        for note in notes:
            print(note)
    return 0 if same else 1


def _describe(topic: str, result: Comparison) -> list[str]:
    if result.different:
        lines = [
            f"{topic}: {result.different} of {result.compared} DIFFER",
            f"first:   {result.first}",
            f"largest: {result.largest}",
            f"joints:  {', '.join(result.joints)}",
        ]
    elif result.compared:
        largest = f"largest difference {result.max_difference:.1g}"
        lines = [f"{topic}: {result.compared} are the same to {TOLERANCE:g} ({largest})"]
    else:
        lines = [f"{topic}: NOT CHECKED"]
    if result.unknown_state:
        lines.append(f"{result.unknown_state} depend on what came before the recording began")
    if result.unusable:
        lines.append(f"{result.unusable} could not be replayed")
    return lines
