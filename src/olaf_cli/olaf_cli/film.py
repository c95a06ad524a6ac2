"""A show filmed with no nodes, through the code that they run."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from olaf_animation.authoring.director import Director, Show
from olaf_console.shot import WHOLE, Shot
from olaf_console.video import Moment, closed_loop, film, format_of
from olaf_core import rotations
from olaf_core.character import Character
from olaf_sim.puppeteered import Rehearsal
from olaf_voice.sound import RATE

WARM_UP = 1.0  # s, in which he finds his balance before the camera runs


def film_show(
    character: Character, show: Show, path: Path, policies: Path | None = None, shot: Shot = WHOLE
) -> bool:
    """Write a GIF, or an MP4 with its sound. Returns whether he stayed on his feet."""
    format_of(path, show.length, shot)
    rehearsal = Rehearsal(closed_loop(character, policies), [0])
    moments = show_moments(rehearsal, show)
    film(character, moments, path, show.length, show.script.camera, RATE, shot=shot)
    if fell := rehearsal.loop.fell.any():
        print("olaf: the film is written, but he lost his balance in it", file=sys.stderr)
    return not fell


def show_moments(rehearsal: Rehearsal, show: Show) -> Iterator[Moment]:
    """Every tick of the show from its zero on, without end."""
    (performer,), robot = rehearsal.performers, rehearsal.loop.robot
    rehearsal.run(WARM_UP)
    torso = rehearsal.loop.controller.estimate
    heading = float(rotations.heading(torso.rotation[0]))
    director = Director(show, performer, np.array(torso.position[0]), heading)
    zero = rehearsal.time - show.start
    while True:
        now, torso, angles = rehearsal.time - zero, robot.torso(), robot.position
        director.advance(now)
        rehearsal.step()
        if now > -1e-6:
            yield Moment(torso, angles[0], performer.heard, caption=_doing(rehearsal))


def _doing(rehearsal: Rehearsal) -> str:
    (performer,) = rehearsal.performers
    clip = performer.engine.playing
    walking, heard = rehearsal.loop.reference.walking[0], performer.heard.any()
    return ", ".join(filter(None, [clip and clip.name, walking and "walking", heard and "sound"]))
