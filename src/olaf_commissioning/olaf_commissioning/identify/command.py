"""`olaf identify`."""

import json
import math
import sys
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import tyro

from olaf_commissioning.identify.files import read_recording, read_table, save_sweep
from olaf_commissioning.identify.findings import Findings, Rigging, identify
from olaf_commissioning.identify.fit import Estimate
from olaf_commissioning.identify.link import link_inertia
from olaf_commissioning.identify.live import MOST_AMPLITUDE, SweepRequest, sweep_joint
from olaf_commissioning.identify.plant import Truth
from olaf_commissioning.identify.plot import plot_sweep
from olaf_commissioning.identify.rehearsal import draw_truth, rehearse
from olaf_commissioning.identify.simulation import simulate
from olaf_commissioning.identify.sweep import LEAST_TRAVEL, Sweep, Unclear
from olaf_commissioning.identify.writing import write_values
from olaf_commissioning.options import WiringOptions, parse
from olaf_core.character import CHARACTER_FILE, Character, load_character
from olaf_core.errors import OlafError, unknown_name
from olaf_core.files import COPY_CHARACTER, kept_in, refuse_installed
from olaf_hardware.calibration import load_calibration
from olaf_hardware.emulation.stepped_clock import open_clock
from olaf_hardware.wiring import WIRING_FILE, load_wiring
from olaf_policy.fitness import warn
from olaf_recording.records import is_mcap

UNITS = {
    "delay": "s",
    "gain": "",
    "damping_gain": "",
    "static_friction": "N·m",
    "viscous_friction": "N·m·s/rad",
    "backlash": "rad",
    "armature": "kg·m²",
}
_SCALES = {
    "load": "N·m are those of the known load",
    "torque": "N·m are as the drive reports them; only --load can check its torque constant",
    "none": "Friction, damping and armature are right only if the gain that was kept is",
}
_MODEL_ERROR, _GIVEN_ERROR = 0.1, 0.03  # of a link's inertia, as shares
_REMEDY = f"{COPY_CHARACTER}; or only look, with --dry-run"


@dataclass(frozen=True)
class Identify(WiringOptions):
    """Sweep one joint gently, fit its actuator, and write the values into the character.

    Exits 1, and leaves the character alone, if the joint is blocked or the sweep cannot tell.
    """

    joint: Annotated[tyro.conf.Positional[str], tyro.conf.arg(metavar="JOINT")]
    """The joint's name."""
    amplitude: Annotated[float | None, tyro.conf.arg(metavar="RAD")] = None
    """How far it swings each way, up to 0.5; by default 0.15."""
    offset: Annotated[float | None, tyro.conf.arg(metavar="RAD")] = None
    """Swing about a point so far from where it is, up to 0.5 either way."""
    torque: Annotated[float | None, tyro.conf.arg(metavar="NM")] = None
    """The torque limit; by default 30 percent of the joint's max_torque, and at most 50."""
    load: Annotated[float | None, tyro.conf.arg(metavar="NM")] = None
    """The torque of gravity on the shaft, if you know it: kg × 9.81 × the level lever in m."""
    inertia: Annotated[float | None, tyro.conf.arg(metavar="KG_M2")] = None
    """Of all that is on the shaft; by default that of the model's limb."""
    recording: Annotated[Path | None, tyro.conf.arg(metavar="FILE")] = None
    """Move nothing, and fit a saved sweep, another CSV file or an MCAP recording."""
    columns: Annotated[tuple[str, ...], tyro.conf.arg(metavar="TIME TARGET POSITION [TORQUE]")] = ()
    """The names of a CSV file's columns, unless they are obvious."""
    start: Annotated[float | None, tyro.conf.arg(metavar="S")] = None
    """Leave out the recording before this second."""
    end: Annotated[float | None, tyro.conf.arg(metavar="S")] = None
    """Leave out the recording after this second."""
    out: Annotated[Path, tyro.conf.arg(metavar="DIR")] = Path("sweeps")
    """Where the sweep and its plot are saved."""
    all: bool = False
    """Write the values for every joint with this type of actuator."""
    dry_run: bool = False
    """Leave the character as it is."""
    emulate: Annotated[int | None, tyro.conf.arg(metavar="SEED")] = None
    """Rehearse on an emulated actuator with random hidden values; the character stays as it is."""


def main(argv: list[str]) -> int:
    options = parse(Identify, "identify", argv)
    character = load_character(options.character)
    _check(options, character)
    link = link_inertia(character, options.joint) if options.inertia is None else options.inertia
    doubt = _MODEL_ERROR if options.inertia is None else _GIVEN_ERROR
    report: dict[str, Any] = {"joint": options.joint, "written": None}
    try:
        sweep, truth = _obtain(options, character, link)
        report["rehearsal"] = sweep.rehearsal
        rigging = Rigging(Estimate(link, doubt * link), options.load)
        report |= {"hidden": _values(truth.actuator)} if truth else {}
        _study(options, character, sweep, rigging, report)
    except Unclear as unclear:
        print(f"{options.joint}: {unclear}. Nothing was written to the character", file=sys.stderr)
        if options.json:
            print(json.dumps(report | {"problem": unclear.kind, "reason": str(unclear)}))
        return 1
    print(json.dumps(report) if options.json else _text(report))
    return 0


def _check(options: Identify, character: Character) -> None:
    if options.joint not in character.joints.names:
        raise OlafError(unknown_name("joint", options.joint, character.joints.names))
    if character.file.actuator_of(options.joint).elastic:
        raise OlafError(f"{options.joint} is series-elastic, and only a geared servo can be fitted")
    most_load = character.file.actuator_of(options.joint).peak_torque
    for name, least, most, unit in (
        ("amplitude", LEAST_TRAVEL / 2, MOST_AMPLITUDE, "rad"),
        ("offset", -MOST_AMPLITUDE, MOST_AMPLITUDE, "rad"),
        ("load", 1e-4, most_load, "N·m"),
        ("inertia", 0, 10, "kg·m²"),
        ("start", 0, 1e6, "s"),
        ("end", 0, 1e6, "s"),
    ):
        if (value := getattr(options, name)) is not None and not least <= value <= most:
            raise OlafError(f"{name} must be from {least:g} to {most:g} {unit}, found {value}")
    moving, reading = ("amplitude", "offset", "torque", "emulate"), ("columns", "start", "end")
    for name in moving if options.recording else reading:
        if getattr(options, name) not in (None, ()):
            raise OlafError(
                f"--{name} {'is not for' if options.recording else 'needs'} --recording"
            )
    if len(options.columns) not in (0, 3, 4):
        raise OlafError("--columns takes the names of time, target and position, then any torque")
    nearest = next(path for path in (options.out, *options.out.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise OlafError(f"--out {options.out}: {nearest} is not a folder")
    refuse_installed(options.out, "give --out another folder")
    if not (options.dry_run or options.recording or options.emulate is not None):
        refuse_installed(character.folder / CHARACTER_FILE, _REMEDY)  # before the joint moves


def _obtain(options: Identify, character: Character, link: float) -> tuple[Sweep, Truth | None]:
    name, path = options.joint, options.recording
    if path:
        span = (options.start or 0.0, math.inf if options.end is None else options.end)
        joint = character.file.joints[name]
        if not is_mcap(path):
            return read_table(path, joint, options.columns, span), None
        if options.columns:
            raise OlafError(f"{path}: a recording has no columns")
        return read_recording(path, name, joint, span, _measures_torque(options, character)), None
    wiring = load_wiring(character, options.wiring)
    request = SweepRequest(name, options.amplitude, options.torque, link, options.offset or 0.0)
    if options.emulate is not None:
        truth = draw_truth(character, wiring, request, options.load or 0.0, options.emulate)
        return rehearse(character, wiring, request, truth), truth
    clock, calibration = open_clock(options.clock), load_calibration(wiring)
    return sweep_joint(character, wiring, calibration, request, options.clock, clock), None


def _measures_torque(options: Identify, character: Character) -> bool:
    if not (options.wiring or (character.folder / WIRING_FILE).exists()):
        return True
    buses = load_wiring(character, options.wiring).buses.values()
    own = [bus for bus in buses if any(each.joint == options.joint for each in bus.actuators)]
    return all(bus.protocol.measures_torque for bus in own)


def _study(
    options: Identify, character: Character, sweep: Sweep, rigging: Rigging, report: dict[str, Any]
) -> None:
    """Fit, save and write, adding each step's results to the report."""
    joint, before = options.joint, character.file.actuator_of(options.joint)
    if writes := not (options.dry_run or sweep.rehearsal):
        refuse_installed(character.folder / CHARACTER_FILE, _REMEDY)
    try:
        found = identify(sweep, before, rigging)
    except Unclear as unclear:
        if unclear.kind == "unexplained":  # the picture may explain it
            _save(options, sweep, None, f"{joint}: {unclear}", report)
            print(f"See {report['plot']}", file=sys.stderr)
        raise
    after = before.model_copy(update=found.changes)
    simulated = simulate(sweep, [before, after], found.fit, rigging.link.value)
    errors = np.sqrt(np.mean(np.square(simulated - sweep.position), axis=1))
    report |= _figures(found) | {"before": _values(before)}
    report["simulation_error_rad"] = {"before": round(errors[0], 5), "after": round(errors[1], 5)}
    told = (f"{key} {each.value:.3g} {UNITS[key]}".strip() for key, each in found.told.items())
    _save(options, sweep, simulated, f"{joint}: {', '.join(told)}", report)
    if writes:
        place, backup = write_values(character.folder, joint, found.changes, options.all)
        report |= {"written": place, "character": str(character.folder)}
        report["backup"] = backup and str(backup)
        warn(load_character(character.folder))


def _save(
    options: Identify, sweep: Sweep, simulated: np.ndarray | None, title: str, report: dict
) -> None:
    """Under a number that no earlier sweep of this joint has."""
    name = "".join(letter if letter.isalnum() else "_" for letter in options.joint)
    pairs = ([options.out / f"{name}-{n}.{kind}" for kind in ("csv", "png")] for n in count(1))
    table, picture = next(pair for pair in pairs if not any(path.exists() for path in pair))
    if not options.recording:
        save_sweep(table, sweep)
        report["sweep"] = str(table)
    plot_sweep(picture, sweep, simulated, title)
    report["plot"] = str(picture)


def _values(actuator: Any) -> dict[str, float]:
    return {key: float(f"{np.mean(getattr(actuator, key)):.4g}") for key in UNITS}


def _figures(found: Findings) -> dict[str, Any]:
    return {
        "values": {key: float(f"{each.value:.3g}") for key, each in found.told.items()},
        "standard_errors": {key: float(f"{each.error:.2g}") for key, each in found.told.items()},
        "kept": found.untold,
        "scale": found.scale,
        "cautions": found.cautions,
        "load_nm": round(found.fit.values["load"], 3),
        "fit_error_rad": round(found.fit.rms, 5),
    }


def _text(report: dict[str, Any]) -> str:
    sides = [side for side in ("before", "hidden") if side in report]
    lines = [f"{report['joint']:18}{''.join(f'{side:10}' for side in sides)}found"]
    for key, unit in UNITS.items():
        if key in report["values"]:
            found = f"{report['values'][key]:g} ± {report['standard_errors'][key]:g} {unit}"
        else:
            found = f"not told: {report['kept'][key]}"
        known = "".join(f"{report[side][key]:<10.3g}" for side in sides)
        lines.append(f"{key:18}{known}{found}".rstrip())
    before, after = map(math.degrees, report["simulation_error_rad"].values())
    saved = " and ".join(report[key] for key in ("sweep", "plot") if key in report)
    lines += [
        f"It carried {abs(report['load_nm']):.2f} N·m of weight. {_SCALES[report['scale']]}",
        *report["cautions"],
        f"Simulation was off by {before:.2f}° RMS, and with these by {after:.2f}°: see {saved}",
        f"Wrote {report['written']} in {report['character']}{kept_in(report['backup'])}"
        if report["written"]
        else "The character is as it was" + ", since this was a rehearsal" * report["rehearsal"],
    ]
    return "\n".join(lines)
