"""The log of one actuator, in seconds, °C and N·m."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from olaf_core import Array
from olaf_core.errors import OlafError
from olaf_core.tables.table import TIME_WORDS, Column, Table
from olaf_core.units import (
    SPEED,
    TEMPERATURE,
    TIME,
    TORQUE,
    Uncalibrated,
    UnitError,
    convert,
    unit_in,
)

MAX_BYTES = 1_000_000_000

# The words that mark each role, the surest first.
_WORDS = {
    "time": TIME_WORDS,
    "temperature": ("temperature temp", "celsius degc"),
    "torque": ("torque tau effort", "current amps iq", "load"),
    "speed": ("speed velocity vel omega dq",),
}
_SURROUNDINGS = {"ambient", "amb", "room", "air"}
_LARGEST = 1e6  # of a torque or speed in any unit; more is a code for a failed reading


@dataclass(frozen=True)
class Log:
    """Rows in the file's order, with NaN for an empty cell."""

    columns: dict[str, str]  # their names, by role
    time: Array  # s
    temperature: Array  # °C
    torque: Array  # N·m, or else in the column's own unit
    speed: Array | None  # rad/s
    in_newton_metres: bool = True  # a current or a percentage is only proportional to torque
    time_has_unit: bool = True  # if not, it was taken to be in seconds


def read_log(
    path: Path,
    time: str | None = None,
    temperature: str | None = None,
    torque: str | None = None,
    speed: str | None = "none",
    torque_constant: float | None = None,
) -> Log:
    """Read the named columns, and find those that are None. A speed of "none" is left out.

    `torque_constant` is in N·m for each unit of the torque column, whatever its heading says.
    """
    asked = filter(None, (time, temperature, torque))
    table = Table(path, MAX_BYTES, ["time", "temp", "torque", *asked])
    columns = {"time": (clock := _find(table, "time", time))}
    load = _find(table, "torque", torque) if torque is not None else None
    sensor = columns["temperature"] = _find(table, "temperature", temperature, load)
    load = columns["torque"] = load or _find(table, "torque", None, sensor)
    if speed != "none" and (speed or table.marked(_WORDS["speed"], _SURROUNDINGS)):
        columns["speed"] = _find(table, "speed", speed, sensor)

    # What the two headings share is the actuator's name, and no unit: temp_a and torque_a.
    names = set.intersection(*(set(re.findall(r"[^\W_]+", c.name.lower())) for c in (sensor, load)))
    quantities = {"temperature": TEMPERATURE, "speed": SPEED}
    units = {
        role: table.unit(columns[role], quantities[role], names)
        for role in columns.keys() & quantities
    }
    units["torque"] = TORQUE.unit if torque_constant else _torque_unit(path, load, names)
    values = table.log(columns)
    for role, unit in units.items():
        values[role][~(np.abs(values[role]) < _LARGEST)] = np.nan
        values[role] = convert(values[role], unit, quantities.get(role, TORQUE))
    return Log(
        {role: column.name for role, column in columns.items()},
        values["time"],
        values["temperature"],
        values["torque"] * (torque_constant or 1.0),
        values.get("speed"),
        in_newton_metres=units["torque"] is not None,
        time_has_unit=table.is_dated(clock) or table.unit(clock, TIME) is not None,
    )


def _torque_unit(path: Path, column: Column, names: set[str]) -> str | None:
    """None for what is only proportional to torque."""
    try:
        unit = unit_in(column.heading, TORQUE, names)
    except Uncalibrated:
        return None
    except UnitError as error:
        remedy = "or give --torque-constant"
        raise OlafError(f"{path}: column '{column.heading}': {error}, {remedy}") from None
    return unit or (None if column.words & {"current", "iq", "load"} else TORQUE.unit)


def _find(table: Table, role: str, asked: str | None, like: Column | None = None) -> Column:
    """The column named `asked`, or else the obvious one. `like` belongs to the same actuator."""
    against = _SURROUNDINGS | ({"temperature", "temp", "torque"} if role == "time" else set())
    found = table.marked(_WORDS[role], against) if asked is None else table.named(asked)
    if like and len(found) > 1:
        # Temperature_T0 goes with Current_J0, and neck_temp with neck_torque.
        best = max(_kinship(column, like) for column in found)
        found = [column for column in found if _kinship(column, like) == best]
    return table.one(found, role, asked, f"--{role}")


def _kinship(one: Column, other: Column) -> tuple[int, int]:
    """A shared number says more than any shared words."""
    shared = one.words & other.words
    return sum(word.isdigit() for word in shared), len(shared)
