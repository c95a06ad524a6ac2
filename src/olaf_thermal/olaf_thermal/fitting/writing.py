"""Putting fitted values into `character.yaml`, with its comments and layout kept."""

from pathlib import Path
from typing import Any

import numpy as np
import yaml

from olaf_core.character import CHARACTER_FILE
from olaf_core.documents import MAX_BYTES, read_document, validate
from olaf_core.errors import OlafError, unknown_name
from olaf_core.files import read_bytes, read_text, write_atomic
from olaf_core.schema import CharacterFile
from olaf_thermal.fitting.simulation import Parameters


def joints_using(folder: Path, entry: str) -> list[str]:
    """The joints whose thermal model is `entry`, which must exist."""
    path = folder / CHARACTER_FILE
    file = read_document(path, CharacterFile)
    if entry not in file.thermal:
        raise OlafError(f"{path}: {unknown_name('thermal model', entry, file.thermal)}")
    return [name for name, joint in file.joints.items() if joint.thermal == entry]


def write_parameters(folder: Path, entry: str, fitted: Parameters) -> None:
    """Replace the model under `thermal.<entry>`; its limits stay."""
    path = folder / CHARACTER_FILE
    before = read_document(path, CharacterFile)
    values = {"cooling": fitted.alpha, "heating": fitted.beta, "ambient": fitted.ambient}
    # An old housing or friction does not belong with new values, so those become zero.
    for key in ("friction", "housing_share"):
        if getattr(fitted, key) or getattr(before.thermal[entry], key):
            values[key] = getattr(fitted, key)
    if fitted.housing_share:
        values["housing_time"] = fitted.housing_time
    values = {key: float(f"{value:.4g}") for key, value in values.items()}

    expected = before.model_dump()
    expected["thermal"][entry] |= values
    wanted = validate(expected, CharacterFile, f"{path}: not written, since with the fitted values")
    text = read_text(path, MAX_BYTES)
    try:
        for key, value in values.items():
            text = _set(text, entry, key, np.format_float_positional(value, trim="-"))
        faithful = CharacterFile.model_validate(yaml.safe_load(text)) == wanted
    except (KeyError, ValueError, yaml.YAMLError):
        faithful = False
    if not faithful:
        raise OlafError(
            f"{path}: not written, since thermal.{entry} shares its values with another entry "
            "through a YAML anchor; give it keys of its own"
        )
    if b"\r\n" in read_bytes(path, MAX_BYTES):
        text = text.replace("\n", "\r\n")
    target = path.resolve()
    mode = target.stat().st_mode
    write_atomic(target, text.encode())
    target.chmod(mode)


def _set(text: str, entry: str, key: str, value: str) -> str:
    section = _child(_child(yaml.compose(text, yaml.SafeLoader), "thermal"), entry)
    try:
        old = _child(section, key)
    except KeyError:
        # A new key goes before an old one: the only place that needs no care for comments.
        keys = [name for name, _ in section.value]
        at = next((k for k in keys if k.value == "hold_below"), keys[-1]).start_mark
        joint = ", " if section.flow_style else "\n" + " " * at.column
        return f"{text[: at.index]}{key}: {value}{joint}{text[at.index :]}"
    return text[: old.start_mark.index] + value + text[old.end_mark.index :]


def _child(mapping: Any, key: str) -> Any:
    children = {name.value: value for name, value in mapping.value}
    return ({name.strip().lower(): value for name, value in children.items()} | children)[key]
