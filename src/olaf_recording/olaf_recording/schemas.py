"""Message definitions in `ros2msg` form, from the classes that wrote the bytes."""

import re
from importlib import import_module
from typing import Any

_IDL_NAMES = {"boolean": "bool", "octet": "byte", "float": "float32", "double": "float64"}
_FIELD = re.compile(r"(sequence<)?([\w/]+)(?:<(\d+)>)?(?:, (\d+))?>?(\[\d+\])?")


def message_class(name: str) -> Any:
    """For `package/msg/Type` or `package/Type`."""
    package, *_, kind = name.split("/")
    return getattr(import_module(f"{package}.msg"), kind)


def definition(name: str) -> str:
    """The type's fields, followed by those of every type that it uses."""
    names, parts = [name], []
    for each in names:  # which grows
        lines = [] if each == name else ["=" * 80, f"MSG: {each}"]
        for field, idl in message_class(each).get_fields_and_field_types().items():
            match = _FIELD.fullmatch(idl)
            if match is None:
                raise ValueError(f"{each}.{field}: unknown type {idl}")
            sequence, base, longest, most, array = match.groups()
            if "/" in base and base not in names:
                names.append(base)
            kind = _IDL_NAMES.get(base, base) + (f"<={longest}" if longest else "")
            count = f"[<={most}]" if most else "[]" if sequence else array or ""
            lines.append(f"{kind}{count} {field}")
        parts += lines
    return "\n".join(parts) + "\n"
