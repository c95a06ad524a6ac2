"""The picture of a fit."""

import io
import math
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from olaf_core import Array
from olaf_core.files import write_atomic
from olaf_thermal.fitting.fit import ThermalFit
from olaf_thermal.fitting.trace import Trace

_POINTS = 4000  # more than a page has pixels across
_GAPS = 50  # more marks than this would hide the curves


def plot_fit(path: Path, trace: Trace, fit: ThermalFit, title: str, load_name: str) -> None:
    shown = slice(None, None, math.ceil(len(trace.time) / _POINTS))
    minutes = trace.time / 60
    figure = Figure(figsize=(9, 6), layout="constrained")
    top, middle, bottom = figure.subplots(3, sharex=True, height_ratios=(3, 1, 1))
    top.set_title(title, parse_math=False)
    top.plot(minutes[shown], trace.temperature[shown], color="0.6", label="readings")
    top.plot(minutes[shown], fit.simulated[shown], color="C3", linewidth=1, label="model")
    top.set_ylabel("temperature, °C")
    middle.plot(minutes[shown], (fit.simulated - trace.temperature)[shown], "C3", linewidth=0.6)
    middle.axhline(0, color="0.6", linewidth=0.6)
    middle.set_ylabel("error, °C")
    bottom.plot(*_rms(trace), linewidth=0.8)
    bottom.set_ylabel(f"RMS {load_name}", parse_math=False)
    bottom.set(xlabel="minutes of log", xlim=(0, minutes[-1]), ylim=(0, None))
    for axes in (top, middle, bottom):
        label = f"held out: mean error {fit.mae:.2f} °C"
        axes.axvspan(minutes[fit.held_out], minutes[-1], color="C0", alpha=0.1, label=label)
        for index, start in enumerate(trace.start_time[1:][:_GAPS]):
            axes.axvline(start / 60, color="k", linestyle=":", label=None if index else "gap")
    top.legend(loc="best")
    image = io.BytesIO()
    figure.savefig(image, format=path.suffix[1:].lower())
    write_atomic(path, image.getvalue())


def _rms(trace: Trace) -> tuple[Array, Array]:
    size = math.ceil(4 * len(trace.load) / _POINTS)
    blocks = trace.load[: len(trace.load) // size * size].reshape(-1, size)
    minutes = (np.arange(len(blocks)) + 0.5) * size * trace.step / 60
    return minutes, np.sqrt(np.maximum(blocks.mean(axis=1), 0))
