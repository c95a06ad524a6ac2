"""What `olaf clips` says about a clip's file."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from olaf_animation.check import Problem
from olaf_animation.clip_file import read_clip
from olaf_animation.library import Library
from olaf_core.errors import OlafError


@dataclass
class Review:
    name: str
    file: str
    description: str = ""
    duration: float | None = None  # s
    channels: list[str] = field(default_factory=list)
    sounds: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    error: str = ""  # why the file is no clip at all
    skipped: list[str] = field(default_factory=list)  # channels that he lacks

    @property
    def valid(self) -> bool:
        return not (self.problems or self.error)


def review_clip(path: Path, library: Library, load_sound: Callable[[str], object]) -> Review:
    """`load_sound` raises an `OlafError` for a sound that he could not make."""
    review = Review(path.stem.lower(), str(path))
    try:
        if path.exists() and not path.is_file():
            raise OlafError(f"{path}: not a file")
        clip = read_clip(path)
    except Exception as error:  # YAML's tags can raise anything, and the others are still listed
        review.error = str(error) if isinstance(error, OlafError) else f"{path}: {error!r}"
        return review
    review.description, review.duration = clip.description, clip.duration
    review.channels, review.sounds = list(clip.channels), [cue.sound for cue in clip.sounds]
    cast = library.casting.cast(clip)
    review.problems, review.skipped = cast.problems, cast.skipped
    if not review.problems and path in library.files():  # it may share its name with another
        review.error = library.broken.get(review.name, "")
    for time, sound in clip.sounds:
        try:
            load_sound(sound)
        except OlafError as error:
            review.problems.append(Problem("sounds", time, str(error)))
    return review
