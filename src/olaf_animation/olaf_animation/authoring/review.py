"""What `olaf clips` says about a clip's file."""

from collections.abc import Callable
from dataclasses import astuple, dataclass, field
from pathlib import Path

from olaf_animation.authoring.editing import retime
from olaf_animation.casting import Casting
from olaf_animation.check import Problem
from olaf_animation.clip import Clip
from olaf_animation.clip_file import MAX_DURATION as LONGEST_CLIP
from olaf_animation.clip_file import read_clip
from olaf_animation.library import Library
from olaf_animation.whole_body import MAX_DURATION, plan_clip
from olaf_core.character import Character
from olaf_core.errors import OlafError

_SLOWER = (1.1, 1.25, 1.5, 2.0, 3.0, 4.0)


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
    whole_body: bool = False
    steps: int = 0
    slow_by: float | None = None  # a factor on all its times that cures the problems of its motion

    @property
    def valid(self) -> bool:
        return not (self.problems or self.error)


def review_clip(
    path: Path, character: Character, library: Library, load_sound: Callable[[str], object]
) -> Review:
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
    review.channels, review.sounds = [*clip.legs, *clip.channels], [c.sound for c in clip.sounds]
    review.whole_body, review.steps = clip.whole_body, len(clip.steps)
    review.skipped = library.casting.cast(clip).skipped
    listed = path in library.files()
    if not (listed and review.name in library.names):  # the library has checked those already
        review.problems, review.slow_by = motion_problems(clip, character, library.casting)
    if listed and not review.problems:  # it may share its name with another
        review.error = library.broken.get(review.name, "")
    for time, sound in clip.sounds:
        try:
            load_sound(sound)
        except OlafError as error:
            review.problems.append(Problem("sounds", time, str(error)))
    return review


def motion_problems(
    clip: Clip, character: Character, casting: Casting
) -> tuple[list[Problem], float | None]:
    """Where and why he cannot play it, and a factor on all its times that cures that, if any."""
    cast, faults = casting.cast(clip), []
    factor: float | None = 1.0
    if clip.whole_body and clip.duration > MAX_DURATION:
        message = f"a whole-body clip may last {MAX_DURATION:g} s; trim it"
        return [*cast.problems, Problem("steps", MAX_DURATION, message)], None
    if clip.whole_body:
        plan = plan_clip(cast.clip, character)
        faults, factor = [Problem(*astuple(fault)) for fault in plan.problems], plan.slow_by()
    if factor and cast.problems:  # its other channels may be too fast as well
        slower = [each for each in (factor, *_SLOWER) if each >= factor]
        fitting = (each for each in slower if clip.duration * each <= LONGEST_CLIP)
        factor = next((f for f in fitting if not casting.cast(retime(clip, f)).problems), None)
    return cast.problems + faults, factor if cast.problems or faults else None
