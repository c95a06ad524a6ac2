"""What the first day's commands share on the command line."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeVar

import tyro

from olaf_description import OLAF

Options = TypeVar("Options")


@dataclass(frozen=True, kw_only=True)
class PortOptions:
    json: bool = False
    """Print one JSON object."""
    clock: Annotated[str, tyro.conf.arg(metavar="SOCKET")] = ""
    """An emulator's clock, for ports that it serves."""


@dataclass(frozen=True, kw_only=True)
class WiringOptions(PortOptions):
    character: Annotated[Path, tyro.conf.arg(metavar="DIR")] = OLAF
    """The character's folder."""
    wiring: Annotated[Path | None, tyro.conf.arg(metavar="FILE")] = None
    """The wiring file; by default the character's wiring.yaml."""


def parse(kind: type[Options], command: str, argv: list[str]) -> Options:
    config = (tyro.conf.FlagCreatePairsOff, tyro.conf.DisallowNone)
    return tyro.cli(kind, args=argv, prog=f"olaf {command}", config=config)
