"""Saving a mark or a path that was drawn on the floor as a cue of a show."""

import re
from typing import Any

import numpy as np

from olaf_core.character import Character
from olaf_core.editing import Appended, edit_document, inline, yaml_text
from olaf_core.errors import OlafError
from olaf_core.files import kept_in, replace_file
from olaf_stage.loading import SHOWS_FOLDER, list_shows
from olaf_stage.script import Script
from olaf_teleop.route import Route

NAME = re.compile(r"\w[\w-]{0,39}")


def cue_of(route: Route) -> Any:
    """The cue follows the one before it, and `route` is measured from where he stands then."""
    points = (np.round(route.points, 2) + 0.0).tolist()
    place = {"mark": points[0]} if len(points) == 1 else {"path": points}
    heading = {} if route.heading is None else {"heading": round(route.heading, 2)}
    return inline(place | heading | {"frame": "base_link"})


def show_text(route: Route) -> str:
    """A whole show of that one cue."""
    return yaml_text({"format": 1, "cues": [cue_of(route)]})


def save_route(character: Character, name: str, route: Route) -> str:
    """Add it to the end of the character's show of that name, or start one. Says what was done."""
    stem = re.sub(r"\.ya?ml$", "", name.strip(), flags=re.IGNORECASE).replace(" ", "_")
    if not NAME.fullmatch(stem):
        raise OlafError("a show's name has up to 40 letters, digits, _ and -")
    if path := list_shows(character).get(stem.lower()):
        backup = edit_document(path, Script, {("cues",): Appended(cue_of(route))})
        return f"Added to the end of {path}{kept_in(backup)}"
    path = character.folder / SHOWS_FOLDER / f"{stem}.yaml"
    replace_file(path, show_text(route).encode())
    return f"Saved as {path}"
