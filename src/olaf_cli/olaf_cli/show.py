"""`olaf show fit` and `olaf show calibrate-jaw`."""

import json
import math
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tyro

from olaf_cli.jaw_calibration import calibrate
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_core.files import kept_in
from olaf_description import OLAF
from olaf_ros.client import RobotOptions, connect
from olaf_show.fitting import fit_map, worst_errors
from olaf_show.maps import MAPS_FILE, Maps, save_maps
from olaf_show.mechanisms import SHOW_FILE, load_mechanisms
from olaf_show.transmission import Transmission

MAX_CYCLES = 20


@dataclass(frozen=True)
class FitLinkages:
    """Fit the map of each linkage in show.yaml, and store them in the character's folder."""

    character: Path = OLAF
    """The character's folder."""
    json: bool = False
    """Print one JSON object."""


@dataclass(frozen=True)
class CalibrateJaw(RobotOptions):
    """Sweep the jaw of a running robot, and store the feedforward that holds it."""

    character: Path | None = None
    """The folder to store it in; by default the one that the robot runs from."""
    cycles: int = 2
    """How often to open and shut the jaw, at 8 s each."""
    json: bool = False
    """Print one JSON object."""


def main(argv: list[str]) -> int:
    options = tyro.extras.subcommand_cli_from_dict(
        {"fit": FitLinkages, "calibrate-jaw": CalibrateJaw},
        prog="olaf show",
        args=argv or ["--help"],
        config=(tyro.conf.FlagCreatePairsOff, tyro.conf.DisallowNone),
    )
    if isinstance(options, FitLinkages):
        _fit(options)
    else:
        _calibrate(options)
    return 0


def _fit(options: FitLinkages) -> None:
    character = load_character(options.character)
    mechanisms = load_mechanisms(character)
    if not (linkages := mechanisms.linkages):
        raise OlafError(f"{character.folder / SHOW_FILE}: no four_bars or five_bars to fit")
    maps = {linkage.name: fit_map(linkage) for linkage in linkages}
    errors = worst_errors(Maps(linkages, maps), Transmission(mechanisms), character.show)
    rows: dict[str, dict[str, Any]] = {}
    for linkage in linkages:
        transmission = linkage.loop.transmission(*linkage.grid(41)).min()
        rows[linkage.name] = {
            "degree": linkage.degree,
            "worst_error_deg": round(math.degrees(errors[linkage.joint]), 3),
            "least_transmission_deg": round(math.degrees(transmission), 1),
        }
        if errors[linkage.joint] > linkage.tolerance:
            print(
                f"warning: the map of {linkage.name} is off by more than "
                f"{math.degrees(linkage.tolerance):g}°; raise its degree in {SHOW_FILE}",
                file=sys.stderr,
            )
    path, backup = character.folder / MAPS_FILE, save_maps(character.folder, maps)
    if options.json:
        print(json.dumps({"maps": rows, "file": str(path), "backup": backup and str(backup)}))
        return
    print(f"{'Joint':24}Degree  Worst error  Least transmission angle")
    for name, row in rows.items():
        print("{:24}{:6}{:12.2f}°{:25.0f}°".format(name, *row.values()))
    print(f"{path} holds these maps, for a robot's next start{kept_in(backup)}")


def _calibrate(options: CalibrateJaw) -> None:
    if not 1 <= options.cycles <= MAX_CYCLES:
        raise OlafError(f"cycles must be from 1 to {MAX_CYCLES}, found {options.cycles}")
    character = load_character(options.character) if options.character else None
    with connect(options, "calibrate_jaw") as client:
        figures = calibrate(client, character, options.cycles)
    if options.json:
        print(json.dumps(figures))
        return
    print(
        "holding torque = {c0:.3f} {c1:+.3f} q {c_cos:+.3f} cos q N·m, at most {peak_torque:.2f}\n"
        "friction {friction:.3f} N·m; RMS residual {residual:.3f} N·m over {readings} readings\n"
        "wrote {file}".format(**figures)
        + kept_in(figures["backup"])
    )
