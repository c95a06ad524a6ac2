"""A gait file's text with new values, and with its comments, anchors and layout as they were."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from olaf_core.documents import parse_document
from olaf_core.editing import inline, yaml_text
from olaf_core.errors import OlafError
from olaf_motion.style import GaitSample, Style

_DEFAULTS = GaitSample.model_construct().model_dump(mode="json")
_END = object()  # stands for the end of the file, among the samples' names


def revised(text: str, style: Style) -> str:
    """`text` is a valid gait file. A sample that inherits a changed value is given its own."""
    text, comments = _lift_comments(text)
    root = _load(text)
    indent = max(_samples(root).lc.col, 2)
    # ruamel.yaml lays each line out anew, so those that do not change are put back.
    before, lines = yaml_text(root, indent).splitlines(), text.splitlines()
    as_written = dict(zip(before, lines, strict=True)) if len(before) == len(lines) else {}

    for name in [name for name in _samples(root) if name not in style.samples]:
        del _samples(root)[name]
    for name in style.samples:
        _samples(root).setdefault(name, CommentedMap())
    for name in list(_samples(root)):  # an anchor comes before those that inherit from it
        if _assign(_samples(root)[name], style.samples[name].model_dump(mode="json"), _DEFAULTS):
            root = _load(yaml_text(root, indent))
    lines = [as_written.get(line, line) for line in yaml_text(root, indent).splitlines()]

    places = _places(root := _load("\n".join(lines)), len(lines))
    for name in reversed(places):
        lines[places[name] : places[name]] = comments.get(name, [])
    result = "".join(f"{line}\n" for line in lines)
    if parse_document(result, Style, Path("the new text")) != style:
        raise OlafError("its YAML anchors cannot hold these values; give each sample its own keys")
    return result


def _load(text: str) -> Any:
    reader = YAML()
    reader.preserve_quotes = True
    return reader.load(text)


def _samples(root: Any) -> Any:
    return root[_spelling(root, "samples")]


def _spelling(mapping: Mapping[Any, Any], key: str) -> Any:
    """The key as the file has it, which may be in another letter case."""
    alike = (each for each in mapping if str(each).strip().lower() == key)
    return key if key in mapping else next(alike, key)


def _places(root: Any, length: int) -> dict[Any, int]:
    """The line on which each sample begins."""
    samples = _samples(root)
    return {name: samples.lc.key(name)[0] for name in samples} | {_END: length}


def _lift_comments(text: str) -> tuple[str, dict[Any, list[str]]]:
    """Take out those above each sample, which ruamel.yaml would tie to the sample before."""
    lines, comments = text.splitlines(), {}
    for name, end in reversed(_places(_load(text), len(lines)).items()):
        start = end
        while start and lines[start - 1].strip()[:1] in ("", "#"):
            start -= 1
        comments[name], lines[start:end] = lines[start:end], []
    return "\n".join(lines) + "\n", comments


def _assign(mapping: Any, values: Mapping[str, Any], defaults: Mapping[str, Any]) -> bool:
    """Returns whether anything changed. Collections change in place, for their items' comments."""
    own, changed = dict(mapping.non_merged_items()), False
    for name, value in values.items():
        old = mapping.get(key := _spelling(mapping, name), defaults.get(name))
        if _plain(old) == value:
            continue
        changed = True
        private = (
            key in own and isinstance(old, CommentedMap | CommentedSeq) and not old.anchor.value
        )
        if private and isinstance(old, list) and len(old) == len(value):
            for index in (index for index, item in enumerate(value) if item != old[index]):
                old[index] = _plain(value[index])
        elif private and isinstance(old, CommentedMap) and value and not old.merge:
            for gone in set(old) - {_spelling(old, each) for each in value}:
                del old[gone]
            _assign(old, value, {})
        else:
            mapping[key] = inline(_plain(value))
    return changed


def _plain(value: Any) -> Any:
    """In Python's own types, with whole numbers as one writes them."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
