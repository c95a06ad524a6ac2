"""`olaf controllers`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import tyro

from olaf_control.description import control_urdf, controllers_yaml
from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_hardware.wiring import load_wiring


@dataclass(frozen=True)
class Options:
    """Print the controller configuration that `ros2_control:=true` uses."""

    urdf: bool = False
    """Print the URDF with its <ros2_control> description instead."""
    namespace: str = ""
    """The robot's ROS namespace, for the topics in the URDF."""
    character: Annotated[Path, tyro.conf.arg(metavar="DIR")] = OLAF
    """The character's folder."""
    wiring: Annotated[Path | None, tyro.conf.arg(metavar="FILE")] = None
    """A wiring file to use in place of the character's."""


def main(argv: list[str]) -> int:
    config = (tyro.conf.FlagCreatePairsOff, tyro.conf.DisallowNone)
    options = tyro.cli(Options, args=argv, prog="olaf controllers", config=config)
    character = load_character(options.character)
    wiring = load_wiring(character, options.wiring)
    if options.urdf:
        print(control_urdf(character, wiring, options.namespace), end="")
    else:
        print(controllers_yaml(character, wiring), end="")
    return 0
