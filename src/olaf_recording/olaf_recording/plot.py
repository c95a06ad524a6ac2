"""`olaf plot`."""

import json
import math
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import tyro

from olaf_core import Array
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_recording.drawing import draw
from olaf_recording.provenance import character_of
from olaf_recording.reader import Recording
from olaf_recording.series import RunHistory, read_history, tracking_error

_FORMATS = (".png", ".svg", ".pdf")
_GROUP = 10  # joints in a row, at most: there are ten colours
_HEADINGS = {
    "rms_error_deg": "RMS error, °",
    "rms_torque": "RMS N·m",
    "peak_torque": "peak N·m",
    "peak_temperature": "peak °C",
}


@dataclass(frozen=True)
class Options:
    """Draw a recording's tracking, torque and temperature, and print each joint's figures."""

    file: Annotated[Path, tyro.conf.Positional, tyro.conf.arg(metavar="FILE")]
    """The recording."""
    output: Annotated[Path | None, tyro.conf.arg(metavar="FILE")] = None
    """A PNG, SVG or PDF file; by default the recording's name with .png added."""
    joints: Annotated[tuple[str, ...], tyro.conf.arg(metavar="[JOINT ...]")] = ()
    """Give each of these a row, with its target and position, and leave out the rest."""
    start: float = 0.0
    """From this many seconds after the first tick."""
    end: float = math.inf
    """Up to this many."""
    character: Annotated[Path | None, tyro.conf.arg(metavar="DIR")] = None
    """The character, by whose legs and neck the joints are grouped; by default as recorded."""
    json: bool = False
    """Print one JSON object."""


def main(argv: list[str]) -> int:
    config = (tyro.conf.FlagCreatePairsOff, tyro.conf.DisallowNone)
    options = tyro.cli(Options, args=argv, prog="olaf plot", config=config)
    output = options.output or Path(f"{options.file}.png")
    if output.suffix.lower() not in _FORMATS:
        raise OlafError(f"--output {output}: the name must end in {', '.join(_FORMATS)}")
    if not options.start < options.end:
        raise OlafError(f"--start must be before --end, found {options.start} and {options.end}")
    recording = Recording(options.file)
    history = read_history(recording, options.joints, start=options.start, end=options.end)
    groups = {joint: [joint] for joint in options.joints}
    draw(output, history, groups or _groups(history, _roles(options, recording)), options.file.name)

    for warning in recording.warnings:
        print(f"{options.file}: {warning}", file=sys.stderr)
    joints = {joint: _figures(history, joint) for joint in history.states}
    if options.json:
        print(json.dumps({"output": str(output), "complete": recording.complete, "joints": joints}))
        return 0
    width = max(map(len, joints))
    print(" " * width + "".join(f"{heading:>14}" for heading in _HEADINGS.values()))
    for joint, figures in joints.items():
        cells = ("-" if value is None else f"{value:.2f}" for value in figures.values())
        print(f"{joint:{width}}" + "".join(f"{cell:>14}" for cell in cells))
    print(f"drawn in {output}")
    return 0


def _roles(options: Options, recording: Recording) -> dict[str, str]:
    try:
        character = load_character(options.character or character_of(recording.run))
    except OlafError:
        if options.character:
            raise
        return {}  # a recording from another computer can be drawn all the same
    left, right = (leg.joints for leg in character.sides)
    roles = {"left leg": left, "right leg": right, "neck": character.neck.names}
    return {joint: role for role, joints in roles.items() for joint in joints}


def _groups(history: RunHistory, roles: dict[str, str]) -> dict[str, list[str]]:
    by_role: dict[str, list[str]] = {}
    # In the character's order, so that both legs have the same colours.
    for joint in dict.fromkeys([*roles, *history.states]):
        if series := history.states.get(joint):
            by_role.setdefault(roles.get(joint, series.topic.partition("/")[0]), []).append(joint)
    return {
        f"{role}, {first // _GROUP + 1}" if first else role: joints[first : first + _GROUP]
        for role, joints in by_role.items()
        for first in range(0, len(joints), _GROUP)
    }


def _figures(history: RunHistory, joint: str) -> dict[str, float | None]:
    values = history.states[joint].values
    error, torque = np.degrees(tracking_error(history, joint)), np.abs(values["effort"])
    figures = _rms(error), _rms(torque), _peak(torque), _peak(values["temperature"])
    return dict(zip(_HEADINGS, figures, strict=True))


def _rms(values: Array) -> float | None:
    known = values[np.isfinite(values)].astype(float)
    return round(math.sqrt(np.mean(known**2)), 4) if len(known) else None


def _peak(values: Array) -> float | None:
    known = values[np.isfinite(values)]
    return round(float(known.max()), 4) if len(known) else None
