"""`olaf say`."""

import re
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import tyro

from olaf_core.errors import OlafError
from olaf_msgs.action import Say
from olaf_ros.client import AnyRobotOptions, connect
from olaf_voice.library import SUFFIXES
from olaf_voice.sound import load_sound, samples_of
from olaf_voice.synthesis import clean_text, synthesise

_OTHER_SUFFIXES = (".aac", ".aif", ".aiff", ".m4a", ".wave", ".webm", ".wma")
_LONGEST_PATH = 4096


@dataclass(frozen=True)
class Options(AnyRobotOptions):
    """Have a running robot say a sound file or a text. Ctrl-C cuts him off."""

    line: tyro.conf.Positional[tuple[str, ...]] = ()
    """A WAV, FLAC, OGG or MP3 file, or else a text."""
    text: bool = False
    """It is a text, even if it looks like a file's name."""
    sound: str = ""
    """Say this sound of the character instead."""
    voice: str = ""
    """Speak with this Piper .onnx file or espeak-ng voice, and not with the robot's own."""


def main(argv: list[str]) -> int:
    options = tyro.cli(Options, args=argv, prog="olaf say", config=(tyro.conf.FlagCreatePairsOff,))
    request = _request(options)
    with connect(options, "say") as client:
        result = client.run(Say, "say", request)
    if not result.success:
        raise OlafError(result.reason)
    return 0


def _request(options: Options) -> Say.Goal:
    line = " ".join(options.line)
    if bool(line) == bool(options.sound):
        raise OlafError("give one thing to say: a sound file, a text, or --sound NAME")
    if options.sound:
        return Say.Goal(sound=options.sound)
    if not options.text and len(line) <= _LONGEST_PATH and (file := _file(line)):
        return Say.Goal(**samples_of(load_sound(file)))
    text = clean_text(line)
    if options.voice:
        return Say.Goal(**samples_of(synthesise(text, options.voice)))
    return Say.Goal(text=text)


def _file(line: str) -> Path | None:
    """The file that a line names, or None for a text. What may be a mistyped file is refused."""
    path, near = Path(line.strip()), []
    with suppress(OSError, RuntimeError):  # a text can be too long for a name, or start with ~
        path = path.expanduser()
        if path.is_file():
            return path
        near = [each for each in path.parent.iterdir() if each.suffix.lower() in SUFFIXES]
    namesakes = [each.name for each in near if each.stem == path.name]
    if not namesakes and not _looks_like_a_file(line.strip()):
        return None
    close = namesakes or get_close_matches(path.name, [each.name for each in near], n=1)
    hint = f" (did you mean '{close[0]}'?)" if close else ""
    raise OlafError(f"{line}: no such sound file{hint}; to speak these words, add --text")


def _looks_like_a_file(line: str) -> bool:
    suffixes = [sorted(suffix) for suffix in SUFFIXES + _OTHER_SUFFIXES]  # so that .wva counts
    return bool(
        re.match(r"(~|\.\.?)?/|[A-Za-z]:\\", line)
        or re.fullmatch(r"\S*([/\\_]\S*|\w[.,][A-Za-z]\w{1,3})", line)  # a/b, take_2, hello.xyz
        or any(sorted(Path(word).suffix.lower()) in suffixes for word in line.split())
    )
