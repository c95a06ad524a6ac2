"""`olaf bench loop`."""

import json
import os
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from olaf_bringup.options import SimOptions
from olaf_core import TICK
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_eval.bench import relay
from olaf_eval.bench.session import Session, simulation
from olaf_eval.bench.timings import TARGETS
from olaf_ros.stamps import SECOND

MAX_SECONDS, MAX_SOAK = 3600, 86_400
SETTLE = 1.0  # s before anything is timed, in which every listener is discovered
WARM_UP = 60.0  # simulated s before memory is first read; the flight recorder fills in 30
READINGS = 12  # of memory in a soak, which tell a leak from a heap that settles
DRIVERS = ("simulator",)  # left out of the robot's own CPU

Figures = dict[str, Any]


@dataclass(frozen=True)
class Options:
    """Time the whole graph on a simulated robot of its own, in real time."""

    seconds: float = 60.0
    """How long to measure latency and CPU, while he walks and stands."""
    flood: float = 10.0
    """Seconds of 1 kHz on joy and cmd_vel; 0 leaves them out."""
    soak: float = 0.0
    """Simulated seconds of a second run, in lockstep, that watches memory; 3600 is an hour."""
    character: Path = OLAF
    """The character's folder."""
    controller: str = ""
    """What balances him, as for `olaf sim`; by default his policies."""
    autonomous: str = ""
    """Let him perform on his own in this mood, in place of the benchmark's walk."""
    visitors: int | None = None
    """How many simulated people move about him; by default one when autonomous."""
    json: bool = False
    """Print one JSON object."""


def run(options: Options) -> int:
    limits = {"seconds": (1, MAX_SECONDS), "flood": (0, MAX_SECONDS), "soak": (0, MAX_SOAK)}
    for name, (least, most) in limits.items():
        if not least <= (value := getattr(options, name)) <= most:
            raise OlafError(f"{name} must be from {least} to {most}, found {value:g}")
    load_character(options.character)
    more = _sim_options(options)
    figures: Figures = {
        "cores": len(os.sched_getaffinity(0)),
        "load_before": round(os.getloadavg()[0], 2),
    }
    with simulation(options.character, timed=True, more=more) as (session, startup):
        figures["startup_s"] = round(startup, 2)
        figures["startup_cpu_s"] = round(sum(each.cpu for each in session.usage().values()), 2)
        figures |= _pace(session, options.seconds)
        figures["flood"] = _flood(session, options.flood) if options.flood else None
    figures["soak"] = _soak(options.character, options.soak, more) if options.soak else None
    print(json.dumps(figures) if options.json else describe(figures))
    return 0


def _sim_options(options: Options) -> list[str]:
    """Those for `olaf sim`, checked before anything starts."""
    values = {name: getattr(options, name) for name in ("controller", "autonomous", "visitors")}
    given = {name: value for name, value in values.items() if value not in ("", None)}
    if given:
        SimOptions(character=options.character, **given).check()
    return [f"--{name}={value}" for name, value in given.items()]


def _pace(session: Session, seconds: float) -> Figures:
    print(f"timing {seconds:g} s of ticks", file=sys.stderr)
    session.walk_about(SETTLE)
    before, first, started = session.usage(), session.stamp, time.monotonic()
    known = len(session.autonomy)
    session.walk_about(seconds)
    autonomy = session.autonomy[max(known - 1, 0) :]
    last, elapsed, after = session.stamp, time.monotonic() - started, session.usage()
    session.walk_about(10 * TICK)  # for the last answers
    timings, probes = session.timings, session.probes
    ticks = timings.ticks(first, last)
    ours, bare = (timings.percentile(topic, ticks, 50) for topic in (TARGETS, relay.TOPIC))
    alone = probes.percentile(relay.ALONE_OUT, probes.ticks(first, last), 50)
    # By simulated time, so that a computer which falls behind does not seem to need less.
    cores = {name: (after[name].cpu - before[name].cpu) / (len(ticks) * TICK) for name in after}
    return {
        "latency_ratio": round(ours / alone, 3) if ours and alone else None,
        "latency_ms": ours,
        "latency_p99_ms": timings.percentile(TARGETS, ticks, 99),
        "relay_ms": bare,
        "relay_p99_ms": timings.percentile(relay.TOPIC, ticks, 99),
        "relay_alone_ms": alone,
        "ticks": len(ticks),
        "missed_ticks": round(timings.missed(ticks) / len(ticks), 6),
        "real_time_factor": round(len(ticks) * TICK / elapsed, 3),
        # Each state that he was in: the mood alone, if he performed throughout.
        "autonomy": sorted({f"{s.mood or 'off'}: {s.remark}".strip(": ") for s in autonomy}),
        "robot_cores": round(sum(cores[name] for name in cores if name not in DRIVERS), 3),
        "processes": {
            name: {
                "cores": round(cores[name], 3),
                "rss_mb": round(each.resident, 1),
                "pss_mb": round(each.proportional, 1),
            }
            for name, each in after.items()
        },
        **_outcome(session, 0),
    }


def _flood(session: Session, seconds: float) -> Figures:
    print(f"flooding joy and cmd_vel for {seconds:g} s", file=sys.stderr)
    first, known = session.stamp, len(session.statuses)
    rate, last = session.flood(seconds), session.stamp
    session.walk_about(SETTLE)  # a fall that has begun takes a moment
    ticks = session.timings.ticks(first, last)
    return {
        "rate_hz": round(rate),
        "latency_ms": session.timings.percentile(TARGETS, ticks, 50),
        "missed_ticks": round(session.timings.missed(ticks) / len(ticks), 6),
        **_outcome(session, known - 1),
    }


def _soak(character: Path, seconds: float, more: Sequence[str] = ()) -> Figures:
    print(f"watching memory for {WARM_UP:g} + {seconds:g} simulated seconds", file=sys.stderr)
    with simulation(character, timed=False, more=more) as (session, _):
        session.walk_about(WARM_UP)
        before, start, totals = session.usage(), session.stamp, []
        for part in range(1, READINGS + 1):
            session.walk_about(seconds * part / READINGS - (session.stamp - start) / SECOND)
            growth = {
                name: round(each.anonymous - before[name].anonymous, 2)
                for name, each in session.usage().items()
            }
            totals.append(round(sum(growth.values()), 2))
            most = max(growth, key=growth.__getitem__)
            print(
                f"{(session.stamp - start) / SECOND:.0f} s: {totals[-1]:+.2f} MB in all, "
                f"{growth[most]:+.2f} MB in {most}",
                file=sys.stderr,
            )
        return {
            "simulated_s": seconds,
            "memory_growth_mb": growth,
            "total_growth_mb": totals,
            **_outcome(session, 0),
        }


def _outcome(session: Session, since: int) -> Figures:
    statuses = session.statuses[since:]
    fault = next((status.reason for status in statuses if status.mode == "fault"), "")
    modes = sorted({status.mode for status in statuses})
    return {"fell": bool(fault), "fault": fault, "modes": modes}  # any fault leaves him limp


def describe(figures: Figures) -> str:
    lines = [
        "State to targets  median {latency_ms} ms, 99th percentile {latency_p99_ms} ms",
        "Bare relay        median {relay_ms} ms, 99th percentile {relay_p99_ms} ms",
        "The relay alone   median {relay_alone_ms} ms, on a copy that wakes no other node",
        "Ratio of medians  {latency_ratio}, to the relay alone",
        "Missed ticks      {missed_ticks:.2%} of {ticks}, at {real_time_factor:.2f} of real time",
        "Start-up          {startup_s} s, and {startup_cpu_s} s of CPU",
        "The robot's CPU   {robot_cores} cores, without the simulator",
        "Computer          {cores} cores, with a load of {load_before} before the run",
    ]
    lines = [line.format(**figures) for line in lines]
    if figures["autonomy"]:
        lines.append(f"{'Autonomy':18}{'; '.join(figures['autonomy'])}")
    if flood := figures["flood"]:
        lines.append("Flood             {rate_hz} Hz, {missed_ticks:.2%} missed".format(**flood))
    runs = {"Walking": figures, "In the flood": flood, "In the soak": figures["soak"]}
    for name, run in runs.items():
        if run:
            lines.append(f"{name:18}" + (f"FAULT: {run['fault']}" if run["fell"] else "no fall"))
    growth = figures["soak"]["memory_growth_mb"] if figures["soak"] else {}
    lines += ["", f"{'Process':18}Cores  RSS, MB  PSS, MB" + ("  Growth, MB" if growth else "")]
    for name, each in figures["processes"].items():
        cells = "{cores:5.3f}{rss_mb:9.1f}{pss_mb:9.1f}".format(**each)
        lines.append(f"{name:18}{cells}" + (f"{growth[name]:12.2f}" if growth else ""))
    return "\n".join(lines)
