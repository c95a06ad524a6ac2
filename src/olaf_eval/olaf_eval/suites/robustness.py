"""`olaf eval robustness`: whether he stays up when kicked, on bad floors and under a load."""

from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from olaf_animation.library import Library
from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_eval.suites.jobs import Job, run_jobs
from olaf_eval.suites.puppeteering import RandomHands
from olaf_policy.controllers import DEFAULT, policies_under
from olaf_policy.reference import Motions
from olaf_sim.closed_loop import ticks
from olaf_sim.puppeteered import Rehearsal
from olaf_teleop.gamepad_map import load_gamepad_map
from olaf_training.trials import mishaps
from olaf_training.trials.bars import Bar
from olaf_training.trials.following import RandomCommands
from olaf_training.trials.trial import Series, TrialRun

BARS = {
    "kick_100": Bar("≥", 0.97),
    "kick_125": Bar("≥", 0.9),
    "kick_150": Bar("≥", 0.7),
    "false_recoveries": Bar("≤", 0),
    "calm_falls": Bar("≤", 0),
    "slope": Bar("≥", 0.95),
    "sill": Bar("≥", 0.95),
    "wall": Bar("≥", 0.95),
    "load": Bar("≥", 0.95),
}
KICKS = {"kick_100": 1.0, "kick_125": 1.25, "kick_150": 1.5}  # m/s
PACES = {"standing": 0.0, "0.1 m/s": 0.1, "0.4 m/s": 0.4}
SLOPE = 10.0  # degrees
SILL = 0.02  # m
LOAD = 2.0  # kg

_CALM_TIME = 60.0  # s, for each robot that is left alone
_CLIP_PAUSE = 3.0  # s, the mean time from the end of a clip to the next
_SWITCH_TIME = 10.0  # s, of standing or of walking


@dataclass(frozen=True)
class RobotCounts:
    """Numbers of robots. All but `calm` are multiples of 4, which share out among the sides."""

    gentlest_kick: int  # at each pace; its bar is the nearest to 1
    other_kicks: int  # at each pace
    floors: int  # for each of slope, sill, wall and load
    calm: int  # for a minute each, at random commands and again with a gamepad and clips


FULL = RobotCounts(gentlest_kick=256, other_kicks=128, floors=128, calm=15)
SHORT = RobotCounts(gentlest_kick=16, other_kicks=16, floors=16, calm=2)


def measure_robustness(
    character: Character,
    policies: Path | None,
    seed: int,
    length: RobotCounts = FULL,
    law: str = DEFAULT,
) -> dict[str, Any]:
    loaded = policies_under(law, character, policies)
    jobs: dict[Any, Job] = {
        "gamepad and clips": partial(puppeteered, count=length.calm),
        "random commands": partial(commanded, count=length.calm),
        "load": partial(mishaps.loaded, count=length.floors, mass=LOAD),
        "slope": partial(mishaps.on_slope, count=length.floors, degrees=SLOPE),
        "sill": partial(mishaps.over_sill, count=length.floors, height=SILL),
        "wall": partial(mishaps.into_wall, count=length.floors),
    }
    for key, kick in KICKS.items():
        count = length.gentlest_kick if kick == min(KICKS.values()) else length.other_kicks
        for name, pace in PACES.items():
            jobs[key, name] = partial(mishaps.kicked, count=count, kick=kick, pace=pace)
    up = run_jobs(Series(Motions(character), policies, seed, law=law), jobs)
    calm = {name: up[name] for name in ("random commands", "gamepad and clips")}
    outings = {name: up[name] for name in ("slope", "load")}
    up |= {name: outing.up for name, outing in outings.items()}
    quarters = np.linspace(*mishaps.SILL_SPEEDS, 5)
    return {
        **{key: min(float(up[key, name].mean()) for name in PACES) for key in KICKS},
        "false_recoveries": sum(counts["recoveries"] for counts in calm.values()),
        "calm_falls": sum(counts["falls"] for counts in calm.values()),
        **{key: float(up[key].mean()) for key in ("slope", "sill", "wall", "load")},
        "details": {
            **{key: {name: by_side(up[key, name], "towards") for name in PACES} for key in KICKS},
            "false_recoveries": calm,
            "slope": by_side(up["slope"], "rising to") | _manner(outings["slope"]),
            "sill": {
                f"{quarters[i]:g} to {quarters[i + 1]:g} m/s": float(share.mean())
                for i, share in enumerate(np.split(up["sill"], 4))
            },
            "load": by_side(up["load"], "at") | _manner(outings["load"]),
        },
        "length": asdict(length),
        "policies": {
            kind: policy.metadata.provenance.model_dump() for kind, policy in loaded.items()
        },
    }


def by_side(up: Array, word: str) -> dict[str, float]:
    """The share of all robots, and of those whose direction is nearest to each of four sides."""
    nearest = np.floor(mishaps.all_round(len(up)) / (np.pi / 2) + 0.5 + 1e-9) % 4
    sides = enumerate(("front", "left", "back", "right"))
    shares = {f"{word} the {side}": float(up[nearest == i].mean()) for i, side in sides}
    return {"all": float(up.mean())} | shares


def _manner(outing: mishaps.Outing) -> dict[str, float]:
    """Shares of the robots that did more than stay up."""
    return {
        "made half the distance": float(np.mean(outing.up & (outing.progress >= 0.5))),
        "ended standing": float(outing.standing.mean()),
    }


def commanded(series: Series, count: int, seconds: float = _CALM_TIME) -> dict[str, float]:
    """Commands that jump about their whole ranges, standing a third of the time."""
    trial = mishaps.start(series, count)
    commands = RandomCommands(trial)
    for tick in ticks(seconds):
        commands.tick(walk=tick * TICK // _SWITCH_TIME % 3 != 1)
        trial.step()
    return _counts(trial)


def puppeteered(series: Series, count: int, seconds: float = _CALM_TIME) -> dict[str, float]:
    """A gamepad in careless hands, and clips from the whole library on top."""
    trial = mishaps.start(series, count)
    character, random = trial.character, trial.random
    library, layout = Library(character), load_gamepad_map(character.folder)
    rehearsal = Rehearsal(trial, random.integers(2**31, size=count).tolist(), library)
    hands, clips = [RandomHands(layout, own) for own in random.spawn(count)], 0
    for _ in ticks(seconds):
        for performer, hand in zip(rehearsal.performers, hands, strict=True):
            performer.teleop.hear_joy(*hand.at(rehearsal.time))
            due = random.random() < TICK / _CLIP_PAUSE
            if due and library.names and not performer.engine.playing:
                performer.play(str(random.choice(library.names)))
                clips += 1
        rehearsal.step()
    return _counts(trial) | {"clips": clips}


def _counts(trial: TrialRun) -> dict[str, float]:
    return {
        "recoveries": int(trial.recoveries.sum()),
        "falls": int(trial.fell.sum()),
        "minutes": trial.robot.count * trial.time / 60,
    }
