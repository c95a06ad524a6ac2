"""`olaf inbetween`."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import tyro

from olaf_animation.authoring.destination import Destination
from olaf_animation.inbetweens.clips import inbetween
from olaf_animation.inbetweens.key_poses import read_key_poses
from olaf_animation.library import Library
from olaf_cli.subjects import find_subject
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_core.files import kept_in
from olaf_description import OLAF


@dataclass(frozen=True)
class Options:
    """Make a clip from a few key poses: the smoothest motion within his limits, with steps where
    a foot has moved. If there is too little time, it says how much more he needs, and exits 2.
    """

    poses: tyro.conf.Positional[Path]
    """A file of key poses, or a clip by name or file."""
    stretch: bool = False
    """Add the time that he needs."""
    name: str = ""
    """The clip's name; by default the file's."""
    out: Annotated[Path | None, tyro.conf.arg(metavar="FILE")] = None
    """Write this file, and not one among the character's clips."""
    force: bool = False
    """Replace a clip of the same name, and keep the old one in backups/."""
    character: Annotated[Path, tyro.conf.arg(metavar="DIR")] = OLAF
    """The character's folder."""


def main(argv: list[str]) -> int:
    config = [tyro.conf.FlagCreatePairsOff]
    options = tyro.cli(Options, args=argv, prog="olaf inbetween", config=config)
    character = load_character(options.character)
    library, (_, path) = Library(character), find_subject(character, options.poses, ["clip"])
    destination = Destination(character, options.name or path.stem, options.out, options.force)
    clip, delays = inbetween(read_key_poses(path, library.channels), character)
    if delays and not options.stretch:
        raise OlafError(
            f"{path}: he needs {sum(delay.extra for delay in delays):.2f} s more:"
            f" {'; '.join(map(str, delays))}. Move the poses apart, or add the time with --stretch"
        )
    library.fit(clip)
    for delay in delays:
        print(f"olaf: {delay}, which was added", file=sys.stderr)
    saved, kept = destination.write(clip), kept_in(destination.backup)
    print(f"Saved {saved}: {clip.duration:.2f} s, {len(clip.steps)} steps{kept}")
    return 0
