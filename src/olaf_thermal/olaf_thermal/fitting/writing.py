"""Putting fitted values into `character.yaml`."""

from pathlib import Path

import numpy as np

from olaf_core.character import CHARACTER_FILE
from olaf_core.documents import read_document
from olaf_core.editing import edit_document
from olaf_core.errors import OlafError, unknown_name
from olaf_core.schema import CharacterFile
from olaf_thermal.fitting.log import Log
from olaf_thermal.fitting.simulation import Parameters

_SLOW_STEP, _DAY = 10.0, 86_400.0  # s


def joints_using(folder: Path, entry: str) -> list[str]:
    """The joints whose thermal model is `entry`, which must exist."""
    path = folder / CHARACTER_FILE
    file = read_document(path, CharacterFile)
    if entry not in file.thermal:
        raise OlafError(f"{path}: {unknown_name('thermal model', entry, file.thermal)}")
    return [name for name, joint in file.joints.items() if joint.thermal == entry]


def require_our_units(folder: Path, entry: str, log: Log) -> None:
    """Refuse a log that is not in N·m and s, by its headings or by the size of its numbers."""
    load = log.columns["torque"]
    if not log.in_newton_metres:
        raise OlafError(f"a character needs N·m, and '{load}' is not: give --torque-constant")
    file = read_document(folder / CHARACTER_FILE, CharacterFile)
    peaks = [file.actuator_of(joint).peak_torque for joint in joints_using(folder, entry)]
    if peaks and (most := np.nanquantile(np.abs(log.torque), 0.99)) > 2 * max(peaks):
        raise OlafError(
            f"'{load}' reaches {most:.3g} N·m, and the actuators of thermal.{entry} give at most "
            f"{max(peaks):g}: put its true unit in its heading, or check --torque-constant"
        )
    steps = np.diff(np.unique(log.time[np.isfinite(log.time)]))
    step = np.median(steps) if len(steps) else 0.0
    if not log.time_has_unit and step >= _SLOW_STEP and step * len(steps) > _DAY:
        raise OlafError(
            f"in seconds, '{log.columns['time']}' has a row every {step:g} s for over a day: put "
            "its unit in its heading, as (ms) or (s)"
        )


def write_parameters(folder: Path, entry: str, fitted: Parameters) -> Path | None:
    """Replace the model under `thermal.<entry>`; its limits stay. Returns the old file's copy."""
    path = folder / CHARACTER_FILE
    before = read_document(path, CharacterFile)
    values = {"cooling": fitted.alpha, "heating": fitted.beta, "ambient": fitted.ambient}
    # An old housing or friction does not belong with new values, so those become zero.
    for key in ("friction", "housing_share"):
        if getattr(fitted, key) or getattr(before.thermal[entry], key):
            values[key] = getattr(fitted, key)
    if fitted.housing_share:
        values["housing_time"] = fitted.housing_time
    changes = {("thermal", entry, key): float(f"{value:.4g}") for key, value in values.items()}
    return edit_document(path, CharacterFile, changes)
