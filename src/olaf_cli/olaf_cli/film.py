"""A show filmed with no nodes, through the code that they run."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path

import numpy as np

from olaf_console.shot import WHOLE, Shot
from olaf_console.video import Moment, closed_loop, film, format_of
from olaf_core import TICK, rotations
from olaf_core.character import Character
from olaf_sim.puppeteered import Rehearsal
from olaf_stage.director import Director, Show
from olaf_stage.rehearsed import RehearsedOutputs
from olaf_voice.sound import RATE

WARM_UP = 1.0  # s, in which he finds his balance before the camera runs
OVERRUN = 10  # times its expected length, after which a show is taken to be stuck


@dataclass(frozen=True)
class ShowTake:
    """A show as it came out in a rehearsal."""

    moments: Iterable[Moment]  # every tick from its zero on; the last repeats without end
    length: float  # s
    problems: list[str]


def film_show(
    character: Character, show: Show, path: Path, policies: Path | None = None, shot: Shot = WHOLE
) -> bool:
    """Write a GIF, or an MP4 with its sound. Returns whether he played all of it, on his feet."""
    format_of(path, show.length, shot)
    rehearsal = Rehearsal(closed_loop(character, policies), [0])
    take = rehearse_show(rehearsal, show, shot.end)
    film(character, take.moments, path, take.length, show.script.camera, RATE, shot=shot)
    problems = take.problems + ["he lost his balance in it"] * bool(rehearsal.loop.fell.any())
    for problem in problems:
        print(f"olaf: the film is written, but {problem}", file=sys.stderr)
    return not problems


def rehearse_show(rehearsal: Rehearsal, show: Show, end: float | None = None) -> ShowTake:
    """Run it to its end, which only running it can tell, or as far as `end` s."""
    (performer,), robot = rehearsal.performers, rehearsal.loop.robot
    rehearsal.run(WARM_UP)
    torso = rehearsal.loop.controller.estimate
    heading = float(rotations.heading(torso.rotation[0]))
    cast = RehearsedOutputs(performer.engine, performer.voice, performer.teleop)
    director = Director(show, cast, np.array(torso.position[0]), heading)
    zero, last = rehearsal.time - show.start, OVERRUN * show.length if end is None else end
    moments: list[Moment] = []
    while not moments or not (director.finished or len(moments) * TICK > last + TICK):
        now, torso, angles = rehearsal.time - zero, robot.torso(), robot.position
        director.advance(now)
        rehearsal.step()
        if now > -TICK / 2:
            moments.append(Moment(torso, angles[0], performer.heard, caption=_doing(rehearsal)))
    problems = director.take_failures()
    if director.abandoned or not (director.finished or end):
        problems.append(
            f"the show stopped at {now:.1f} s: {director.abandoned or 'it took too long'}"
        )
    return ShowTake(chain(moments, repeat(moments[-1])), max(now, TICK), problems)


def _doing(rehearsal: Rehearsal) -> str:
    (performer,) = rehearsal.performers
    clip = performer.engine.playing
    walking, heard = rehearsal.loop.reference.walking[0], performer.heard.any()
    words = [clip.name if clip else "", "walking" if walking else "", "sound" if heard else ""]
    return ", ".join(filter(None, words))
