"""Films a simulated robot, with no ROS and no display."""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import track

from olaf_animation.engine import Engine
from olaf_animation.inputs import Stride
from olaf_console.camera import BEARING, Camera
from olaf_console.encoding import Format, Soundtrack, encode, format_for
from olaf_console.offscreen import gl_context
from olaf_console.performance import LENGTH, FilmScript
from olaf_console.shot import WHOLE, Shot
from olaf_core import TICK, Array, rotations
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_core.signals import TorsoState
from olaf_policy.controller import Controller
from olaf_policy.controllers import DEFAULT
from olaf_sim.closed_loop import ClosedLoop
from olaf_sim.robot import SimulatedRobot
from olaf_sim.scenes import BARE
from olaf_sim.scenes.schema import DrawnBox, Scene

FALLEN = 0.5  # the height of the torso's unit z axis, here a tilt of 60°


@dataclass(frozen=True)
class Moment:
    """One tick of one robot."""

    torso: TorsoState
    angles: Array  # rad, of every joint
    sound: Array | None = None  # 16-bit samples, until the next tick
    cut: bool = False  # the camera takes up its position afresh, as it does at the start
    caption: str = ""  # what he is doing, for a contact sheet


def record(
    character: Character,
    path: Path,
    duration_s: float | None = None,
    policies: Path | None = None,
    scene: Scene = BARE,
    shot: Shot = WHOLE,
    law: str = DEFAULT,
) -> None:
    """Film the scripted walk. A duration cuts it short, or repeats it."""
    path, duration = Path(path), LENGTH if duration_s is None else duration_s
    format_of(path, duration, shot)
    walk = _walk(closed_loop(character, policies, scene, law))
    film(character, walk, path, duration, shapes=scene.shapes(), shot=shot)


def format_of(path: Path, duration: float, shot: Shot = WHOLE) -> Format:
    """Refuses a film that could not be written, before any work is done."""
    kind = format_for(path)
    if duration > 0:
        start, end = shot.span(duration)
        duration = end - start
    if not 0 < duration <= kind.longest:
        limit = f"above 0 and at most {kind.longest:g} s for {path.suffix}"
        raise OlafError(f"duration {duration:g}: must be {limit}")
    return kind.draft() if shot.draft else kind


def floor_points(moments: Iterable[Moment]) -> Array:
    """The point on the floor under his torso, in m, with a row for each moment."""
    return np.array([moment.torso.position[0] * (1, 1, 0) for moment in moments])


def film(
    character: Character,
    moments: Iterable[Moment],
    path: Path,
    duration: float,
    bearing: float = math.radians(BEARING),
    rate: int = 0,
    shapes: Sequence[DrawnBox] = (),
    shot: Shot = WHOLE,
) -> None:
    """Write a GIF or MP4, seen from `bearing` rad to his left. `rate` is the sound's, in Hz."""
    kind, sound = format_of(path, duration, shot), Soundtrack(rate)
    start, end = shot.span(duration)
    frames, ticks = max(1, round((end - start) / kind.period)), round(kind.period / TICK)
    first, stage = round(start / TICK), None
    moments = islice(moments, first + frames * ticks)
    if shot.stage:  # the camera can be placed only once it is known where he goes
        moments = list(moments)
        stage = floor_points(moments[first:])

    def pictures(camera: Camera) -> Iterator[Array]:
        upright = True
        for tick, moment in enumerate(moments):
            position, rotation = moment.torso.position[0], moment.torso.rotation[0]
            if upright and rotation[2, 2] < FALLEN:
                upright = False
                log = logging.getLogger(__name__)
                log.warning("%s fell at %.1f s", character.name, tick * TICK)
            if not tick or (moment.cut and not shot.stage):
                camera.cut(float(rotations.heading(rotation)), math.degrees(bearing))
            if tick < first:
                continue
            if moment.sound is not None:
                sound.add(moment.sound)
            if (tick - first) % ticks == 0:
                elapsed = math.inf if tick == first else kind.period
                yield camera.shoot(position, rotation, moment.angles, elapsed)

    with (
        gl_context(kind.width, kind.height),
        closing(Camera(character, kind.width, kind.height, shapes, shot.draft, stage)) as camera,
    ):
        shown = track(pictures(camera), "Filming", total=frames, console=Console(stderr=True))
        encode(shown, kind, path, sound)


def closed_loop(
    character: Character, policies: Path | None, scene: Scene = BARE, law: str = DEFAULT
) -> ClosedLoop:
    """The robot that every film is of."""
    controller = Controller(character, policies, gaits=True, law=law)
    return ClosedLoop(SimulatedRobot(character, seed=0, scene=scene), controller)


def _walk(loop: ClosedLoop) -> Iterator[Moment]:
    """The script moves his legs and neck, and the animation engine his arms and face."""
    script, engine, robot = FilmScript(loop.character), Engine(loop.character), loop.robot
    for tick in count():
        loop.command = script.at(tick * TICK)
        loop.show = engine.step(tick * TICK, stride=Stride.of(loop.policy.report())).show
        loop.step()
        yield Moment(robot.torso(), robot.position[0], cut=tick % round(LENGTH / TICK) == 0)
