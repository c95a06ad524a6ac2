"""Writing YAML that people also edit: changes that keep the comments, and new text."""

import io
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.comments import CommentedMap, CommentedSeq, TaggedScalar
from ruamel.yaml.representer import RoundTripRepresenter

from olaf_core.documents import MAX_BYTES, Section, parse_document, read_yaml_text, validate
from olaf_core.errors import OlafError
from olaf_core.files import read_bytes, replace_file

Changes = Mapping[Any, Any]  # by the tuple of keys that lead to each value

_STRING = "tag:yaml.org,2002:str"
_TOP_LEVEL_KEY = re.compile(r"^(?=[^\s#-])", re.MULTILINE)


@dataclass(frozen=True)
class Appended:
    """A change that adds `item` to the end of the list that is there."""

    item: Any


def edit_document(path: Path, kind: type[Section], changes: Changes) -> Path | None:
    """Set values in a YAML file with `replace_file`, and return where the old file is kept.

    Comments and line ends stay, and so does every line of the top-level sections that do not
    change. Nothing is written unless the result reads as `kind` with just these changes.
    """
    text = read_yaml_text(path).removesuffix("\n") + "\n"
    expected = parse_document(text, kind, path).model_dump(exclude_unset=True)
    _apply(changes, expected)
    wanted = validate(expected, kind, f"{path}: not written, since with these values")
    try:
        text = _edited(text, changes)
    except YAMLError as error:
        raise OlafError(f"{path}: not written, since it cannot be edited: {error}") from None
    if parse_document(text, kind, path) != wanted:
        raise OlafError(
            f"{path}: not written, since {'.'.join(next(iter(changes))[:-1])} shares its values "
            "with another entry through a YAML anchor; give it keys of its own"
        )
    if b"\r" in read_bytes(path, MAX_BYTES):
        text = text.replace("\n", "\r\n")
    return replace_file(path, text.encode())


def yaml_text(data: Any, indent: int = 2) -> str:
    """YAML in block style, but for the parts that `inline` has marked."""
    editor, text = _editor(), io.StringIO()
    editor.indent(mapping=indent, sequence=4, offset=2)
    editor.dump(data, text)
    return text.getvalue()


def inline(value: Any) -> Any:
    """A mapping or sequence, marked to be written on one line; any other value as it is."""
    if not isinstance(value, dict | list | tuple):
        return value
    if not isinstance(value, CommentedMap):
        value = CommentedMap(value) if isinstance(value, dict) else CommentedSeq(value)
    value.fa.set_flow_style()
    return value


def anchored(mapping: Mapping[str, Any], name: str) -> Any:
    """A copy that is marked `&name`, for `inherit`."""
    copy = CommentedMap(mapping)
    copy.yaml_set_anchor(name, always_dump=True)
    return copy


def inherit(mapping: Mapping[str, Any], anchor: Any) -> Any:
    """A copy that begins with `<<: *anchor`."""
    return CommentedMap({TaggedScalar("<<", tag="tag:yaml.org,2002:merge"): anchor, **mapping})


def commented(mapping: Mapping[str, Any], above: Mapping[str, str]) -> Any:
    """A copy with a blank line above each key of `above`, and then its comment, if it has one."""
    copy = CommentedMap(mapping)
    for key, comment in above.items():
        copy.yaml_set_comment_before_after_key(key, before=f"\n{comment}")
    return copy


def _edited(text: str, changes: Changes) -> str:
    root = _editor().load(text)
    first = root.get(_spelling(root, next(iter(changes))[0]))
    is_block = first and isinstance(first, CommentedMap) and not first.fa.flow_style()
    indent = first.lc.col if is_block else 2

    def sections() -> list[str]:
        # A value that has grown leaves its comment one space away.
        lines = yaml_text(root, indent).splitlines(keepends=True)
        spaced = (x if x in text else re.sub(r"(?<=[\d\]}]) #", "  #", x, count=1) for x in lines)
        return _TOP_LEVEL_KEY.split("".join(spaced))

    before = sections()
    _apply({keys: inline(value) for keys, value in changes.items()}, root)
    after = sections()
    # ruamel.yaml lays every line out anew, so the sections that did not change are put back.
    written, end = _TOP_LEVEL_KEY.split(text), []
    if written[-1].startswith("..."):
        end.append(written.pop())
    kept = dict(zip(before, written, strict=True)) if len(before) == len(written) else {}
    return "".join([*(kept.get(section, section) for section in after), *end])


def _apply(changes: Changes, root: Any) -> None:
    for (*parents, last), value in changes.items():
        mapping = root
        for key in parents:
            if mapping.get(key := _spelling(mapping, key)) is None:
                mapping[key] = {}
            mapping = mapping[key]
        old = mapping.get(last := _spelling(mapping, last))
        lists = isinstance(old, CommentedSeq) and isinstance(value, CommentedSeq)
        if isinstance(value, Appended) and isinstance(old, CommentedSeq):
            old.append(value.item)
        elif isinstance(value, Appended):
            mapping[last] = [*(old or ()), value.item]
        elif lists and not old.anchor.value and len(old) == len(value):
            for at, item in enumerate(value):  # in place, since its items may have comments
                old[at] = item
        else:
            mapping[last] = value


def _spelling(mapping: Mapping[Any, Any], key: str) -> Any:
    """The key as the file has it, which may be in another letter case."""
    alike = (each for each in mapping if str(each).strip().lower() == key)
    return key if key in mapping else next(alike, key)


class _Representer(RoundTripRepresenter):
    """ruamel.yaml writes YAML 1.2. These forms mean the same in 1.1, which PyYAML reads."""

    def fraction(self, number: float) -> Any:
        digits = np.format_float_positional(number, trim="0")
        return self.represent_scalar("tag:yaml.org,2002:float", digits)

    def string(self, text: str) -> Any:
        plain = yaml.resolver.Resolver().resolve(yaml.ScalarNode, text, (True, False)) == _STRING
        return self.represent_scalar(_STRING, text, None if plain and "?" not in text else '"')


_Representer.add_multi_representer(float, _Representer.fraction)
_Representer.add_representer(float, _Representer.fraction)
_Representer.add_representer(str, _Representer.string)


def _editor() -> YAML:
    editor = YAML()
    editor.Representer, editor.preserve_quotes, editor.width = _Representer, True, MAX_BYTES
    return editor
