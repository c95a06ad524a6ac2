"""The picture of a sweep, measured against simulated."""

import io
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from olaf_commissioning.identify.sweep import Sweep
from olaf_core import Array
from olaf_core.files import write_atomic

_CLOSE_UP = 1.0  # s


def plot_sweep(path: Path, sweep: Sweep, simulated: Array | None, title: str) -> None:
    """`simulated` has a row for the values before, and one for those that were found."""
    figure = Figure(figsize=(12, 8), layout="constrained")
    panels = figure.subplot_mosaic("ww;ee;sf", height_ratios=(3, 2, 3))
    figure.suptitle(title, fontsize=10, parse_math=False, wrap=True)
    time, measured = sweep.time, np.degrees(sweep.position)
    curves: list[Array] = [] if simulated is None else list(np.degrees(simulated))
    styles = (("simulated before", "C0"), ("simulated after", "C3"))
    turn = time[sweep.target[: len(time) // 8 + 1].argmax()]
    bends = np.convolve(np.abs(np.diff(sweep.position, 2)), np.ones(len(time) // 16 + 1), "same")
    shake = time[1 + bends.argmax()]
    for key, name, middle in (("w", "", None), ("s", "A turn", turn), ("f", "The shake", shake)):
        rows = slice(None) if middle is None else np.abs(time - middle) < _CLOSE_UP / 2
        axes = panels[key]
        axes.plot(time[rows], np.degrees(sweep.target[rows]), "k:", linewidth=0.8, label="target")
        axes.plot(time[rows], measured[rows], color="0.65", linewidth=3, label="measured")
        for curve, (label, colour) in zip(curves, styles, strict=False):
            axes.plot(time[rows], curve[rows], colour, linewidth=0.9, label=label)
        axes.set(title=name, xlabel="seconds", ylabel="angle, °")
        axes.margins(x=0)
    panels["w"].legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, frameon=False)
    errors = panels["e"]
    errors.sharex(panels["w"])
    for curve, (label, colour) in zip(curves, styles, strict=False):
        rms = np.sqrt(np.mean(np.square(curve - measured)))
        errors.plot(time, curve - measured, colour, linewidth=0.8, label=f"{label}: {rms:.2f}° RMS")
    if simulated is None:
        errors.plot(time, np.degrees(sweep.target) - measured, "k", linewidth=0.8, label="target")
    errors.axhline(0, color="0.65", linewidth=0.8)
    errors.set_ylabel("less measured, °")
    errors.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    image = io.BytesIO()
    figure.savefig(image, format="png")
    write_atomic(path, image.getvalue())
