"""Where a table lies in its text: the delimiter, the row of names, and the first row of data."""

import csv
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

from olaf_core.tables.numbers import MISSING, NUMERIC

COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A)")  # and not a spreadsheet's error, such as #REF!

_SAMPLE = 262_144  # characters, in which the header must lie
_SAMPLE_ROWS = 200
_DELIMITERS = "\t;|, "  # in order of preference, since numbers and names may hold the later ones
_WHOLE_VALUE = re.compile(  # a number with any unit, or a time
    r"['=\"(\s]*[-+]?[.,]?\d(?:[.,' ]?\d{3}|[.,]?\d|[eE][-+]?\d)*+\.?[^\d,;|\t]*"
    r"|[^,;|\t]*\d:\d\d[^,;|\t]*"
)

Rows = list[list[str]]


@dataclass(frozen=True)
class Layout:
    delimiter: str
    names: list[str]  # empty if there is no header
    units: list[str]  # what stands under each name, above the data
    first: int  # the first row of data, counted from 0
    sample: Rows  # the first rows of data


def find_layout(text: str, hints: Collection[str]) -> Layout | None:
    """By the delimiter that gives the most rows of values. `hints` are parts of likely names."""
    lines = text[:_SAMPLE].split("\n", _SAMPLE_ROWS)[:_SAMPLE_ROWS]
    layouts = [found for each in _DELIMITERS if (found := _layout(lines, each, hints))]

    def merit(layout: Layout) -> tuple[int, bool]:
        rows = sum(_count(_WHOLE_VALUE.fullmatch, row) >= 2 for row in layout.sample)
        return rows, bool(layout.names)

    return max(layouts, key=merit, default=None)


def split_rows(lines: Iterable[str], delimiter: str) -> Any:
    """A `csv.reader`, to which a run of spaces is one delimiter."""
    lines = map(str.strip, lines) if delimiter == " " else lines
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _layout(lines: list[str], delimiter: str, hints: Collection[str]) -> Layout | None:
    try:
        rows = list(islice(split_rows(lines, delimiter), _SAMPLE_ROWS))
    except csv.Error:
        return None
    if (first := _first_data(rows)) is None:
        return None
    width = _filled(rows[first])

    def likeness(at: int) -> tuple[int, int, int]:
        """Titles and notes are narrower than the data, and a row of units follows the names."""
        hits = sum(any(hint in cell.lower() for hint in hints) for cell in rows[at])
        return min(_filled(rows[at]), width), hits, at if hits else _filled(rows[at]) * first - at

    at = max(range(first), key=likeness, default=None)
    if at is None or _filled(rows[at]) < 2:
        return Layout(delimiter, [], [], first, rows[first:])
    names = [" ".join(name.split()).lstrip("#% ") for name in rows[at]]
    if delimiter == " " and not names[0]:
        del names[0]  # the mark of a header that is written as a comment
    below = [row for row in rows[at + 1 : first] if _filled(row)]
    units = [cell.lstrip("# ") for cell in below[0]] if below else []
    if delimiter == " " and units and not units[0]:
        del units[0]
    # A row with another number of cells is a note, unless it only ends early.
    units = units if len(units) >= 2 and not any(units[len(names) :]) else []
    return Layout(delimiter, names, (units + [""] * len(names))[: len(names)], first, rows[first:])


def _first_data(rows: Rows) -> int | None:
    """A row with three numbers, or with two if it is like the row below it."""
    kept = [at for at, row in enumerate(rows) if _filled(row) and not COMMENT.match(row[0])]
    numbers = [_count(NUMERIC.match, rows[at]) for at in kept]
    for i, at in enumerate(kept):
        last = i + 1 == len(kept)
        continued = last or numbers[i + 1] >= (1 if len(rows[kept[i + 1]]) == len(rows[at]) else 2)
        if numbers[i] >= 3 or (numbers[i] == 2 and continued):
            # Rows just above it, with numbers and no words, are readings with cells missing.
            while i and numbers[i - 1] and not any(map(_is_word, rows[kept[i - 1]])):
                i -= 1
            return kept[i]
    return None


def _is_word(cell: str) -> bool:
    return not (NUMERIC.match(cell) or cell.strip().lower() in MISSING or cell.startswith("#"))


def _count(test: Any, row: list[str]) -> int:
    return sum(bool(test(cell[:60])) for cell in row)


def _filled(row: list[str]) -> int:
    return _count(str.strip, row)
