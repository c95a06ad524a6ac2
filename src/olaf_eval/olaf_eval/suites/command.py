"""`olaf eval`."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, Literal

import rich
import tyro

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_eval.suites import (
    actuator,
    autonomy,
    clips,
    limits,
    marks,
    quiet,
    robustness,
    skating,
    thermal,
    tracking,
)
from olaf_eval.suites.rising import measure_rise
from olaf_eval.suites.show import BARS as SHOW_BARS
from olaf_eval.suites.show import measure_show
from olaf_policy.controllers import DEFAULT, check_law, law_named
from olaf_policy.fitness import objections, print_warnings, warn
from olaf_policy.gaits import choose_gait
from olaf_sim import Simulator
from olaf_sim.gazebo.installation import find_gazebo
from olaf_training.commands import parse_sub_command
from olaf_training.options import CharacterFolder, check_range
from olaf_training.trials.bars import Bar, show
from olaf_training.trials.rising import BARS as RISE_BARS
from olaf_training.trials.tracking import BARS

Suite = tuple[Callable[..., dict[str, Any]], dict[str, Bar]]

_SUITES: dict[str, Suite] = {
    "thermal": (thermal.measure_thermal, thermal.BARS),
    "soak": (thermal.measure_soak, thermal.SOAK_BARS),
    "show": (measure_show, SHOW_BARS),
    "marks": (marks.measure_marks, marks.BARS),
    "rise": (measure_rise, RISE_BARS),
}
_FOR_ANY_LAW = ("tracking", "robustness", "limits", "marks")  # the others are about policies
_FOR_SKATERS = ("skating", "rise")
# These take a length, and their modules have a FULL and a SHORT one.
_SIZED: dict[str, tuple[ModuleType, Suite]] = {
    "robustness": (robustness, (robustness.measure_robustness, robustness.BARS)),
    "autonomy": (autonomy, (autonomy.measure_autonomy, autonomy.BARS)),
    "quiet": (quiet, (quiet.measure_quiet, quiet.BARS)),
    "skating": (skating, (skating.measure_skating, skating.BARS)),
    "limits": (limits, (limits.measure_limits, {})),
}


@dataclass(frozen=True, kw_only=True)
class Evaluate:
    """Measure the policies in simulation. Exits 1 if a figure misses its bar."""

    suite: tyro.conf.Suppress[str]
    json: bool = False
    """Print one JSON object instead of a table."""
    character: CharacterFolder = OLAF
    """The character folder."""
    policies: Annotated[Path | None, tyro.conf.arg(metavar="DIR")] = None
    """A folder with stand.onnx or walk.onnx; by default the character's own."""
    seed: int = 0
    """From 0 to 999999. No seed here gives the draws of any training seed."""
    gait: str | None = None
    """Another of the character's gait files, by name, with the policy that learnt it."""
    controller: str = DEFAULT
    """learned, or for tracking, robustness, limits and marks also dcm, which needs no training."""

    def check(self) -> None:
        check_range("--seed", self.seed, 0, 999_999)
        check_law(self.controller, self.policies)
        if self.controller != DEFAULT and self.suite not in _FOR_ANY_LAW:
            raise OlafError(f"--controller applies only to {', '.join(_FOR_ANY_LAW)}")


@dataclass(frozen=True, kw_only=True)
class Tracking(Evaluate):
    """Measure how well the policies follow commands and take kicks. Exits 1 if a bar is missed."""

    sim: Simulator = "mujoco"
    """The physics engine."""
    length: Literal["short", "full"] | None = None
    """Short is about an eighth. By default full in MuJoCo, and short in Gazebo."""


@dataclass(frozen=True, kw_only=True)
class Clips(Tracking):
    """Measure how well he does whole-body clips. Exits 1 if a bar is missed."""


@dataclass(frozen=True, kw_only=True)
class Sized(Evaluate):
    """Measure the policies in simulation. Exits 1 if a figure misses its bar."""

    length: Literal["short", "full"] = "full"
    """Short takes a quick look, with too few robots to judge a bar by."""


@dataclass(frozen=True, kw_only=True)
class FindLimits(Sized):
    """Find how much delay, slope, load and the like he copes with."""


@dataclass(frozen=True, kw_only=True)
class Skating(Sized):
    """Measure how well he skates, and compare that with walking. Exits 1 if a bar is missed."""

    character: Annotated[Path, tyro.conf.arg(metavar="DIR")] = Path("skater")
    """The folder of a character on skates."""


@dataclass(frozen=True, kw_only=True)
class Autonomy(Sized):
    """Measure how he performs on his own for simulated visitors. Exits 1 if a bar is missed."""

    model: Annotated[Path | None, tyro.conf.arg(metavar="FILE")] = None
    """A model from `olaf autonomy train`; by default the character's, or else the shipped one."""


@dataclass(frozen=True, kw_only=True)
class DrawReport(Evaluate):
    """Draw the paper's figures on a page."""

    out: Annotated[Path, tyro.conf.arg(metavar="FILE")] = Path("report.html")
    """Where the report goes."""


@dataclass(frozen=True, kw_only=True)
class SweepActuator:
    """Sweep a series-elastic actuator, and plot it. Exits 1 if a bar is missed."""

    json: bool = False
    """Print one JSON object instead of a table."""
    character: Annotated[Path | None, tyro.conf.arg(metavar="DIR")] = None
    """The character folder; by default the example elastic biped's actuators are used."""
    actuator: Annotated[str | None, tyro.conf.arg(metavar="NAME")] = None
    """One of its `actuators`; by default the first ball screw, or else the first rotary spring."""
    out: Annotated[Path, tyro.conf.arg(metavar="FILE")] = Path("actuator.png")
    """Where the plot goes."""


def main(argv: list[str]) -> int:
    suites: list[Evaluate] = [Tracking(suite="tracking"), Sized(suite="robustness")]
    suites += (
        Clips(suite="clips"),
        FindLimits(suite="limits"),
        Sized(suite="quiet"),
        Skating(suite="skating"),
        Autonomy(suite="autonomy"),
        *(Evaluate(suite=n) for n in _SUITES),
    )
    defaults = {each.suite: each for each in (*suites, DrawReport(suite="report"))}
    options = parse_sub_command("olaf eval", {**defaults, "actuator": SweepActuator()}, argv)
    if isinstance(options, SweepActuator):
        return _sweep_actuator(options)
    options.check()
    if isinstance(options, Tracking) and options.sim == "gazebo":
        find_gazebo()  # before the slow parts
    character, policies = choose_gait(
        load_character(options.character), options.gait or "", options.policies
    )
    if options.suite not in _FOR_SKATERS:
        character.require_walker(f"olaf eval {options.suite}")
    if trained := law_named(options.controller).trained:
        warn(character, policies)
    else:
        print_warnings(objections(character, {}))
    if isinstance(options, DrawReport):
        from olaf_eval.suites.report import write_report

        write_report(character, policies, options.seed, options.out)
        print(json.dumps({"report": str(options.out)}) if options.json else f"Saved {options.out}")
        return 0
    if isinstance(options, Tracking):
        measure, bars = _tracking(options)
        bars = tracking.bars_for_gait(character, bars)
    elif isinstance(options, Sized):
        module, (measure, bars) = _SIZED[options.suite]
        measure = partial(measure, length=module.FULL if options.length == "full" else module.SHORT)
        if isinstance(options, Autonomy):
            measure = partial(measure, model=options.model)
    else:
        measure, bars = _SUITES[options.suite]
    if options.suite in _FOR_ANY_LAW:
        measure = partial(measure, law=options.controller)
    figures = measure(character, policies, options.seed)
    if isinstance(options, FindLimits) and not options.json:
        rich.print(limits.table_of(figures))
        return 0
    if options.suite == "tracking" and not (trained or options.json):  # these have no bar here
        walking, standing = figures["push_survival"], figures["stand_push_survival"]
        print(f"Kicks survived: {walking:.0%} while walking, and {standing:.0%} while standing")
    if options.suite == "show":  # a character with no face has no figures for one
        bars = {name: bar for name, bar in bars.items() if name in figures}
    return 0 if show(figures, bars, options.json) else 1


def _sweep_actuator(options: SweepActuator) -> int:
    from olaf_eval.suites.actuator_plot import plot_bench

    if options.out.suffix.lower() != ".png" or not options.out.parent.is_dir():
        raise OlafError(f"{options.out}: the plot must be a .png file in a folder that exists")
    character = load_character(options.character) if options.character else None
    bench = actuator.run_bench(*actuator.choose_actuator(character, options.actuator))
    plot_bench(options.out, bench)
    met = show(bench.figures() | {"plot": str(options.out)}, actuator.BARS, options.json)
    if not options.json:
        print(f"Saved {options.out}, of the actuator '{bench.name}'")
    return 0 if met else 1


def _tracking(options: Tracking) -> Suite:
    gazebo = options.sim == "gazebo"
    short = options.length == "short" if options.length else gazebo
    if isinstance(options, Clips):
        counts = clips.SHORT if short else clips.FULL
        return partial(clips.measure_clips, sim=options.sim, length=counts), clips.BARS
    length = tracking.SHORT if short else tracking.FULL
    measure = partial(tracking.measure_tracking, sim=options.sim, length=length)
    at_home = law_named(options.controller).trained and not gazebo
    return measure, BARS if at_home else tracking.UNTRAINED_BARS
