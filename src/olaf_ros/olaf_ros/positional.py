"""Messages straight from and to their bytes, at a tenth of what rclpy takes to convert them.

From one tick to the next only a message's numbers change. Its strings and lengths, and so the
place of every number, stay the same, and one `struct` call reads or writes them all.
"""

import re
import struct
from collections import namedtuple
from collections.abc import Callable
from functools import cache
from operator import itemgetter
from typing import Any

_LITTLE_ENDIAN = b"\0\1\0\0"  # CDR's opening
_CODES = {"double": "d", "float": "f", "boolean": "?", "int32": "i", "uint32": "I"}
_FIELD = re.compile(r"(sequence<)?([\w/]+)>?(\[\d+\])?")

Builder = Callable[[tuple[Any, ...]], Any]  # from all the numbers to one field's value


@cache
def _record(kind: Any) -> Any:
    return namedtuple(kind.__name__, kind.get_fields_and_field_types())


class Layout:
    """Of every message that has the strings and lengths of `example`."""

    def __init__(self, example: Any) -> None:
        self._size = self._count = 0  # bytes after the opening, and numbers
        self._parts: list[tuple[int, str | bytes]] = []  # padding; a number's code, or fixed bytes
        self._fix(_LITTLE_ENDIAN)
        self._size = 0
        self._build = self._message(example)

        self._fixed = tuple(part for _, part in self._parts if isinstance(part, bytes))
        self._all = self._struct(str, bytes)
        self._only_numbers, self._only_fixed = self._struct(str), self._struct(bytes)
        numbers, fixed = iter(range(self._count)), iter(range(-len(self._fixed), 0))
        self._interleave = itemgetter(
            *(next(numbers if isinstance(part, str) else fixed) for _, part in self._parts)
        )

    def read(self, data: bytes) -> Any | None:
        """Named tuples with the message's fields, or None if its layout is another."""
        if len(data) < self._all.size or self._only_fixed.unpack_from(data) != self._fixed:
            return None
        return self._build(self._only_numbers.unpack_from(data))

    def write(self, *numbers: float) -> bytes:
        """For `Publisher.publish`, from every number and truth value in the fields' order."""
        if len(numbers) != self._count:
            raise ValueError(f"this message has {self._count} numbers, not {len(numbers)}")
        return self._all.pack(*self._interleave(numbers + self._fixed))

    def _struct(self, *kept: type) -> struct.Struct:
        codes = ["<"]
        for padding, part in self._parts:
            code = part if isinstance(part, str) else f"{len(part)}s"
            codes += ["x" * padding, code if type(part) in kept else f"{struct.calcsize(code)}x"]
        return struct.Struct("".join(codes))

    def _message(self, message: Any) -> Builder:
        fields = message.get_fields_and_field_types().items()
        builders = [self._field(kind, getattr(message, name)) for name, kind in fields]
        own: type = type(message)
        record = _record(own)
        return lambda numbers: tuple.__new__(record, [build(numbers) for build in builders])

    def _field(self, kind: str, value: Any) -> Builder:
        match = _FIELD.fullmatch(kind)
        sequence, element, array = match.groups() if match else ("", "", "")
        many = bool(sequence or array)
        if sequence:
            self._fix(struct.pack("<I", len(value)))
        if element in _CODES:
            first = self._count
            for _ in range(len(value) if many else 1):
                self._add(_CODES[element], size := struct.calcsize(_CODES[element]), size)
                self._count += 1
            return itemgetter(slice(first, self._count) if many else first)
        if element == "string":
            for text in value if many else [value]:
                self._fix(struct.pack("<I", len(text.encode()) + 1) + text.encode() + b"\0")
            constant = tuple(value) if many else value
            return lambda _: constant
        if "/" in element and not many:
            return self._message(value)
        raise TypeError(f"a field of type {kind} has no quick path")

    def _fix(self, data: bytes) -> None:
        self._add(data, len(data), 4)

    def _add(self, part: str | bytes, size: int, alignment: int) -> None:
        padding = -self._size % alignment
        self._size += padding + size
        self._parts.append((padding, part))
