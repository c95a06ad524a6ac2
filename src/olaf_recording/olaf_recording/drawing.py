"""The picture of a recording: a row for each group of joints."""

import io
import textwrap
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from olaf_core import Array
from olaf_core.files import write_atomic
from olaf_recording.series import RunHistory, tracking_error

_BINS = 1000  # more than a panel has pixels across
_SHADES = {"walking": "C0", "arming": "C2", "resting": "C1", "fault": "C3", "off": "0.3"}
_SHADE_NAMES = "walking blue, arming green, resting orange, fault red, off grey"


def draw(path: Path, history: RunHistory, groups: dict[str, list[str]], title: str) -> None:
    """A group of one joint shows its target and position, and any other their difference."""
    figure = Figure(figsize=(15, 1.2 + 2.1 * len(groups)), layout="constrained")
    rows = figure.subplots(len(groups), 3, sharex=True, squeeze=False)
    first = min(series.time.min() for series in history.states.values())
    last = max(first + 0.02, *(series.time.max() for series in history.states.values()))
    for (name, joints), (tracking, torque, heat) in zip(groups.items(), rows, strict=True):
        for joint in joints:
            time, values = history.states[joint].time, history.states[joint].values
            if len(joints) > 1:
                _line(tracking, time, np.degrees(tracking_error(history, joint)))
            else:
                _follow(tracking, history, joint)
            _line(torque, time, values["effort"])
            _line(heat, time, values["temperature"], label=joint)
        if len(joints) > 1:
            legend = heat.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=7, frameon=False)
            for handle in legend.get_lines():
                handle.set_linewidth(2)
        what = "target − position" if len(joints) > 1 else "angle"
        tracking.set_ylabel(f"{name}\n{what}, °", parse_math=False)
        for axes in (tracking, torque, heat):
            _shade(axes, history, last)
    for axes, heading in zip(rows[0], ("Tracking", "Torque, N·m", "Temperature, °C"), strict=True):
        axes.set_title(heading)
    for axes in rows[-1]:
        axes.set(xlabel="seconds", xlim=(first, last))
    lines = [f"{title}    (shading: {_SHADE_NAMES})"]
    faults = [mode for mode in history.modes if mode[1] == "fault" and first <= mode[0] <= last]
    lines += [textwrap.shorten(f"fault at {t:.2f} s: {why}", 160) for t, _, why in faults[-3:]]
    figure.suptitle("\n".join(lines), fontsize=10, parse_math=False)
    image = io.BytesIO()
    figure.savefig(image, format=path.suffix[1:].lower())
    write_atomic(path, image.getvalue())


def _follow(axes: Axes, history: RunHistory, joint: str) -> None:
    states = history.states[joint]
    if targets := history.targets.get(joint):
        driven = np.where(targets.values["kp"] > 0, targets.values["position"], np.nan)
        _line(axes, targets.time, np.degrees(driven), label="target", color="C1")
    _line(axes, states.time, np.degrees(states.values["position"]), label="position", color="C0")
    axes.legend(loc="upper left", fontsize=7)


def _line(
    axes: Axes, time: Array, values: Array, label: str = "", color: str | None = None
) -> None:
    if len(time) > 2 * _BINS:
        # The least and the most of each bin, since taking every nth value would lose the peaks.
        starts = np.linspace(0, len(time), _BINS, endpoint=False).astype(int)
        extremes = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
        time, values = time[starts].repeat(2), np.column_stack(extremes).ravel()
    axes.plot(time, values, linewidth=0.7, label=label, color=color)


def _shade(axes: Axes, history: RunHistory, last: float) -> None:
    ends = [mode[0] for mode in history.modes[1:]] + [last]
    for (since, mode, _), until in zip(history.modes, ends, strict=False):
        if mode in _SHADES:
            axes.axvspan(since, until, color=_SHADES[mode], alpha=0.1, linewidth=0)
        if mode == "fault":
            axes.axvline(since, color="C3", linewidth=1)
