"""`olaf bench bus`."""

import json
import os
import sys
from collections import Counter
from dataclasses import dataclass
from statistics import median
from typing import Any

from olaf_core.errors import OlafError
from olaf_eval.bench.dynamixel_cpu import measure_cpu
from olaf_eval.bench.reactions import WATCH, measure_reactions
from olaf_eval.bench.unitree_rate import measure_rates

MAX_SECONDS, MAX_TRIALS = 600, 100


@dataclass(frozen=True)
class Options:
    """Measure the drivers against emulated motors in another process. It opens no real port."""

    seconds: float = 5.0
    """How long to measure each rate and the CPU time."""
    trials: int = 5
    """How often to cause each fault; 0 leaves the faults out."""
    json: bool = False
    """Print one JSON object."""


def run(options: Options) -> int:
    if not 0.1 <= options.seconds <= MAX_SECONDS:
        raise OlafError(f"seconds must be from 0.1 to {MAX_SECONDS}, found {options.seconds:g}")
    if not 0 <= options.trials <= MAX_TRIALS:
        raise OlafError(f"trials must be from 0 to {MAX_TRIALS}, found {options.trials}")
    figures = _measure(options)
    print(json.dumps(figures) if options.json else describe(figures))
    return 0


def _measure(options: Options) -> dict[str, Any]:
    load = os.getloadavg()[0]
    failures: list[str] = []
    print("measuring one Unitree bus, and then two", file=sys.stderr)
    (alone,), pair = (measure_rates(count, options.seconds, failures) for count in (1, 2))
    print("measuring the CPU time of a Dynamixel cycle", file=sys.stderr)
    ours, theirs = measure_cpu(options.seconds, failures)
    reactions = {}
    if options.trials:
        print("causing faults", file=sys.stderr)
        reactions = measure_reactions(options.trials, failures)
    return {
        "unitree_hz": round(alone.hz, 1),
        "unitree_lost_replies": alone.lost_replies,
        "unitree_cpu_us": round(alone.cpu_us),
        "unitree_two_buses_hz": [round(rate.hz, 1) for rate in pair],
        "dynamixel_cpu_ratio": round(ours / theirs, 3),
        "dynamixel_cpu_us": round(ours),
        "dynamixel_sdk_cpu_us": round(theirs),
        "reaction_ms": {name: summary(times) for name, times in reactions.items()},
        "retries": len(failures),
        "retry_causes": dict(Counter(failures)),
        "cores": len(os.sched_getaffinity(0)),
        "load_before": round(load, 2),
    }


def summary(times: list[float | None]) -> dict[str, float | None]:
    """One trial that ends without damping leaves the fault with no figures."""
    known = [time for time in times if time is not None]
    if len(known) < len(times):
        return {"median": None, "worst": None}
    return {"median": round(median(known), 1), "worst": round(max(known), 1)}


def describe(figures: dict[str, Any]) -> str:
    """The figures as a table for people."""
    lines = [
        "Six GO motors     {unitree_hz:.0f} Hz; {unitree_cpu_us} µs of CPU a cycle; "
        "{unitree_lost_replies} replies lost",
        "Two such buses    {unitree_two_buses_hz[0]:.0f} and {unitree_two_buses_hz[1]:.0f} Hz",
        "Ten Dynamixels    {dynamixel_cpu_us} µs of CPU a cycle, {dynamixel_cpu_ratio:.2f} of "
        "dynamixel-sdk's {dynamixel_sdk_cpu_us} µs",
        "Computer          {cores} cores, with a load of {load_before} before the run",
        "Retries           {retries}",
    ]
    lines = [line.format(**figures) for line in lines]
    lines += [f"{count:>17} × {cause}" for cause, count in figures["retry_causes"].items()]
    if figures["reaction_ms"]:
        lines += ["", f"{'Until all six motors damp':28}Median     Worst"]
    for name, times in figures["reaction_ms"].items():
        never = f"NOT DAMPED within {WATCH:g} s"
        cells = never if times["worst"] is None else "{median:6.1f}{worst:10.1f} ms".format(**times)
        lines.append(f"{name.replace('_', ' '):28}{cells}")
    return "\n".join(lines)
