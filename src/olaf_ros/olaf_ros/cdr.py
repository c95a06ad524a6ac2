"""Messages from and to their CDR bytes, by field name, at a tenth of what rclpy takes.

CDR is four opening bytes, of which the second gives the byte order, and then every field in turn.
A number is aligned to its size, counted from the end of the opening. A string or a sequence
begins with its length.
"""

import struct
from collections import namedtuple
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from operator import itemgetter
from typing import Any

import numpy as np

from olaf_core.deadlines import SECOND
from olaf_ros.schemas import CODES, SEQUENCE, Field, Schema, parse, schema_of, type_name

_OPENING = b"\0\1\0\0"  # little-endian
_LENGTH = struct.Struct("<I")
_PADDING = [bytes(count) for count in range(8)]
_MOST_NESTED = 16  # messages within messages; a damaged schema could make a type contain itself

Writer = Callable[[bytearray, Any], None]  # appends one field's value
Builder = Callable[[tuple[Any, ...]], Any]  # from all of a message's numbers to one field's value


class Malformed(ValueError):
    """Bytes that are not a message of their type."""


def stamp_in(data: bytes) -> int:
    """The stamp, in ns, of a message whose first field is its header."""
    if len(data) < 12:
        raise Malformed("it ends too soon")
    seconds, nanoseconds = struct.unpack_from("<iI" if data[1] & 1 else ">iI", data, 4)
    return int(seconds * SECOND + nanoseconds)


def encode(kind: type, fields: Mapping[str, Any]) -> bytes:
    """The bytes of a message, which `Publisher.publish` accepts in place of the message.

    A field that is left out is zero or empty. A nested message is a dictionary, and an array of
    numbers is a sequence or a NumPy array of any shape.
    """
    data = bytearray()
    _message_writer(type_name(kind))(data, fields)
    return _OPENING + data


@cache
def _message_writer(name: str) -> Writer:
    fields = [(each.name, _writer(each), _blank(each)) for each in schema_of(name)[name]]
    names = {field for field, _, _ in fields}

    def write(data: bytearray, values: Mapping[str, Any]) -> None:
        if not values.keys() <= names:
            raise TypeError(f"{name} has no field {', '.join(sorted(values.keys() - names))}")
        for field, write_field, blank in fields:
            write_field(data, values.get(field, blank))

    return write if fields else lambda data, _: data.append(0)  # an empty type is one byte


def _blank(field: Field) -> Any:
    one: Any = 0 if field.type in CODES else "" if field.type == "string" else {}
    if field.length is None:
        return one
    return np.zeros(max(field.length, 0)) if field.type in CODES else (one,) * field.length


def _writer(field: Field) -> Writer:
    name, kind, length = field
    code = CODES.get(kind, "I")
    size, pack, dtype = struct.calcsize(code), struct.Struct(f"<{code}").pack, np.dtype(f"<{code}")

    def number(data: bytearray, value: Any) -> None:
        data += _PADDING[-len(data) % size] + pack(value)

    def numbers(data: bytearray, values: Any) -> None:
        array = np.asarray(values, dtype)
        if length == SEQUENCE:
            data += _PADDING[-len(data) % 4] + _LENGTH.pack(array.size)
        elif array.size != length:
            raise ValueError(f"{name} has {length} values, not {array.size}")
        if array.size:  # an empty sequence is not aligned
            data += _PADDING[-len(data) % size] + array.tobytes()

    def text(data: bytearray, value: Any) -> None:
        data += _PADDING[-len(data) % 4]
        data += _texts(tuple(value), length == SEQUENCE) if length else _texts((value,), False)

    def messages(data: bytearray, values: Any) -> None:
        if length == SEQUENCE:
            number(data, len(values))
        for value in values:
            _message_writer(kind)(data, value)

    if kind in CODES:
        return numbers if length else number
    return text if kind == "string" else messages if length else _message_writer(kind)


@lru_cache(maxsize=64)
def _texts(texts: tuple[str, ...], counted: bool) -> bytes:
    data = _LENGTH.pack(len(texts)) if counted else b""
    for text in map(str.encode, texts):
        data += _PADDING[-len(data) % 4] + _LENGTH.pack(len(text) + 1) + text + b"\0"
    return data


class Reader:
    """Turns bytes into named tuples with the fields of `kind`, or raises `Malformed`.

    `definition` is the `ros2msg` text that a recording stores with its bytes. Fields are matched
    by name: one that `kind` has gained since is zero or empty, and one that it has lost is skipped.
    """

    def __init__(self, kind: type, definition: str | None = None) -> None:
        self._name = name = type_name(kind)
        self._schema = schema_of(name) if definition is None else parse(name, definition)
        self._layouts: list[_Layout] = []  # a topic may have several senders, each with its own

    def __call__(self, data: bytes) -> Any:
        for layout in self._layouts:
            if (message := layout.read(data)) is not None:
                return message
        self._layouts = [_Layout(self._name, self._schema, data), *self._layouts[:3]]
        return self._layouts[0].read(data)


@cache
def _record(name: str) -> Any:
    return namedtuple(name.partition("/")[2], [field.name for field in schema_of(name)[name]])


def _absent(field: Field) -> Any:
    """What is read for a field that the bytes do not have."""
    if field.length is not None:
        return (_absent(field._replace(length=None)),) * field.length
    if field.type in CODES:
        return np.dtype(CODES[field.type]).type(0).item()
    if field.type == "string":
        return ""
    return _record(field.type)(*map(_absent, schema_of(field.type)[field.type]))


class _Layout:
    """Reads every message that has the same strings and lengths as `example`.

    From one tick to the next only a message's numbers change, and each keeps its place. So one
    `struct` call checks the bytes that are fixed, and another reads all the numbers.
    """

    def __init__(self, name: str, schema: Schema, example: bytes) -> None:
        if example[:2] not in (b"\0\0", b"\0\1"):
            raise Malformed("it is not plain CDR")
        self._schema, self._example = schema, example
        self._order = "<" if example[1] else ">"
        self._at, self._count = 4, 0  # bytes and numbers so far
        self._fixed_codes, self._number_codes = ["2s2x"], ["4x"]
        self._build = self._message(name, name, 0)
        self._fixed = struct.Struct(self._order + "".join(self._fixed_codes))
        self._numbers = struct.Struct(self._order + "".join(self._number_codes))
        self._expected = self._fixed.unpack_from(example)

    def read(self, data: bytes) -> Any | None:
        """None if the message has another layout."""
        if len(data) < self._at or self._fixed.unpack_from(data) != self._expected:
            return None
        return self._build(self._numbers.unpack_from(data))

    def _message(self, name: str, wanted: str | None, depth: int) -> Builder:
        """Passes over a message of type `name`, to be read as the installed type `wanted`."""
        if name not in self._schema or depth > _MOST_NESTED:
            raise Malformed(f"its schema does not define {name}")
        fields = {each.name: each for each in schema_of(wanted)[wanted]} if wanted else {}
        found = {}
        for field in self._schema[name] or [Field("", "uint8", None)]:
            now = fields.get(field.name)
            if now and _shape(now) != _shape(field):
                raise Malformed(f"the type of its field '{field.name}' is not {now.type}")
            found[field.name] = self._field(field, now.type if now else None, depth)
        builders = [found.get(key) or _constant(_absent(each)) for key, each in fields.items()]
        record = _record(wanted) if wanted else tuple
        return lambda numbers: tuple.__new__(record, [build(numbers) for build in builders])

    def _field(self, field: Field, wanted: str | None, depth: int) -> Builder:
        single = field.length is None
        count = 1 if field.length is None else field.length
        if count == SEQUENCE:
            count = self._length()
        if code := CODES.get(field.type):
            first, size = self._count, struct.calcsize(code)
            self._count += count
            self._advance(count * size, size if count else 1, f"{count}{code}")
            return itemgetter(first if single else slice(first, self._count))
        if field.type == "string":
            texts = tuple(
                self._advance(self._length(), 1)[:-1].decode(errors="replace") for _ in range(count)
            )
            return _constant(texts[0] if single else texts)
        each = [self._message(field.type, wanted, depth + 1) for _ in range(count)]
        return each[0] if single else lambda numbers: tuple(build(numbers) for build in each)

    def _length(self) -> int:
        return int(struct.unpack(f"{self._order}I", self._advance(4, 4))[0])

    def _advance(self, size: int, alignment: int, numbers: str = "") -> bytes:
        """Passes over `size` bytes, which are fixed unless `numbers` gives their `struct` code."""
        padding = (4 - self._at) % alignment
        self._at += padding + size
        if self._at > len(self._example):
            raise Malformed("it ends too soon")
        self._fixed_codes.append(f"{padding}x{size}{'x' if numbers else 's'}")
        self._number_codes.append(f"{padding}x{numbers or f'{size}x'}")
        return self._example[self._at - size : self._at]


def _shape(field: Field) -> tuple[bool, bool, bool]:
    return field.type in CODES, field.type == "string", field.length is None


def _constant(value: Any) -> Builder:
    return lambda _: value
