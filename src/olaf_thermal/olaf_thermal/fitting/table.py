"""Delimited text as loggers and spreadsheets save it, read a block of rows at a time."""

import codecs
import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from olaf_core.errors import OlafError

MAX_ROWS = 10_000_000
_BLOCK = 20_000  # rows
_SAMPLE = 262_144  # bytes, in which the header must lie
_SAMPLE_ROWS = 200
_DELIMITERS = "\t;,| "  # in order of preference, since numbers and names may hold the later ones
_NUMERIC = re.compile(r"['=\"(\s]*[-+−]?[.,]?\d")
_BINARY = {
    b"PK\x03\x04": "a workbook",
    b"\xd0\xcf\x11\xe0": "a workbook",
    b"\x1f\x8b": "compressed",
}


@dataclass(frozen=True)
class Table:
    path: Path
    encoding: str
    delimiter: str
    names: list[str]  # of the columns
    units: list[str]  # what stands under each name, above the data
    first: int  # the first row of data, counted from 0
    sample: list[list[str]]  # the first rows of data

    def blocks(self, columns: Sequence[int]) -> Iterator[tuple[list[int], list[list[str]]]]:
        """Line numbers, and the cells of each of `columns`. Rows that are not data are left out."""
        width, last = len(self.names), max(columns)
        lines: list[int] = []
        cells: list[str] = []
        with self.path.open(encoding=self.encoding, errors="replace", newline="") as file:
            reader = _rows(file, self.delimiter)
            try:
                for row in islice(reader, self.first, None):
                    if len(row) <= last or "#" in row[0][:1]:
                        continue
                    if len(row) > width and any(cell.strip() for cell in row[width:]):
                        raise OlafError(
                            f"{self.path}: line {reader.line_num}: {len(row)} cells under {width} "
                            f"names; quote cells that hold '{self.delimiter}'"
                        )
                    lines.append(reader.line_num)
                    cells += [row[column] for column in columns]
                    if len(lines) == _BLOCK:
                        if lines[-1] > MAX_ROWS + self.first:
                            raise OlafError(f"{self.path}: more than the limit of {MAX_ROWS} rows")
                        yield lines, _deal(cells, len(columns))
                        lines, cells = [], []
            except csv.Error as error:
                raise OlafError(f"{self.path}: line {reader.line_num}: {error}") from None
        yield lines, _deal(cells, len(columns))


def open_table(path: Path, holding: str = "time, temperature and torque") -> Table:
    """Find the encoding, the delimiter and the header."""
    try:
        if path.exists() and not path.is_file():
            raise OlafError(f"{path}: not a plain file")
        with path.open("rb") as file:
            start = file.read(_SAMPLE)
    except FileNotFoundError:
        raise OlafError(f"{path}: no such file") from None
    except OSError as error:
        raise OlafError(f"{path}: cannot read it: {error.strerror}") from None
    for magic, kind in _BINARY.items():
        if start.startswith(magic):
            raise OlafError(f"{path}: is {kind}; save it as plain CSV")
    encoding = _encoding(start)
    lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n|$)", start.decode(encoding, errors="replace"))
    for delimiter in _DELIMITERS:
        try:
            rows = list(islice(_rows(lines, delimiter), _SAMPLE_ROWS))
        except csv.Error:
            continue
        first = _first_data(rows)
        # Titles and notes are narrower than the header; a row of units comes after it.
        at = max(range(first), key=lambda i: _filled(rows[i]), default=0)
        if first and _filled(rows[at]) >= 2:
            names = [" ".join(name.split()).lstrip("#% ") for name in rows[at]]
            if delimiter == " " and not names[0]:
                del names[0]  # the mark of a header that is written as a comment
            units = rows[at + 1] if at + 1 < first else []
            units = (units + [""] * len(names))[: len(names)]
            return Table(path, encoding, delimiter, names, units, first, rows[first:])
    raise OlafError(
        f"{path}: found no table; expected a row of column names above rows of {holding}, "
        "split by commas, semicolons, tabs, bars or spaces"
    )


def _rows(lines: TextIO | list[str], delimiter: str) -> Any:
    if delimiter == " ":
        return csv.reader(map(str.strip, lines), delimiter=" ", skipinitialspace=True)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _deal(cells: list[str], count: int) -> list[list[str]]:
    return [cells[column::count] for column in range(count)]


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _first_data(rows: list[list[str]]) -> int:
    """A row with three numbers, or with two if it is shaped like the data below it."""
    numbers = [
        0 if "".join(row).startswith("#") else sum(bool(_NUMERIC.match(cell)) for cell in row)
        for row in rows
    ]
    for i, count in enumerate(numbers):
        continued = i + 1 < len(rows) and numbers[i + 1] >= 2 and len(rows[i + 1]) == len(rows[i])
        if count >= 3 or (count == 2 and continued):
            return i
    return 0


def _encoding(start: bytes) -> str:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    try:
        codecs.getincrementaldecoder("utf-8")().decode(start)
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8-sig"
