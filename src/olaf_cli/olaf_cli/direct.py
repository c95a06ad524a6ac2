"""`olaf direct`."""

import json
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import tyro
import yaml

from olaf_animation.authoring.destination import Destination
from olaf_core.character import load_character
from olaf_core.documents import validate
from olaf_core.errors import OlafError
from olaf_core.files import kept_in, refuse_to_replace, replace_file
from olaf_description import OLAF
from olaf_stage.directing.encoder import MODEL, Encoder
from olaf_stage.script import Script

_EXTRA = ("huggingface_hub", "text_to_num", "tokenizers")


@dataclass(frozen=True)
class Options:
    """Read an English text as a show of his own clips, gaits and voice, and print how it was read.

    Exits 2, with the nearest that he can do, if he cannot do some part of it.
    """

    text: tyro.conf.Positional[str]
    """Such as "sneak two metres forward, look around, then wave twice and say 'Hello'"."""
    out: Annotated[Path | None, tyro.conf.arg(metavar="FILE")] = None
    """Write the show to this file. Without it, the text is only read."""
    force: bool = False
    """Replace that file, and keep the old one in backups/."""
    character: Annotated[Path, tyro.conf.arg(metavar="DIR")] = OLAF
    """The character's folder."""
    model: Annotated[str, tyro.conf.arg(metavar="NAME|DIR")] = MODEL
    """The sentence encoder: on the Hugging Face hub, or a folder with its ONNX file."""
    json: bool = False
    """Print one JSON object."""


def main(argv: list[str]) -> int:
    options = tyro.cli(
        Options, args=argv, prog="olaf direct", config=[tyro.conf.FlagCreatePairsOff]
    )
    if not all(map(find_spec, _EXTRA)):
        raise OlafError(
            "olaf direct needs its extra: run it as tools/olaf direct, or pip install '.[direct]'"
        )
    from olaf_stage.directing.reading import Reader, check_text

    check_text(options.text)
    character, out = load_character(options.character), options.out
    if out:
        refuse_to_replace(out, options.force)
    reader = Reader(character, Encoder(options.model))
    phrases = reader.read(options.text)
    refused = [phrase for phrase in phrases if phrase.refusal]
    cues = [] if refused else reader.cues(phrases)
    if options.json:
        read = [{"text": p.text, "reading": p.reading, "refused": bool(p.refusal)} for p in phrases]
        print(json.dumps({"phrases": read, "cues": cues}))
    else:
        width = min(max((len(phrase.text) for phrase in phrases), default=0), 40)
        for phrase in phrases:
            line = f"{phrase.text:{width}}  ->  {phrase.reading}"
            print("".join(letter if letter.isprintable() else "?" for letter in line))
    if refused:
        raise OlafError("; ".join(f"{phrase.text!r}: {phrase.refusal}" for phrase in refused))
    if not cues:
        raise OlafError("the text leaves him nothing to do")
    head = {"format": 1, "description": " ".join(options.text.split())}
    validate(head | {"cues": cues}, Script, "the show")
    if out:
        for name, clip in reader.variants.made.items():
            if any(cue.get("clip") == name for cue in cues):
                path = Destination(character, name, None, force=False).write(clip)
                print(f"Saved {path}", file=sys.stderr)
        text = _yaml(head, flow=False) + "cues:\n" + "".join(f"  - {_yaml(cue)}" for cue in cues)
        backup = replace_file(out, text.encode(), "choose another --out")
        print(f"Saved {out}: {len(cues)} cues{kept_in(backup)}", file=sys.stderr)
    return 0


def _yaml(keys: dict, flow: bool = True) -> str:
    return yaml.safe_dump(
        keys, default_flow_style=flow, sort_keys=False, allow_unicode=True, width=float("inf")
    )
