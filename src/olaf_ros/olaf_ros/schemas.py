"""The fields of message types, from their classes or from the text that a recording stores."""

import re
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

SEQUENCE = -1  # the length of a field that states its own in each message

# The `struct` code of each type of number.
CODES = {
    **{"bool": "?", "byte": "B", "char": "B", "float32": "f", "float64": "d"},
    **{"int8": "b", "int16": "h", "int32": "i", "int64": "q"},
    **{"uint8": "B", "uint16": "H", "uint32": "I", "uint64": "Q"},
}
_IDL_NAMES = {"boolean": "bool", "octet": "byte", "float": "float32", "double": "float64"}
_IDL_TYPE = re.compile(r"(sequence<)?([\w/]+)(?:<(\d+)>)?(?:, (\d+))?>?(\[\d+\])?")
_FIELD = re.compile(r"([\w/]+)(?:<=\d+)?(?:\[(<=)?([1-9]\d*|)\])?\s+([a-z]\w*)\b(?!\s*=)")


class Field(NamedTuple):
    name: str
    type: str  # a key of `CODES`, "string", or "package/Type"
    length: int | None  # None for a single value


Schema = dict[str, list[Field]]  # by "package/Type": a type, and every type that it uses


def message_class(name: str) -> Any:
    """The class of `package/msg/Type` or `package/Type`."""
    package, *_, kind = name.split("/")
    return getattr(import_module(f"{package}.msg"), kind)


def type_name(kind: type) -> str:
    """`package/Type`, of a message class."""
    return f"{kind.__module__.partition('.')[0]}/{kind.__name__}"


def definition(name: str) -> str:
    """A type in `ros2msg` form: its fields, followed by those of every type that it uses."""
    names, lines = [name], []
    for each in names:  # which grows
        lines += [] if each == name else ["=" * 80, f"MSG: {each}"]
        for field, idl in message_class(each).get_fields_and_field_types().items():
            match = _IDL_TYPE.fullmatch(idl)
            if match is None:
                raise ValueError(f"{each}.{field}: unknown type {idl}")
            sequence, base, longest, most, array = match.groups()
            if "/" in base and base not in names:
                names.append(base)
            kind = _IDL_NAMES.get(base, base) + (f"<={longest}" if longest else "")
            count = f"[<={most}]" if most else "[]" if sequence else array or ""
            lines.append(f"{kind}{count} {field}")
    return "\n".join(lines) + "\n"


def parse(name: str, text: str) -> Schema:
    """The schema in the `ros2msg` text of `package/Type`, less its comments and constants."""
    schema: Schema = {name: []}
    for line in map(str.strip, text.splitlines()):
        if line.startswith("MSG:"):
            name = line.removeprefix("MSG:").strip().replace("/msg/", "/")
            schema[name] = []
        elif match := _FIELD.match(line):
            kind, bounded, count, field = match.groups()
            if "/" not in kind and kind[0].isupper():
                kind = f"{name.partition('/')[0]}/{kind}"
            length = None if count is None else int(count) if count and not bounded else SEQUENCE
            schema[name].append(Field(field, kind.replace("/msg/", "/"), length))
    return schema


@cache
def schema_of(name: str) -> Schema:
    """The schema of `package/Type` as it is installed."""
    return parse(name, definition(name))
