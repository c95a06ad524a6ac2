"""The YAML files of a new character, laid out to be edited: one thing a line."""

from typing import Any

from olaf_core.editing import anchored, commented, inherit, inline, yaml_text

_EXPANDED = ("legs", "commands", "actuators", "thermal")
_COMMENTS = dict.fromkeys(("model", *_EXPANDED), "") | {
    "placeholders": (
        "Guesses. A real robot is not armed until each is corrected or confirmed, and deleted here."
    ),
    "joints": "`<<` copies the joint with that mark.",
}


def character_text(document: dict[str, Any]) -> str:
    laid_out = {k: _entries(v) if k in _EXPANDED else inline(v) for k, v in document.items()}
    laid_out["placeholders"] = list(document["placeholders"])
    laid_out["joints"] = _joints(document["joints"])
    heading = "# Made by `olaf import`. After an edit, run `olaf check` on this folder.\n"
    return heading + yaml_text(commented(laid_out, _COMMENTS))


def gait_text(gait: dict[str, Any]) -> str:
    samples = {name: _entries(sample) for name, sample in gait["samples"].items()}
    heading = "# A plain walk, scaled to the robot by `olaf import`.\n"
    return heading + yaml_text(gait | {"samples": samples})


def _entries(mapping: dict[str, Any]) -> dict[str, Any]:
    return {key: inline(value) for key, value in mapping.items()}


def _joints(joints: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """Joints that differ only in their home share a line, so that one edit reaches them all."""
    names, settings = list(joints), [joint | {"home": None} for joint in joints.values()]
    entries: dict[str, Any] = {}
    for (name, joint), setting in zip(joints.items(), settings, strict=True):
        first = settings.index(setting)
        if names[first] != name:
            joint = inherit({"home": joint.get("home", 0.0)}, entries[names[first]])
        elif settings.count(setting) > 1:
            joint = anchored(joint, f"like_{first + 1}")
        entries[name] = inline(joint)
    return entries
