"""`olaf eval limits`: how bad each of several things may get before he falls."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from rich.table import Table

from olaf_core import Array
from olaf_core.character import Character
from olaf_eval.suites.jobs import run_jobs
from olaf_policy.controllers import DEFAULT, policies_under
from olaf_policy.reference import Motions
from olaf_sim.variation import training_variation
from olaf_training.trials import mishaps
from olaf_training.trials.trial import Series

ENOUGH = 0.95  # share of the robots that must come through
FULL, SHORT = 60, 8  # robots at each size; 60 are Olaf's 15 joints, twice in each direction


def delayed(series: Series, count: int, milliseconds: float) -> Array:
    """The bus delays every target by exactly this, in place of the drawn 0 to 10 ms."""
    delay = (milliseconds / 1000,) * 2
    variation = replace(training_variation(series.motions.character), target_delay=delay)
    return mishaps.walk_and_stop(mishaps.start(replace(series, variation=variation), count)).up


def with_friction(series: Series, count: int, friction: float) -> Array:
    return mishaps.walk_and_stop(mishaps.start(series, count, friction=friction)).up


def zero_off(series: Series, count: int, degrees: float) -> Array:
    """One body joint's encoder is off, the next joint for each robot, and either way in turn."""
    trial, robots = mishaps.start(series, count), np.arange(count)
    turns, joints = np.divmod(robots, len(trial.character.body))
    offset = trial.robot.actuators.offset.copy()
    offset[robots, joints] = np.radians(degrees) * (-1) ** turns
    trial.robot.actuators.offset = offset
    return mishaps.walk_and_stop(trial).up


def weakened(series: Series, count: int, percent: float) -> Array:
    """Every motor gives this much of the torque that it would have given."""
    trial = mishaps.start(series, count)
    trial.robot.actuators.gain *= percent / 100
    return mishaps.walk_and_stop(trial).up


def _slope(series: Series, count: int, degrees: float) -> Array:
    return mishaps.on_slope(series, count, degrees).up


def _load(series: Series, count: int, mass: float) -> Array:
    return mishaps.loaded(series, count, mass).up


def _sill(series: Series, count: int, millimetres: float) -> Array:
    return mishaps.over_sill(series, count, millimetres / 1000)


@dataclass(frozen=True)
class Ladder:
    title: str
    trial: Callable[[Series, int, float], Array]
    sizes: tuple[float, ...]  # from mild to bad


LADDERS = {
    "delay_ms": Ladder("Motor delay, ms", delayed, (10, 20, 30, 40, 50, 60, 80)),
    "least_friction": Ladder("Least friction", with_friction, (0.5, 0.3, 0.25, 0.2, 0.15, 0.1)),
    "most_friction": Ladder("Most friction", with_friction, (1.1, 1.5, 2)),
    "slope_deg": Ladder("Slope, degrees", _slope, (3, 5, 7, 10, 12, 15, 18)),
    "sill_mm": Ladder("Sill, mm", _sill, (5, 10, 15, 20, 25, 30, 40)),
    "joint_zero_deg": Ladder("One joint's zero, degrees", zero_off, (2, 5, 7, 10, 15, 20)),
    "gain_percent": Ladder("Motor gain, %", weakened, (90, 80, 70, 60, 50, 40)),
    "load_kg": Ladder("Load 15 cm out, kg", _load, (0.5, 1, 2, 3, 4, 5)),
}


def climb(series: Series, ladder: Ladder, count: int) -> dict[str, Any]:
    """Go up to the first size that is too much. A limit that was not found is None."""
    found: dict[str, Any] = {"copes": None, "fails": None, "shares": {}}
    for size in ladder.sizes:
        share = found["shares"][f"{size:g}"] = float(ladder.trial(series, count, size).mean())
        if share < ENOUGH:
            return found | {"fails": size}
        found["copes"] = size
    return found


def measure_limits(
    character: Character,
    policies: Path | None,
    seed: int,
    length: int = FULL,
    law: str = DEFAULT,
) -> dict[str, Any]:
    policies_under(law, character, policies)  # before the slow parts
    jobs = {key: partial(climb, ladder=ladder, count=length) for key, ladder in LADDERS.items()}
    return run_jobs(Series(Motions(character), policies, seed, law=law), jobs) | {"robots": length}


def table_of(limits: dict[str, Any]) -> Table:
    table = Table("", f"{ENOUGH:.0%} come through", "Fewer do", "Their share")
    for key, ladder in LADDERS.items():
        copes, fails, shares = (limits[key][name] for name in ("copes", "fails", "shares"))
        sizes = ("none tried" if size is None else f"{size:g}" for size in (copes, fails))
        table.add_row(ladder.title, *sizes, "" if fails is None else f"{shares[f'{fails:g}']:.2f}")
    return table
