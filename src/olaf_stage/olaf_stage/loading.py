"""Reads a show, and checks all of it against the character before anything moves."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from olaf_animation.library import Library
from olaf_animation.vetting import Vetting
from olaf_core import Array
from olaf_core.character import Character
from olaf_core.documents import read_document
from olaf_core.errors import OlafError, unknown_name
from olaf_policy.gaits import gait_names, trained_gaits
from olaf_stage.director import Show
from olaf_stage.dry_run import dry_run
from olaf_stage.script import Script
from olaf_voice.library import character_sound, find_sound
from olaf_voice.sound import LONGEST, duration, load_sound
from olaf_voice.synthesis import synthesise
from olaf_voice.tracks import LONGEST_TRACK, MOST_LOADED

SHOWS_FOLDER = "shows"


def list_shows(character: Character) -> dict[str, Path]:
    """The character's own, by name in lower case."""
    files = sorted((character.folder / SHOWS_FOLDER).glob("[!.]*"))
    return {file.stem.lower(): file for file in files if file.suffix.lower() in (".yaml", ".yml")}


def find_show(character: Character, path: Path) -> Path:
    """A file, or else one of the character's own shows by name."""
    if path.exists() or len(path.parts) > 1:
        return path
    shows, name = list_shows(character), path.name.lower().removesuffix(".yaml")
    if name not in shows:
        raise OlafError(f"{path}: no such file, and {unknown_name('show', name, shows)}")
    return shows[name]


def load_show(
    character: Character,
    path: Path,
    voice: str = "",
    trained: bool = True,
    policies: Path | None = None,
) -> Show:
    """`voice` speaks its texts. With `trained`, its gaits and whole-body clips need policies.

    Those in the folder `policies` go before the character's own.
    """
    script, library = read_document(path, Script), Library(character)
    with _blaming(str(path)):
        _check_cues(character, script, library, trained, policies)
        sound = cache(partial(_sound, character, path.parent))
        lines, tracks = {}, {}
        for index, cue in enumerate(script.cues):
            with _blaming(script, index):
                if cue.sound:
                    lines[index] = sound(cue.sound, music=False)
                for name in cue.tracks.values():
                    tracks[name] = sound(name, music=True)
                    if sum(map(duration, tracks.values())) > MOST_LOADED:
                        raise OlafError(f"music and effects pass the limit of {MOST_LOADED:g} s")
        # Once without the texts, since speaking them takes long and a mistake should show at once.
        texts = {index: cue.say for index, cue in enumerate(script.cues) if cue.say}
        if texts:
            silent = dict.fromkeys(texts, np.zeros(0))
            dry_run(Show(script, lines | silent, tracks), library, character.commands.velocity)
        for index, text in texts.items():
            with _blaming(script, index):
                lines[index] = synthesise(text, voice)
        show = dry_run(Show(script, lines, tracks), library, character.commands.velocity)
    if trained and show.whole_body:
        try:
            Vetting(character, policies).require_tracker(
                str(script.cues[min(show.whole_body)].clip)
            )
        except OlafError as error:  # no refusal, since a running robot may have other policies
            show = replace(show, warnings=[*show.warnings, str(error)])
    return show


@contextmanager
def _blaming(culprit: str | Script, index: int = 0) -> Iterator[None]:
    """Puts a file's name, or a script's cue, before the message of an error."""
    try:
        yield
    except OlafError as error:
        place = culprit if isinstance(culprit, str) else culprit.place(index)
        raise OlafError(f"{place}: {error}") from None


def _check_cues(
    character: Character, script: Script, library: Library, trained: bool, policies: Path | None
) -> None:
    own_sound = cache(partial(character_sound, character.folder))
    gaits = cache(lambda: trained_gaits(character, policies) if trained else gait_names(character))
    for index, cue in enumerate(script.cues):
        with _blaming(script, index):
            if cue.walk:
                _check_walk(character, dict(cue.walk))
            if cue.gait and cue.gait.lower() not in map(str.lower, gaits()):
                raise OlafError(
                    unknown_name("trained gait" if trained else "gait", cue.gait, gaits())
                )
            for _, sound in library.track(cue.clip).clip.sounds if cue.clip else ():
                own_sound(sound)


def _check_walk(character: Character, speeds: dict[str, float]) -> None:
    for (axis, speed), (low, high) in zip(speeds.items(), character.commands.velocity, strict=True):
        if not low <= speed <= high:
            raise OlafError(f"{axis} {speed:g} is beyond his range [{low:g}, {high:g}]")


def _sound(character: Character, folder: Path, name: str, music: bool) -> Array:
    """A file, relative to the show's folder, or else one of the character's sounds."""
    name = name.replace("\\", "/")  # as a show written on Windows has it
    try:
        is_file = "/" in name or (folder / name).is_file()
    except OSError as error:
        raise OlafError(f"{name[:80]}: {error.strerror}") from None
    try:
        file = folder / name if is_file else find_sound(character.folder, name, music)
    except OlafError as error:
        raise OlafError(f"{error}; or name a file beside the show") from None
    return load_sound(file, LONGEST_TRACK if music else LONGEST)
