"""`olaf thermal fit`."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import tyro

from olaf_core.character import CHARACTER_FILE
from olaf_core.errors import OlafError
from olaf_core.files import kept_in, refuse_installed
from olaf_recording.records import is_mcap
from olaf_thermal.fitting.fit import ThermalFit, fit_model
from olaf_thermal.fitting.log import Log, read_log
from olaf_thermal.fitting.recorded import read_recorded_log
from olaf_thermal.fitting.trace import Trace, make_trace
from olaf_thermal.fitting.uncertainty import GUESS_ERROR, require_close_ambient
from olaf_thermal.fitting.writing import joints_using, require_our_units, write_parameters

Name = Annotated[str | None, tyro.conf.arg(metavar="COL")]

_PLOTS = (".png", ".svg", ".pdf")
_UNITS = {
    "alpha": "1/s",
    "beta": "°C/s per ({torque})²",
    "ambient": "°C",
    "friction": "°C/s per rad/s",
    "housing_share": "",
    "housing_time": "s",
}


@dataclass(frozen=True)
class Options:
    """Fit an actuator's thermal model to a log, and test it on the log's last third."""

    log: Annotated[Path, tyro.conf.Positional, tyro.conf.arg(metavar="LOG")]
    """A CSV file with a row of column names, or an MCAP recording."""
    time: Name = None
    """The column of seconds or dates, unless it is obvious."""
    temperature: Name = None
    """The column of temperatures, unless it is obvious."""
    torque: Name = None
    """The column of torque or current, unless it is obvious."""
    speed: Name = None
    """The column of speed, for the housing model's friction; 'none' fits no friction."""
    ambient: Annotated[float | None, tyro.conf.arg(metavar="C")] = None
    """The temperature with no load, if it is known."""
    ambient_error: Annotated[float | None, tyro.conf.arg(metavar="C")] = None
    """How far --ambient may be off; by default 5, as for a guess."""
    model: Literal["paper", "housing"] = "paper"
    """One thermal mass, or two with friction heat."""
    torque_constant: Annotated[float | None, tyro.conf.arg(metavar="K")] = None
    """N·m at the joint for each unit of the torque column."""
    plot: Annotated[Path | None, tyro.conf.arg(metavar="FILE")] = None
    """Draw the fit into this PNG, SVG or PDF file."""
    character: Annotated[Path | None, tyro.conf.arg(metavar="DIR")] = None
    """The character that --write changes."""
    write: Annotated[str | None, tyro.conf.arg(metavar="ENTRY")] = None
    """Put the values into this entry under `thermal` in character.yaml."""
    json: bool = False
    """Print one JSON object."""
    actuator: Annotated[str | None, tyro.conf.arg(metavar="JOINT")] = None
    """The actuator to fit, of those in a recording."""


def main(argv: list[str]) -> int:
    options = tyro.extras.subcommand_cli_from_dict(
        {"fit": Options},
        prog="olaf thermal",
        args=argv or ["--help"],
        config=(tyro.conf.FlagCreatePairsOff, tyro.conf.DisallowNone),
    )
    _check(options)
    housing = options.model == "housing"
    log = _read(options, options.speed if housing else "none")
    try:
        if options.character and options.write:
            require_our_units(options.character, options.write, log)
        trace = make_trace(log)
        doubt = GUESS_ERROR if options.ambient_error is None else options.ambient_error
        fit = fit_model(trace, options.ambient, housing, doubt)
        if options.write and options.ambient is not None:
            require_close_ambient(fit.parameters, fit.errors, trace)
    except OlafError as error:
        raise OlafError(f"{options.log}: {error}") from None

    load = log.columns["torque"]
    if options.plot:
        from olaf_thermal.fitting.plot import plot_fit  # matplotlib takes a second to load

        title = f"{log.columns['temperature']} in {options.log.name}"
        plot_fit(options.plot, trace, fit, title, "N·m" if log.in_newton_metres else load)
    if options.character and options.write:
        kept = kept_in(write_parameters(options.character, options.write, fit.parameters))
        joints = ", ".join(joints_using(options.character, options.write)) or "no joint"
        print(f"wrote thermal.{options.write}, which is used by {joints}{kept}", file=sys.stderr)
    figures = _figures(options.model, log, trace, fit)
    figures["torque_unit"] = "N·m" if log.in_newton_metres else f"unit of {load}"
    print(json.dumps(figures) if options.json else _text(figures, options.ambient is not None))
    return 0


def _read(options: Options, speed: str | None) -> Log:
    names = (options.time, options.temperature, options.torque)
    if not is_mcap(options.log):
        if options.actuator:
            raise OlafError(f"{options.log}: --actuator is for recordings; name this log's columns")
        return read_log(options.log, *names, speed, options.torque_constant)
    if any(names) or speed not in (None, "none"):
        raise OlafError(f"{options.log}: a recording has no columns; give --actuator JOINT")
    if options.torque_constant is not None:
        raise OlafError(f"{options.log}: a recording is in N·m, and takes no --torque-constant")
    return read_recorded_log(options.log, options.actuator, speed is None)


def _check(options: Options) -> None:
    if options.ambient is not None and not -60 <= options.ambient <= 150:
        raise OlafError(f"--ambient must be from -60 to 150 °C, not {options.ambient:g}")
    if options.ambient_error is not None and options.ambient is None:
        raise OlafError("--ambient-error goes with --ambient")
    if options.ambient_error is not None and not 0 <= options.ambient_error <= 50:
        raise OlafError(f"--ambient-error must be from 0 to 50 °C, not {options.ambient_error:g}")
    if options.torque_constant is not None and not 1e-6 <= options.torque_constant <= 1e6:
        raise OlafError(
            f"--torque-constant must be from 1e-6 to 1e6, not {options.torque_constant}"
        )
    if options.speed not in (None, "none") and options.model != "housing":
        raise OlafError("--speed is for the friction heat of --model housing")
    if options.plot and options.plot.suffix.lower() not in _PLOTS:
        raise OlafError(f"--plot {options.plot}: the name must end in {', '.join(_PLOTS)}")
    if options.plot:
        refuse_installed(options.plot, "give --plot another place")
    if (options.character is None) != (options.write is None):
        raise OlafError("--character DIR and --write ENTRY go together")
    if options.character and options.write is not None:
        joints_using(options.character, options.write)  # a wrong name need not wait for the fit
        refuse_installed(options.character / CHARACTER_FILE)


def _figures(model: str, log: Log, trace: Trace, fit: ThermalFit) -> dict[str, Any]:
    names = [name for name in _UNITS if name in fit.errors]
    return {
        "model": model,
        **{name: _round(getattr(fit.parameters, name)) for name in names},
        "mae": _round(fit.mae),
        "fitted_mae": _round(fit.fitted_mae),
        "standard_errors": {name: _round(error) for name, error in fit.errors.items()},
        "columns": log.columns,
        "readings": len(trace.time),
        "seconds": _round(trace.time[-1]),
        "gaps": len(trace.start_time) - 1,
    }


def _round(value: float) -> float:
    return float(f"{value:.5g}")


def _text(figures: dict[str, Any], ambient_given: bool) -> str:
    lines = [
        ", ".join(f"{role}: {name}" for role, name in figures["columns"].items()),
        f"{figures['readings']} readings over {figures['seconds']:g} s, gaps: {figures['gaps']}",
    ]
    for name, unit in _UNITS.items():
        if name in figures:
            value = f"{figures[name]:.4g} ± {figures['standard_errors'][name]:.2g}"
            value += " (given)" if name == "ambient" and ambient_given else ""
            lines.append(f"{name:15}{value:22}{unit.format(torque=figures['torque_unit'])}".strip())
    lines.append(
        f"{'mae':15}{figures['mae']:<22.2f}°C on the held-out last third "
        f"({figures['fitted_mae']:.2f} on the rest)"
    )
    return "\n".join(lines)
