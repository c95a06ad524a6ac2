"""Sweeps in files: our own CSV, another program's, or an MCAP recording."""

import math
from pathlib import Path

import numpy as np

from olaf_bringup.identify.sweep import DECIMALS, Sweep, Unclear
from olaf_core import Array
from olaf_core.errors import OlafError, unknown_name
from olaf_core.files import write_atomic
from olaf_core.schema import Joint
from olaf_recording.reader import Recording
from olaf_recording.series import powered, read_history
from olaf_sim.variation import Variation
from olaf_thermal.fitting.columns import Column, candidates, columns_of, named
from olaf_thermal.fitting.log import read_columns
from olaf_thermal.fitting.table import Table, open_table

FORMAT = 1
MOST_BYTES = 50_000_000  # of a CSV file
MOST_SECONDS = 120.0
LONGEST_GAP = 0.07  # s between rows; at 50 Hz, two may be missing
SLOWEST = 0.04  # s between rows, as a rule

_MOST_ANGLE = 2 * math.tau  # rad
_MOST_TRAVEL = math.tau + 0.01  # rad; more is a few degrees each way, with no unit
_OURS = "gate_target_rad"
_TARGET = {"target", "goal", "command", "cmd", "setpoint", "desired", "reference", "ref"}
_OTHER = {"error", "limit", "max", "speed", "velocity", "vel", "kp", "kd"}
_TORQUE = {"torque", "tau", "effort"}
_OTHER_TORQUES = {"kg", "kgf", "kgcm", "kgfcm", "cm", "mm", "nmm", "mn", "oz", "lb", "percent"}
# For each role: the words that mark its column, the surest first, and those that rule one out.
_ROLES = {
    "target": ([_TARGET], _OTHER | _TORQUE | {"current"}),
    "position": ([{"position", "pos", "angle", "q"}, {"measured", "actual"}], _OTHER | _TARGET),
    "torque": ([_TORQUE], _OTHER | _TARGET | {"enable"}),
    "kp": ([{"kp"}], set()),
    "kd": ([{"kd"}], set()),
}
_CONSTANTS = ("torque_limit_nm", "bus_delay_s", "format")


def save_sweep(path: Path, sweep: Sweep) -> None:
    columns = {"time_s": sweep.time, _OURS: sweep.target, "position_rad": sweep.position}
    if sweep.torque is not None:
        columns["torque_nm"] = sweep.torque
    columns |= {"kp": sweep.kp, "kd": sweep.kd}
    constants = f"{sweep.torque_limit:g},{sweep.bus_delay:.{DECIMALS}f},{FORMAT}"
    rows = np.column_stack(list(columns.values())).tolist()
    lines = [",".join([*columns, *_CONSTANTS])]
    lines += [",".join([*(f"{value:.{DECIMALS}f}" for value in row), constants]) for row in rows]
    write_atomic(path, "\n".join([*lines, ""]).encode())


def read_table(
    path: Path, joint: Joint, names: tuple[str, ...], span: tuple[float, float]
) -> Sweep:
    """`names` are those of the time, target, position and torque, where they are not obvious."""
    if path.is_file() and path.stat().st_size > MOST_BYTES:
        raise OlafError(f"{path}: larger than the limit of {MOST_BYTES / 1e6:g} MB")
    table = open_table(path, "time, target and position")
    columns = _columns(table, names)
    ours = "gate" in columns["target"].words
    for name in _CONSTANTS if ours else ():
        if found := named(table, name):
            columns[name] = found[0]
    values = dict(zip(columns, read_columns(table, list(columns.values())), strict=True))
    for role, column in columns.items():
        if not np.isfinite(values[role]).any():
            raise OlafError(f"{path}: column '{column.name}' holds no numbers")
    constants = {
        name: float(np.nanmedian(values.pop(name))) for name in _CONSTANTS if name in values
    }
    if (version := constants.get("format", FORMAT)) != FORMAT:
        raise OlafError(f"{path}: format {version:g}, and this version reads {FORMAT}")
    for role in ("target", "position"):
        values[role] = _radians(table, columns[role], values[role])
    for role in ("kp", "kd"):
        values.setdefault(role, np.full(len(values["time"]), getattr(joint, role)))
    values["time"] -= np.nanmin(values["time"])
    return Sweep(
        **_longest_stretch(path, values, span),
        gated=ours,
        bus_delay=constants.get("bus_delay_s", 0.0),
        torque_limit=constants.get("torque_limit_nm", math.inf),
    )


def read_recording(
    path: Path, name: str, joint: Joint, span: tuple[float, float], with_torque: bool
) -> Sweep:
    remedy = "choose less of it with --start and --end"
    history = read_history(Recording(path), [name], start=span[0], end=span[1], remedy=remedy)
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
    every, columns = columns_of(table), {}
    asked = dict(zip(("time", *_ROLES), names, strict=False))
    for role in ("time", *_ROLES):
        if role in asked:
            if not (found := named(table, asked[role])):
                problem = unknown_name("column", asked[role], (column.name for column in every))
                raise OlafError(f"{table.path}: --columns: {problem}")
        elif role == "time":
            found = candidates(table, role)
        elif role == "torque" and names:
            continue
        else:
            marks, against = _ROLES[role]
            left = [column for column in every if not column.words & against]
            found = next(filter(None, ([c for c in left if c.words & m] for m in marks)), [])
            found = [c for c in found if role != "torque" or _in_newton_metres(table, c)]
        if len(found) == 1:
            columns[role] = found[0]
        elif found or role in ("time", "target", "position"):
            problem = "several columns could be" if found else "no column is obviously"
            raise OlafError(
                f"{table.path}: {problem} the {role}; give --columns TIME TARGET POSITION, from: "
                + ", ".join(column.name for column in every)
            )
    if (torque := columns.get("torque")) and not _in_newton_metres(table, torque):
        raise OlafError(
            f"{table.path}: column '{torque.name}' is not in N·m; convert and rename it, or leave "
            "it out of --columns"
        )
    if len({column.index for column in columns.values()}) < len(columns):
        chosen = ", ".join(f"{role}: {column.name}" for role, column in columns.items())
        raise OlafError(f"{table.path}: one column cannot hold two things ({chosen})")
    return columns


def _heading(table: Table, column: Column) -> str:
    """With the signs that its words leave out."""
    return f"{column.name} {table.units[column.index]}"


def _in_newton_metres(table: Table, column: Column) -> bool:
    other = column.words & _OTHER_TORQUES or "%" in _heading(table, column)
    return column.is_torque and not other


def _radians(table: Table, column: Column, values: Array) -> Array:
    if column.words & {"deg", "degree", "degrees"} or set(_heading(table, column)) & set("°º"):
        values = np.radians(values)
    elif column.words & {"rev", "revs", "revolutions", "turns"}:
        values = math.tau * values
    path, known = table.path, values[np.isfinite(values)]
    if (most := np.abs(known).max()) > _MOST_ANGLE or np.ptp(known) > _MOST_TRAVEL:
        raise OlafError(
            f"{path}: column '{column.name}' reaches {most:g}, which is no angle in rad; "
            "convert counts, or put 'deg' in the name of a column of degrees"
        )
    return values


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
