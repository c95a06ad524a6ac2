"""A table's columns, found by their names and read as numbers."""

import csv
import io
import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path

import numpy as np

from olaf_core import Array
from olaf_core.errors import OlafError, unknown_name
from olaf_core.files import read_text
from olaf_core.tables.layout import COMMENT, find_layout, split_rows
from olaf_core.tables.numbers import (
    MISSING,
    NUMERIC,
    BadCell,
    bare,
    decimal_marks,
    read_numbers,
    require_clear,
)
from olaf_core.tables.times import read_times
from olaf_core.units import TIME, Quantity, UnitError, convert, plain, unit_in

MAX_ROWS = 10_000_000
TIME_WORDS = ("time timestamp stamp datetime elapsed", "seconds secs sec millis t date")

_BLOCK = 20_000  # rows
_DATED = re.compile(r"\d:\d|\d-\d+-\d|\d{8}T\d")
_DAYS = (36_526, 73_051)  # the years 2000 and 2100
_AFTER_NUMBER = re.compile(r"[-+.,\d ]*\d\s*((?:[^\W\d_]|[°%])\D*)")


@dataclass(frozen=True)
class Column:
    index: int
    name: str
    under: str = ""  # its cell in a row of units
    suffix: str = ""  # the unit that follows the numbers in its cells

    @property
    def heading(self) -> str:
        """All that may name its unit."""
        units = (unit.strip("()[] ") for unit in (self.under, self.suffix))
        return " ".join([self.name, *(f"({unit})" for unit in units if unit)])

    @property
    def words(self) -> frozenset[str]:
        return frozenset(_words(self.heading))


class Table:
    """A file of at most `limit` bytes. `hints` are parts of the names that it is likely to have."""

    def __init__(self, path: Path, limit: int, hints: Collection[str]) -> None:
        if path.exists() and not path.is_file():  # reading a pipe would never end
            raise OlafError(f"{path}: not a plain file")
        self.path, self._text = path, plain(read_text(path, limit))
        layout = find_layout(self._text, [plain(hint).strip().lower() for hint in hints])
        if self._text.startswith(("PK\x03\x04", "ÐÏ\x11", "\x1f")):
            raise OlafError(f"{path}: is a workbook or compressed; save it as plain CSV")
        if layout is None:
            raise OlafError(
                f"{path}: found no table, or one too short; expected a row of column names above "
                "rows of numbers, split by commas, semicolons, tabs, bars or spaces"
            )
        if self._text.count("\n") > MAX_ROWS + layout.first:
            raise OlafError(f"{path}: more than the limit of {MAX_ROWS} rows")
        self._layout, self.has_header = layout, bool(layout.names)
        self._width = len(layout.names or layout.sample[0])
        names = layout.names or [cell and str(at + 1) for at, cell in enumerate(layout.sample[0])]
        self.columns = [
            Column(at, name, "".join(layout.units[at : at + 1]), _suffix(self._sample(at)))
            for at, name in enumerate(names)
            if name
        ]

    def named(self, name: str) -> list[Column]:
        """The columns of exactly that name, or else those with the same words."""
        name = plain(name).strip()
        exact = [column for column in self.columns if column.name == name]
        return exact or [column for column in self.columns if _words(column.name) == _words(name)]

    def marked(self, words: Sequence[str], against: Collection[str] = ()) -> list[Column]:
        """The columns with a word of the first of `words` that any has, and with none `against`."""
        left = [column for column in self.columns if column.words.isdisjoint(against)]
        found = ([column for column in left if column.words & set(some.split())] for some in words)
        return next(filter(None, found), [])

    def one(self, found: list[Column], role: str, asked: str | None, option: str) -> Column:
        """The only column `found`, or an error that says how to choose one with `option`."""
        if not self.has_header:
            raise OlafError(f"{self.path}: found no table with a row of column names; add one")
        if len(found) == 1:
            return found[0]
        names = [column.name for column in found or self.columns]
        if asked is not None and found:
            raise OlafError(f"{self.path}: {len(found)} columns are named '{asked}'; rename one")
        if asked is not None:
            raise OlafError(f"{self.path}: {option}: {unknown_name('column', asked, names)}")
        problem = "several columns could be" if found else "no column is obviously"
        raise OlafError(
            f"{self.path}: {problem} the {role}; give {option} from: {', '.join(names)}"
        )

    def unit(self, column: Column, quantity: Quantity, names: Collection[str] = ()) -> str | None:
        """As `unit_in`, with the file and the column in its error."""
        try:
            return unit_in(column.heading, quantity, names)
        except UnitError as error:
            raise OlafError(f"{self.path}: column '{column.heading}': {error}") from None

    def is_dated(self, column: Column) -> bool:
        """Whether it holds dates or times of day."""
        return any(map(_DATED.search, self._sample(column.index)))

    def log(self, columns: Mapping[str, Column]) -> dict[str, Array]:
        """The values by role, NaN where a cell is empty. Those of the role "time" are in s.

        Comments, repeated headers, rows of totals and rows that were cut short are left out.
        """
        if len({column.index for column in columns.values()}) < len(columns):
            chosen = ", ".join(f"{role}: {column.name}" for role, column in columns.items())
            raise OlafError(f"{self.path}: one column cannot hold two things ({chosen})")
        clock, last = columns["time"], max(column.index for column in columns.values())
        dated = self.is_dated(clock)
        unit = None if dated else self.unit(clock, TIME)
        pick = itemgetter(*(column.index for column in columns.values()))
        rows = (
            (line, *pick(row))
            for line, row in self._rows()
            if len(row) > last
            and row[0][:1] != "#"
            and not (row[clock.index][:1].isalpha() and _is_label(row[clock.index], clock))
        )
        parts: dict[str, list[Array]] = {role: [np.empty(0)] for role in columns}
        while block := list(islice(rows, _BLOCK)):
            lines, *picked = zip(*block, strict=True)
            for (role, column), cells in zip(columns.items(), picked, strict=True):
                parts[role].append(self._values(lines, cells, column, dated and column is clock))
        values = {role: np.concatenate(part) for role, part in parts.items()}
        for role, column in columns.items():
            if not np.isfinite(values[role]).any():
                raise OlafError(f"{self.path}: column '{column.name}' holds no numbers")
        if not dated:
            unit = _unit_by_size(values["time"]) if unit in (None, TIME.unit) else unit
            values["time"] = convert(values["time"], unit, TIME)
        return values

    def readings(self, columns: Sequence[Column]) -> tuple[list[int], list[Array]]:
        """Line numbers and values, of a table that was typed: a row with one number needs all."""
        if any(NUMERIC.match(column.under) for column in columns):
            cells = ", ".join(column.under[:40] for column in columns)
            raise OlafError(
                f"{self.path}: '{cells}', under the names, has a cell that is no number"
            )
        rows = [(line, row + [""] * self._width) for line, row in self._rows()]
        rows = [
            (line, row)
            for line, row in rows
            if not COMMENT.match(row[0]) and any(NUMERIC.match(row[c.index]) for c in columns)
        ]
        lines = [line for line, _ in rows]
        return lines, [
            self._values(lines, [row[column.index] for _, row in rows], column, typed=True)
            for column in columns
        ]

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row from the first of the data on, with its line number."""
        pieces = re.finditer(r"(?s:.{1,1000000}).*\n?", self._text)  # to spare memory
        lines = chain.from_iterable(io.StringIO(piece[0]) for piece in pieces)
        reader, width = split_rows(lines, self._layout.delimiter), self._width
        try:
            for row in islice(reader, self._layout.first, None):
                wide = len(row) > width and "".join(row[width:]).strip()
                if wide and not COMMENT.match(row[0]) and any(map(NUMERIC.match, row)):
                    raise csv.Error(
                        f"{len(row)} cells under {width} names; quote cells that hold "
                        f"'{self._layout.delimiter}'"
                    )
                yield reader.line_num, row
        except csv.Error as error:
            raise OlafError(f"{self.path}: line {reader.line_num}: {error}") from None

    def _values(
        self,
        lines: Sequence[int],
        cells: Sequence[str],
        of: Column,
        dated: bool = False,
        typed: bool = False,
    ) -> Array:
        delimiter = self._layout.delimiter
        if of.suffix:
            cells = [cell.rstrip().removesuffix(of.suffix) for cell in cells]
        sample = (cell for row in self._layout.sample for cell in row)
        marks = decimal_marks("\n".join(c for c in sample if re.fullmatch(r"[-+\d.,eE °]+", c)))
        mark = marks[0] if len(marks) == 1 else "," if not marks and delimiter == ";" else None
        try:
            values = read_times(cells) if dated else read_numbers(cells, mark)
            if typed:
                require_clear(cells, values, marks or ([] if delimiter == ";" else ["."]))
        except BadCell as error:
            place = f"line {lines[error.row]}, column '{of.name}'"
            raise OlafError(f"{self.path}: {place}: {error}") from None
        return values

    def _sample(self, index: int) -> list[str]:
        return [row[index].strip() for row in self._layout.sample if len(row) > index]


def _words(name: str) -> list[str]:
    apart = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name)  # motorTemp, but not mA
    return re.findall(r"[^\W\d_]+|\d+", apart.lower())


def _suffix(cells: list[str]) -> str:
    """The unit that follows every number but 0."""
    numbers = (cell[:60] for cell in cells if NUMERIC.match(cell) and cell.strip("0.,"))
    found = {match[1] if match else "" for match in map(_AFTER_NUMBER.fullmatch, numbers)}
    return found.pop() if len(found) == 1 else ""


def _is_label(cell: str, clock: Column) -> bool:
    """Whether a cell that begins with a letter is of a repeated header or a row of totals."""
    wordy = not re.search(r"\d", cell) and bare(cell).lower() not in MISSING
    return wordy or cell.strip() == clock.name


def _unit_by_size(time: Array) -> str:
    """Seconds, unless the size of the numbers shows otherwise."""
    time = time[np.isfinite(time)]
    size = time.max(initial=1.0)
    # A spreadsheet counts days from 1900. As seconds, these would be 5 kHz or a log of 3 s.
    if _DAYS[0] < size < _DAYS[1] and np.ptp(time) < max(2e-4 * len(time), 3):
        return "day"
    # Unix time is near 1e9 s, so a far larger count is in ms, µs or ns.
    return (TIME.unit, "ms", "us", "ns")[min(max(round((math.log10(size) - 9.2) / 3), 0), 3)]
