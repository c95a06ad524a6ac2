"""A mechanism known only by measurement: pairs of readings, joined by straight lines."""

import math
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from olaf_core import Array
from olaf_core.documents import Section, Text
from olaf_core.errors import OlafError
from olaf_core.tables import table as tables
from olaf_core.units import ANGLE, UnitError, convert, unit_in

MAX_BYTES = 200_000
MAX_ROWS = 1000

_JOINT_WORDS = ("joint", "value")
_ACTUATOR_WORDS = ("actuator", "motor", "servo", "output", "pulse", "pwm")
_SHORTFALL = 0.005  # share of the range that rounded readings may leave uncovered at each end
_GEARING = 30.0  # either way; degrees taken for radians make it 57
_TRAVEL = 4 * math.pi  # rad from zero, far beyond any servo behind a linkage

Reading = Annotated[float, Field(ge=-1e9, le=1e9)]


def _angle_unit(heading: str) -> str | None:
    """None also where the heading has a unit of something else."""
    with suppress(UnitError):
        return unit_in(heading, ANGLE)
    return None


def _short(text: object) -> object:
    return {"radian": "rad", "degree": "deg"}.get(_angle_unit(str(text)) or "", text)


Unit = Annotated[Literal["rad", "deg"], BeforeValidator(_short)]


class Row(NamedTuple):
    place: str  # for messages
    joint: float
    actuator: float


class TableEntry(Section):
    """A table's entry in `show.yaml`."""

    points: Annotated[tuple[tuple[Reading, Reading], ...], Field(max_length=MAX_ROWS)] | None = None
    file: Text | None = None  # CSV, relative to the character's folder
    columns: tuple[Text, Text] | None = None  # of the file: the joint's, then the actuator's
    unit: Unit | None = None  # of angles whose column names none; by default rad

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.points is None) == (self.file is None):
            raise ValueError("give either points, as [joint, actuator] pairs, or a file")
        if self.columns and self.file is None:
            raise ValueError("columns is for a file")
        return self


@dataclass(frozen=True)
class MeasuredTransmission:
    """Beyond the readings it goes on straight, since a crash can force a joint past its stop."""

    joints: Array  # rising
    actuators: Array  # rising or falling

    def actuator(self, joint: Array) -> Array:
        return _along(self.joints, self.actuators, joint)[0]

    def slope(self, joint: Array) -> Array:
        """Of the actuator, by the joint."""
        return _along(self.joints, self.actuators, joint)[1]

    def joint(self, actuator: Array) -> Array:
        way = 1 if self.actuators[-1] > self.actuators[0] else -1
        return _along(self.actuators[::way], self.joints[::way], actuator)[0]


def load_table(
    entry: TableEntry, folder: Path, span: tuple[float, float], angles: bool = True
) -> MeasuredTransmission:
    """A table that covers `span`, or a `ValueError`. Unless `angles`, its output is kept raw."""
    source = f"{entry.file}: " if entry.file else ""
    rows = [Row(f"point {i}", *pair) for i, pair in enumerate(entry.points or (), 1)]
    units: list[str | None] = [None, None]
    try:
        if entry.file is not None:
            rows, units = _read(folder / entry.file.replace("\\", "/"), entry.columns, angles)
    except OlafError as error:
        raise ValueError(str(error)) from None
    try:
        joints, actuators = np.array([row[1:] for row in _in_order(rows)]).T
        if entry.unit and units[0] and _short(units[0]) != entry.unit:
            raise ValueError(f"the joint's column is in {units[0]}, but unit says {entry.unit}")
        # One unit in the header speaks for both columns.
        usual = entry.unit or units[0] or units[1]
        if angles:
            actuators = convert(actuators, units[1] or usual, ANGLE)
        table = MeasuredTransmission(convert(joints, units[0] or usual, ANGLE), actuators)
        _check_cover(table, *span)
        if angles:
            _check_angles(table)
    except ValueError as error:
        raise ValueError(f"{source}{error}") from None
    return table


def _read(
    path: Path, names: tuple[str, str] | None, angles: bool
) -> tuple[list[Row], list[str | None]]:
    """A file's readings, and the unit of angle that each of the two columns names."""
    file = tables.Table(path, MAX_BYTES, names or (*_JOINT_WORDS, *_ACTUATOR_WORDS))
    if names:
        columns = [file.one(file.named(name), "reading", name, "columns") for name in names]
    else:
        columns = _obvious_columns(file)
    lines, values = file.readings(columns)
    if len(lines) > MAX_ROWS:
        raise OlafError(f"{path}: more than the limit of {MAX_ROWS} rows")
    rows = [Row(f"line {line}", *pair) for line, *pair in zip(lines, *values, strict=True)]
    if angles:
        return rows, [file.unit(column, ANGLE) for column in columns]
    return rows, [_angle_unit(columns[0].heading), None]


def _obvious_columns(file: tables.Table) -> list[tables.Column]:
    """The joint's, then the actuator's."""
    every = file.columns
    if not file.has_header and len(every) == 2:
        return every
    actuator = [c for c in every if any(word in c.name.lower() for word in _ACTUATOR_WORDS)]
    joint = [c for c in every if c not in actuator]  # so not "servo value"
    if len(every) > 2 or not actuator:  # of two columns, it may have the joint's own name
        joint = [c for c in joint if any(word in c.name.lower() for word in _JOINT_WORDS)]
    if not len(joint) == len(actuator) == 1:
        raise OlafError(
            f"{file.path}: cannot tell the joint's column from the actuator's among "
            f"{', '.join(c.name for c in every)[:200]}; head them joint and actuator, or give "
            "columns"
        )
    return joint + actuator


def _in_order(rows: list[Row]) -> list[Row]:
    """By the joint's angle. A reading that was merely taken twice counts once."""
    rows = sorted({row[1:]: row for row in rows}.values(), key=lambda row: row.joint)
    if len(rows) < 2:
        raise ValueError(f"too short: it needs 2 different readings or more, found {len(rows)}")
    way = math.copysign(1, rows[-1].actuator - rows[0].actuator)
    for a, b in pairwise(rows):
        if b.joint - a.joint < 1e-9 or way * (b.actuator - a.actuator) < 1e-9:
            raise ValueError(
                f"not monotonic between {a.place} (joint {a.joint:g}, actuator {a.actuator:g}) and "
                f"{b.place} (joint {b.joint:g}, actuator {b.actuator:g}); as the joint's value "
                f"rises, the actuator's must keep {'rising' if way > 0 else 'falling'}"
            )
    return rows


def _check_cover(table: MeasuredTransmission, lower: float, upper: float) -> None:
    first, last, slack = table.joints[0], table.joints[-1], _SHORTFALL * (upper - lower)
    if first > lower + slack or last < upper - slack:
        raise ValueError(
            f"too short: its readings cover [{first:.4g}, {last:.4g}] of the range "
            f"[{lower:g}, {upper:g}]; measure further, or narrow the range"
        )
    if last - first > _GEARING * (upper - lower):
        raise ValueError(
            f"its readings span [{first:.4g}, {last:.4g}], far beyond the range "
            f"[{lower:g}, {upper:g}]; for degrees, add unit: deg"
        )


def _check_angles(table: MeasuredTransmission) -> None:
    if (furthest := max(np.abs(table.joints).max(), np.abs(table.actuators).max())) > _TRAVEL:
        raise ValueError(
            f"{furthest:.4g} rad is more than two turns; readings are angles, and for degrees "
            "add unit: deg"
        )
    ratios = np.abs(np.diff(table.actuators) / np.diff(table.joints))
    if (odd := np.abs(np.log(ratios)) > math.log(_GEARING)).any():
        raise ValueError(
            f"from {table.joints[odd.argmax()]:.3g} rad the actuator turns "
            f"{ratios[odd.argmax()]:.3g} times as far as the joint, and the limit is "
            f"{_GEARING:g} either way; check the readings there, and the units"
        )


def _along(xs: Array, ys: Array, x: Array) -> tuple[Array, Array]:
    """The value and the slope at `x`."""
    at = np.searchsorted(xs[1:-1], x, side="right")
    slope = (ys[at + 1] - ys[at]) / (xs[at + 1] - xs[at])
    return ys[at] + slope * (x - xs[at]), slope
