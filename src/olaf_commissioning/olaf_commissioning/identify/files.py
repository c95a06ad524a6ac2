"""Sweeps in files: our own CSV, another program's, or an MCAP recording."""

import math
from pathlib import Path

import numpy as np

from olaf_commissioning.identify.sweep import DECIMALS, Sweep, Unclear
from olaf_core import Array
from olaf_core.errors import OlafError
from olaf_core.files import write_atomic
from olaf_core.schema import Joint
from olaf_core.tables.table import TIME_WORDS, Column, Table
from olaf_core.units import (
    ANGLE,
    DAMPING,
    STIFFNESS,
    TORQUE,
    Uncalibrated,
    UnitError,
    convert,
    unit_in,
)
from olaf_recording.reader import Recording
from olaf_recording.series import powered, read_history
from olaf_sim.variation import Variation

FORMAT = 1
MOST_BYTES = 50_000_000  # of a CSV file
MOST_SECONDS = 120.0
LONGEST_GAP = 0.07  # s between rows; at 50 Hz, two may be missing
SLOWEST = 0.04  # s between rows, as a rule

_MOST_ANGLE = 2 * math.tau  # rad
_MOST_TRAVEL = math.tau + 0.01  # rad; more is a few degrees each way, with no unit
_OURS = "gate_target_rad"
_TARGET = "target goal command cmd setpoint desired reference ref"
_OTHER = "error limit max speed velocity vel kp kd"
_TORQUE = "torque tau effort"
# For each role: the words that mark its column, the surest first, and those that rule one out.
_ROLES = {
    "time": (TIME_WORDS, "temperature temp torque"),
    "target": ((_TARGET,), f"{_OTHER} {_TORQUE} current"),
    "position": (("position pos angle q", "measured actual"), f"{_OTHER} {_TARGET}"),
    "torque": ((_TORQUE,), f"{_OTHER} {_TARGET} enable"),
    "kp": (("kp",), ""),
    "kd": (("kd",), ""),
}
_QUANTITIES = {"target": ANGLE, "position": ANGLE, "torque": TORQUE, "kp": STIFFNESS, "kd": DAMPING}
_CONSTANTS = ("torque_limit_nm", "bus_delay_s", "format", "rehearsal")


def save_sweep(path: Path, sweep: Sweep) -> None:
    columns = {"time_s": sweep.time, _OURS: sweep.target, "position_rad": sweep.position}
    if sweep.torque is not None:
        columns["torque_nm"] = sweep.torque
    columns |= {"kp": sweep.kp, "kd": sweep.kd}
    constants = (
        f"{sweep.torque_limit:g},{sweep.bus_delay:.{DECIMALS}f},{FORMAT},{sweep.rehearsal:d}"
    )
    rows = np.column_stack(list(columns.values())).tolist()
    lines = [",".join([*columns, *_CONSTANTS])]
    lines += [",".join([*(f"{value:.{DECIMALS}f}" for value in row), constants]) for row in rows]
    write_atomic(path, "\n".join([*lines, ""]).encode())


def read_table(
    path: Path, joint: Joint, names: tuple[str, ...], span: tuple[float, float]
) -> Sweep:
    """`names` are those of the time, target, position and torque, where they are not obvious."""
    table = Table(path, MOST_BYTES, ["time", "target", "goal", "pos", *names])
    columns = _columns(table, names)
    units = {role: table.unit(columns[role], _QUANTITIES[role]) for role in list(columns)[1:]}
    ours = "gate" in columns["target"].words
    for name in _CONSTANTS if ours else ("rehearsal",):
        if found := table.named(name):
            columns[name] = found[0]
    values = table.log(columns)
    constants = {
        name: float(np.nanmedian(values.pop(name))) for name in _CONSTANTS if name in values
    }
    if (version := constants.get("format", FORMAT)) != FORMAT:
        raise OlafError(f"{path}: format {version:g}, and this version reads {FORMAT}")
    for role, unit in units.items():
        values[role] = convert(values[role], unit, _QUANTITIES[role])
    for role in ("target", "position"):
        _require_radians(path, columns[role], values[role])
    for role in ("kp", "kd"):
        values.setdefault(role, np.full(len(values["time"]), getattr(joint, role)))
    values["time"] -= np.nanmin(values["time"])
    return Sweep(
        **_longest_stretch(path, values, span),
        gated=ours,
        bus_delay=constants.get("bus_delay_s", 0.0),
        torque_limit=constants.get("torque_limit_nm", math.inf),
        rehearsal=bool(constants.get("rehearsal")),
    )


def read_recording(
    path: Path, name: str, joint: Joint, span: tuple[float, float], with_torque: bool
) -> Sweep:
    remedy = "choose less of it with --start and --end"
    history = read_history(
        Recording(path), [name], set_points=True, start=span[0], end=span[1], remedy=remedy
    )
    states, targets = history.states.get(name), history.targets.get(name)
    if states is None or targets is None:
        raise OlafError(f"{path}: it holds no targets for {name} in that time")
    # A target has the stamp of the state that it answers.
    order = np.argsort(targets.time, kind="stable")
    row = order[np.searchsorted(targets.time[order], states.time + 1e-6) - 1]
    fresh = (np.abs(states.time - targets.time[row]) < LONGEST_GAP) & powered(history, states.time)
    values = {
        "time": states.time,
        "target": np.where(fresh, targets.values["position"][row], np.nan),
        "position": states.values["position"],
        "kp": targets.values["kp"][row],
        "kd": targets.values["kd"][row],
    } | ({"torque": states.values["effort"]} if with_torque else {})
    # Our own nodes and the bus are in this delay, and the simulator adds those by itself.
    bus_delay = float(np.mean(Variation().target_delay))
    stretch = _longest_stretch(path, values, span)
    return Sweep(**stretch, gated=True, bus_delay=bus_delay, torque_limit=joint.max_torque)


def _columns(table: Table, names: tuple[str, ...]) -> dict[str, Column]:
    """By role, with the time first. Torque and gains are left out if the table has none."""
    asked, columns = dict(zip(_ROLES, names, strict=False)), {}
    for role, (words, against) in _ROLES.items():
        found = table.named(asked[role]) if role in asked else table.marked(words, against.split())
        if role == "torque" and role not in asked:
            found = [] if names else [column for column in found if not _is_proportional(column)]
        if found or role in asked or role in ("time", "target", "position"):
            columns[role] = table.one(
                found, role, asked.get(role), "--columns TIME TARGET POSITION"
            )
    if (torque := columns.get("torque")) and _is_proportional(torque):
        raise OlafError(
            f"{table.path}: column '{torque.name}' is not in N·m; convert and rename it, or leave "
            "it out of --columns"
        )
    return columns


def _is_proportional(torque: Column) -> bool:
    """A current or a percentage, which says nothing of the scale."""
    try:
        return not unit_in(torque.heading, TORQUE) and bool(
            torque.words & {"current", "iq", "load"}
        )
    except UnitError as error:
        return isinstance(error, Uncalibrated)


def _require_radians(path: Path, column: Column, values: Array) -> None:
    known = values[np.isfinite(values)]
    if (most := np.abs(known).max()) > _MOST_ANGLE or np.ptp(known) > _MOST_TRAVEL:
        raise OlafError(
            f"{path}: column '{column.name}' reaches {most:g}, which is no angle in rad; "
            "convert counts, or put 'deg' in the name of a column of degrees"
        )


def _longest_stretch(path: Path, values: dict[str, Array], span: tuple[float, float]) -> dict:
    """The fields of a `Sweep`, for the stretch with no gap in which the target goes furthest."""
    time = values["time"]
    good = np.isfinite(sum(values.values())) & (values["kp"] > 0) & (values["kd"] >= 0)
    rows = np.flatnonzero(good & (time >= span[0]) & (time <= span[1]))
    if len(rows) > 1 and np.median(np.diff(time[rows])) < 0:  # the newest first
        rows = rows[::-1]
    rows = rows[np.diff(time[rows], prepend=-np.inf) != 0]
    if len(rows) < 3:
        raise Unclear("too_small", f"{path} holds no sweep: the joint is not driven in that time")
    steps = np.diff(time[rows])
    if (step := np.median(steps)) > SLOWEST:
        raise OlafError(
            f"{path}: its rows are {step:.3g} s apart, and may be {SLOWEST:g} at most; "
            "if its times are in ms, put 'ms' in their column's name"
        )
    stretches = np.split(rows, np.flatnonzero((steps < 0) | (steps > LONGEST_GAP)) + 1)
    rows = max(stretches, key=lambda each: np.abs(np.diff(values["target"][each])).sum())
    if (seconds := np.ptp(time[rows])) > MOST_SECONDS:
        raise OlafError(
            f"{path}: the joint is driven for {seconds:.0f} s, and the limit is "
            f"{MOST_SECONDS:g}; choose the sweep with --start and --end"
        )
    return {"torque": None} | {role: each[rows].astype(float) for role, each in values.items()}
