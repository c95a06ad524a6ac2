"""The made-up biped, with series-elastic legs and a geared neck.

`python -m olaf_import.elastic_biped DIR` writes its character folder.
"""

import shlex
import sys
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import tyro

from olaf_core.character import CHARACTER_FILE
from olaf_core.documents import parse_document
from olaf_core.errors import OlafError
from olaf_core.schema import CharacterFile
from olaf_import.bipeds import Biped
from olaf_import.folder import write_folder
from olaf_import.importer import Hints, import_model
from olaf_import.to_yaml import character_text

_MOTOR = {
    "peak_torque": 8.34,
    "corner_speed": 10.0,
    "top_speed": 20.0,
    "static_friction": 0.15,
    "viscous_friction": 0.01,
    "backlash": [0.0, 0.002],
    "armature": 0.002,
}
_SCREW = {"stiffness": 160_000, "damping": 40, "housing_mass": 0.25, "lever_arm": 0.025}
ACTUATORS: dict[str, dict[str, Any]] = {
    "rotary": _MOTOR | {"elastic": {"rotary": {"stiffness": 100, "damping": 0.05}}},
    "screw": _MOTOR | {"elastic": {"ball_screw": _SCREW}},
}


def write_elastic_biped(folder: Path) -> Path:
    """Rotary springs at the hips, and ball screws at the knees and ankles."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise OlafError(f"{folder}: is in use; choose a new folder, or an empty one")
    with TemporaryDirectory() as scratch:
        model = Biped().write(Path(scratch, "biped.urdf"))
        files = import_model(model, Hints(name="elastic_biped")).files
    rigid = parse_document(files[CHARACTER_FILE].decode(), CharacterFile, folder / CHARACTER_FILE)
    document = rigid.model_dump(mode="json", exclude_unset=True)
    joints = document["joints"]
    for leg in document["legs"].values():
        for name in leg["joints"]:
            joints[name]["actuator"] = "rotary" if "hip" in name else "screw"
    used = {joint["actuator"] for joint in joints.values()}
    actuators = ACTUATORS | document["actuators"]
    document["actuators"] = {name: deepcopy(actuators[name]) for name in actuators if name in used}
    document["placeholders"] = ["Every value. This robot is made up."]
    write_folder(folder, files | {CHARACTER_FILE: character_text(document).encode()})
    return folder


@dataclass(frozen=True)
class Options:
    """Write the character folder of a small made-up biped with series-elastic legs."""

    folder: Annotated[tyro.conf.Positional[Path], tyro.conf.arg(metavar="DIR")]
    """The folder to make."""


def main(argv: list[str]) -> int:
    folder = tyro.cli(Options, args=argv, prog="python -m olaf_import.elastic_biped").folder
    try:
        write_elastic_biped(folder)
    except (OlafError, OSError) as error:
        print(f"olaf: {error}", file=sys.stderr)
        return 2
    print(f"Wrote {folder}. Next: olaf check {shlex.quote(str(folder))}")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
