"""The picture of `olaf eval actuator`."""

import io
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from olaf_core.files import write_atomic
from olaf_eval.suites.actuator import SWING, Bench, decibels


def plot_bench(path: Path, bench: Bench) -> None:
    figure = Figure(figsize=(12, 7), layout="constrained")
    panels = figure.subplot_mosaic("gc;po")
    figure.suptitle(f"Series-elastic actuator '{bench.name}'", parse_math=False)
    dots = {"linestyle": "", "marker": ".", "markersize": 5, "markevery": 3}
    curves = (
        (bench.lumped_output, "output of the lumped model", {"color": "k", "linestyle": ":"}),
        (bench.analytic_spring, "spring, analytic", {"color": "0.7"}),
        (bench.analytic_output, "output, analytic", {"color": "k", "linewidth": 1}),
        (bench.spring, "spring, simulated", dots | {"color": "C0"}),
        (bench.output, "output, simulated", dots | {"color": "C3"}),
    )
    for response, label, style in curves:
        panels["g"].semilogx(bench.hertz, decibels(response), label=label, **style)
        panels["p"].semilogx(bench.hertz, np.degrees(np.unwrap(np.angle(response))), **style)
    panels["g"].set(title="Force over the motor's, with the joint locked", ylabel="dB", xlabel="Hz")
    panels["g"].legend(loc="lower left")
    panels["p"].set(title="Its phase", ylabel="°", xlabel="Hz")

    closed = panels["c"]
    closed.semilogx(bench.hertz, decibels(bench.output), "0.7", label="feed-forward alone")
    closed.semilogx(bench.hertz, decibels(bench.closed_loop), "C2", label="with the force loop")
    closed.set(title="Output over the demand, with the joint locked", ylabel="dB", xlabel="Hz")
    closed.legend(loc="lower left")

    errors = panels["o"]
    for column, label, colour in ((1, "without the observer", "0.6"), (0, "with it", "C2")):
        errors.plot(bench.time, bench.swung[:, column], colour, label=label)
    title = f"Force error under friction, as the joint is swung at {SWING:g} Hz"
    errors.set(title=title, ylabel="N·m", xlabel="s")
    errors.margins(y=0.2)
    errors.legend(loc="upper center", ncols=2)
    for axes in panels.values():
        axes.grid(alpha=0.3, which="both")
    image = io.BytesIO()
    figure.savefig(image, format="png")
    write_atomic(path, image.getvalue())
