"""The YAML files of a new character, laid out to be edited: one thing a line."""

import textwrap
from typing import Any

import yaml

from olaf_import.notes import Notes

_EXPANDED = ("legs", "commands", "actuators", "thermal")


def character_text(document: dict[str, Any], notes: Notes) -> str:
    lines = ["# Made by `olaf import`. After an edit, run `olaf check` on this folder."]
    lines.append("# Not in the model, and so only placeholders here:")
    for note in notes.unknown:
        printable = "".join(letter if letter.isprintable() else " " for letter in note)
        lines += textwrap.wrap(printable, 100, initial_indent="# - ", subsequent_indent="#   ")
    for key, value in document.items():
        if key in _EXPANDED:
            lines += ["", f"{key}:", *(f"  {_entry(*entry)}" for entry in value.items())]
        elif key == "joints":
            lines += ["", "joints:  # `<<` copies the joint with that mark", *_joints(value)]
        else:
            lines.append(_entry(key, value))
    return "\n".join(lines) + "\n"


def gait_text(gait: dict[str, Any]) -> str:
    heading = "# A plain walk, scaled to the robot by `olaf import`.\n"
    return heading + yaml.safe_dump(gait, sort_keys=False, default_flow_style=None, width=100)


def _joints(joints: dict[str, dict[str, Any]]) -> list[str]:
    """Joints that differ only in their home share a line, so that one edit reaches them all."""
    settings = [joint | {"home": None} for joint in joints.values()]
    lines = []
    for index, (name, joint) in enumerate(joints.items()):
        first, key = settings.index(settings[index]), _entry(name, {}).removesuffix("{}")
        if first < index:
            value = f"{{<<: *like_{first + 1}, {_entry('home', joint.get('home', 0.0))}}}"
        else:
            mark = f"&like_{first + 1} " if settings.count(settings[index]) > 1 else ""
            value = mark + _entry(name, joint).removeprefix(key)
        lines.append(f"  {key}{value}")
    return lines


def _entry(key: str, value: Any) -> str:
    """In flow style, quoted where a name needs it."""
    options: dict[str, Any] = {"sort_keys": False, "width": 10_000, "allow_unicode": True}
    return yaml.safe_dump({key: value}, default_flow_style=True, **options).strip()[1:-1]
