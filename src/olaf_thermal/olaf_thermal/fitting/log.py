"""The log of one actuator, in seconds and °C."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from olaf_core import Array
from olaf_core.errors import OlafError
from olaf_thermal.fitting.columns import Column, candidates, find_column
from olaf_thermal.fitting.numbers import MISSING, BadCell, bare, decimal_marks, read_numbers
from olaf_thermal.fitting.table import Table, open_table
from olaf_thermal.fitting.times import read_times

_DATED = re.compile(r"\d:\d|\d-\d+-\d|\d{8}T\d")
_DAYS = (36_526, 73_051)  # the years 2000 and 2100
_LARGEST = 1e6  # of a torque or speed in any unit; more is a code for a failed reading


@dataclass(frozen=True)
class Log:
    """Rows in the file's order, with NaN for an empty cell."""

    columns: dict[str, Column]  # by role
    time: Array  # s
    temperature: Array  # °C
    torque: Array  # in the column's own unit
    speed: Array | None  # rad/s


def read_log(
    path: Path,
    time: str | None = None,
    temperature: str | None = None,
    torque: str | None = None,
    speed: str | None = "none",
) -> Log:
    """Read the named columns, and find those that are None. A speed of "none" is left out."""
    table = open_table(path)
    columns = {"time": find_column(table, "time", time)}
    load = find_column(table, "torque", torque) if torque is not None else None
    sensor = columns["temperature"] = find_column(table, "temperature", temperature, load)
    columns["torque"] = load or find_column(table, "torque", None, sensor)
    if speed != "none" and (speed or candidates(table, "speed")):
        columns["speed"] = find_column(table, "speed", speed, sensor)
    if len({column.index for column in columns.values()}) < len(columns):
        chosen = ", ".join(f"--{role} {column.name}" for role, column in columns.items())
        raise OlafError(f"{path}: one column cannot hold two things: {chosen}")

    values = dict(zip(columns, read_columns(table, list(columns.values())), strict=True))
    for role in values.keys() - {"time"}:
        values[role][~(np.abs(values[role]) < _LARGEST)] = np.nan
    for role, column in columns.items():
        if not np.isfinite(values[role]).any():
            raise OlafError(f"{path}: column '{column.name}' holds no numbers")
    return Log(
        columns,
        values["time"],
        _celsius(values["temperature"], sensor),
        values["torque"],
        _radians(values["speed"], columns["speed"]) if "speed" in columns else None,
    )


def read_columns(table: Table, columns: list[Column]) -> list[Array]:
    """The values of the columns, of which the first is the time."""
    clock = columns[0]
    dated = any(_DATED.search("".join(row[clock.index :][:1])) for row in table.sample)
    numeric = (cell for row in table.sample for cell in row if re.fullmatch(r"[-+\d.,eE ]+", cell))
    marks = decimal_marks("\n".join(numeric))
    mark = marks[0] if len(marks) == 1 else "," if not marks and table.delimiter == ";" else None
    parts: list[list[Array]] = [[] for _ in columns]
    for lines, block in table.blocks([column.index for column in columns]):
        for row, cell in enumerate(block[0]):
            if cell[:1].isalpha() and _is_label(cell, clock):
                for cells in block:
                    cells[row] = ""
        for column, cells, part in zip(columns, block, parts, strict=True):
            try:
                is_date = dated and column is clock
                part.append(read_times(cells) if is_date else read_numbers(cells, mark))
            except BadCell as error:
                place = f"line {lines[error.row]}, column '{column.name}'"
                raise OlafError(f"{table.path}: {place}: {error}") from None
    values = [np.concatenate(part) for part in parts]
    if not dated:
        values[0] *= clock.seconds or _unnamed_unit(values[0])
    return values


def _is_label(cell: str, clock: Column) -> bool:
    """A repeated header, or a row of totals."""
    wordy = not re.search(r"\d", cell) and bare(cell).lower() not in MISSING
    return wordy or cell.strip() == clock.name


def _unnamed_unit(time: Array) -> float:
    """Seconds, unless the size of the numbers shows otherwise."""
    time = time[np.isfinite(time)]
    size = time.max(initial=1.0)
    # A spreadsheet counts days from 1900. As seconds, these would be 5 kHz or a log of 3 s.
    if _DAYS[0] < size < _DAYS[1] and np.ptp(time) < max(2e-4 * len(time), 3):
        return 86_400.0
    # Unix time is near 1e9 s, so a far larger count is in ms, µs or ns.
    return 1e-3 ** min(max(round((math.log10(size) - 9.2) / 3), 0), 3)


def _celsius(values: Array, column: Column) -> Array:
    if column.words & {"f", "degf", "fahrenheit"}:
        return (values - 32) / 1.8
    return values - 273.15 if column.words & {"k", "kelvin"} else values


def _radians(values: Array, column: Column) -> Array:
    if "rpm" in column.words:
        return values * math.tau / 60
    return np.radians(values) if column.words & {"deg", "dps"} else values
