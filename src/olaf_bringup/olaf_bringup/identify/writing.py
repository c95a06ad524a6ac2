"""Putting measured values into `character.yaml`, with its comments and other lines kept."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from olaf_core.character import CHARACTER_FILE
from olaf_core.documents import MAX_BYTES, read_document, validate
from olaf_core.errors import OlafError
from olaf_core.files import read_bytes, read_text, write_atomic
from olaf_core.schema import CharacterFile


def write_values(folder: Path, joint: str, values: Mapping[str, Any], whole_type: bool) -> str:
    """Under `measured.<joint>`, or else under its type of actuator. Returns that place."""
    path = folder / CHARACTER_FILE
    before, text = read_document(path, CharacterFile), read_text(path, MAX_BYTES)
    own = ("measured", joint)
    place = ("actuators", before.joints[joint].actuator) if whole_type else own
    edits = {(*place, key): value for key, value in values.items()}
    if whole_type and joint in before.measured:  # its older values would hide the type's
        old = before.measured[joint].model_dump(exclude_none=True)
        edits |= {(*own, key): value for key, value in values.items() if key in old}
    expected = before.model_dump()
    for (section, entry, key), value in edits.items():
        expected[section].setdefault(entry, {})[key] = value
    wanted = validate(expected, CharacterFile, f"{path}: not written, since with these values")
    try:
        for keys, value in edits.items():
            text = _put(text, keys, _written(value))
        faithful = _read(text) == wanted
    except (OlafError, yaml.YAMLError):
        faithful = False
    if not faithful:
        raise OlafError(
            f"{path}: not written, since {'.'.join(place)} shares its values with another entry "
            "through a YAML anchor; give it keys of its own"
        )
    if b"\r" in read_bytes(path, MAX_BYTES):
        text = text.replace("\n", "\r\n")
    target = path.resolve()
    mode = target.stat().st_mode
    write_atomic(target, text.encode())
    target.chmod(mode)
    return ".".join(place)


def _read(text: str) -> CharacterFile:
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, CHARACTER_FILE)
        draft.write_text(text, encoding="utf-8")
        return read_document(draft, CharacterFile)


def _written(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_written, value))}]"
    return np.format_float_positional(value, trim="0")


def _put(text: str, keys: Sequence[str], value: str) -> str:
    """Replace the value at `keys`, or add it with whatever mappings it needs."""
    node: Any = yaml.compose(text.replace("\N{NO-BREAK SPACE}", " "), yaml.SafeLoader)
    for depth, key in enumerate(keys):
        pairs = {pair[0].value: pair for pair in node.value}
        pair = ({name.strip().lower(): pair for name, pair in pairs.items()} | pairs).get(key)
        if pair is None:
            return _add(text, node, keys[depth:], value)
        name, node = pair
        if node.start_mark.index < name.end_mark.index:
            raise OlafError("it is an alias")
    if isinstance(node, yaml.SequenceNode) and not node.flow_style:
        return f"{text[: name.end_mark.index]}: {value}{text[node.value[-1].end_mark.index :]}"
    return text[: node.start_mark.index] + value + text[node.end_mark.index :]


def _add(text: str, mapping: yaml.MappingNode, keys: Sequence[str], value: str) -> str:
    names = [
        yaml.safe_dump([key], default_flow_style=True, allow_unicode=True)[1:-2] for key in keys
    ]
    if mapping.flow_style:
        at = text.index("{", mapping.start_mark.index) + 1
        entry = f"{': {'.join(names)}: {value}{'}' * (len(names) - 1)}"
        return text[:at] + entry + (", " if mapping.value else "") + text[at:]
    # A block ends where the next thing begins, so comments before that belong to the next.
    lines = text[: mapping.end_mark.index].split("\n")
    while lines[-1].strip()[:1] in ("", "#"):
        lines.pop()
    head, column = "\n".join(lines), mapping.value[0][0].start_mark.column
    added = "".join(f"\n{' ' * (column + 2 * depth)}{name}:" for depth, name in enumerate(names))
    return head + ("" if column else "\n") + f"{added} {value}" + text[len(head) :]
