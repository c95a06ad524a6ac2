"""Reads a show, and checks all of it against the character before anything moves."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from olaf_animation.authoring.director import Show
from olaf_animation.authoring.script import LONGEST, Script, ShowCue
from olaf_animation.library import Library
from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.documents import read_document
from olaf_core.errors import OlafError, unknown_name
from olaf_voice.library import character_sound
from olaf_voice.sound import duration, load_sound
from olaf_voice.synthesis import synthesise
from olaf_voice.voice import LEAD

SHOWS_FOLDER = "shows"
BREATH = LEAD / 1e9 + 2 * TICK  # s between lines: asking for one cuts off the one before
CURTAIN = 1.0  # s after the last cue has ended, in which he comes to rest


def find_show(character: Character, path: Path) -> Path:
    """A file, or else one of the character's own shows by name."""
    if path.exists() or len(path.parts) > 1:
        return path
    shows = {file.stem.lower(): file for file in (character.folder / SHOWS_FOLDER).glob("*.yaml")}
    name = path.name.lower().removesuffix(".yaml")
    if name not in shows:
        raise OlafError(f"{path}: no such file, and {unknown_name('show', name, sorted(shows))}")
    return shows[name]


def load_show(character: Character, path: Path, voice: str = "") -> Show:
    script, library = read_document(path, Script), Library(character)
    ends = [max(cue.at, cue.until or 0) for cue in script.cues]
    _check_length(path, script, ends)  # before the texts are spoken, which takes long
    heard: set[str] = set()
    for cue in script.cues:
        with _blaming(path, cue):
            if cue.walk:
                _check_walk(character, dict(cue.walk))
            if cue.clip:
                clip = library.track(cue.clip).clip
                for sound in {sound for _, sound in clip.sounds} - heard:
                    character_sound(character.folder, sound)
                    heard.add(sound)
                ends.append(cue.at + clip.duration)
    lines, free = {}, 0.0
    for cue in script.having("sound", "say"):
        with _blaming(path, cue):
            if cue.at < free - 1e-6:
                raise OlafError(f"he is still speaking; the next line can start at {free:.2f} s")
            lines[cue] = synthesise(cue.say, voice) if cue.say else _sound(character, path, cue)
        ends.append(cue.at + duration(lines[cue]))
        free = round(ends[-1] + BREATH + 0.005, 2)
    _check_length(path, script, ends)
    return Show(script, lines, LEAD / 1e9, script.length or min(max(ends) + CURTAIN, LONGEST))


def _check_length(path: Path, script: Script, ends: list[float]) -> None:
    if script.length is not None and script.length < max(*ends, TICK) - 1e-6:
        raise OlafError(f"{path}: length: {script.length:g} s, but cues go on to {max(ends):.2f} s")


@contextmanager
def _blaming(path: Path, cue: ShowCue) -> Iterator[None]:
    try:
        yield
    except OlafError as error:
        raise OlafError(f"{path}: the cue at {cue.at:g} s: {error}") from None


def _check_walk(character: Character, speeds: dict[str, float]) -> None:
    for (axis, speed), (low, high) in zip(speeds.items(), character.commands.velocity, strict=True):
        if not low <= speed <= high:
            raise OlafError(f"{axis} {speed:g} is beyond his range [{low:g}, {high:g}]")


def _sound(character: Character, show: Path, cue: ShowCue) -> Array:
    """A file, relative to the show, or else one of the character's sounds."""
    name = str(cue.sound).replace("\\", "/")  # as a show written on Windows has it
    try:
        is_file = "/" in name or (show.parent / name).is_file()
    except OSError as error:
        raise OlafError(f"{name[:80]}: {error.strerror}") from None
    if is_file:
        return load_sound(show.parent / name)
    try:
        return character_sound(character.folder, name)
    except OlafError as error:
        raise OlafError(f"{error}; or name a file beside the show") from None
