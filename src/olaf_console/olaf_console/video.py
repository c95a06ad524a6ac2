"""Films the performance under the real policies and physics, with no ROS and no display."""

import logging
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import track

from olaf_console.camera import Camera
from olaf_console.encoding import encode, format_for
from olaf_console.offscreen import gl_context
from olaf_console.performance import LENGTH, Performance
from olaf_core import TICK, Array, rotations
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_core.signals import Targets
from olaf_motion.standing import neutral_pose
from olaf_policy.controller import Controller
from olaf_sim.robot import SimulatedRobot

FALLEN = 0.5  # the height of the torso's unit z axis, here a tilt of 60°


def record(
    character: Character,
    path: Path,
    duration_s: float | None = None,
    policies: Path | None = None,
) -> None:
    """Write a GIF or MP4. A duration cuts the performance short, or repeats it."""
    path = Path(path)
    kind = format_for(path)
    duration = LENGTH if duration_s is None else duration_s
    if not 0 < duration <= kind.longest:
        limit = f"above 0 and at most {kind.longest:g} s for {path.suffix}"
        raise OlafError(f"duration {duration:g}: must be {limit}")
    controller = Controller(character, policies)
    count = max(1, round(duration / kind.period))
    with (
        gl_context(kind.width, kind.height),
        closing(Camera(character, kind.width, kind.height)) as camera,
    ):
        pictures = _film(character, controller, camera, kind.period, count)
        console = Console(stderr=True)
        encode(track(pictures, "Filming", total=count, console=console), kind, path)


def _film(
    character: Character, controller: Controller, camera: Camera, period: float, count: int
) -> Iterator[Array]:
    robot = SimulatedRobot(character, seed=0)
    robot.reset(pose=neutral_pose(character))
    performance, show = Performance(character), character.show
    ticks, upright = round(period / TICK), True
    for tick in range(count * ticks):
        command, show_angles = performance.at(tick * TICK)
        body = controller.step(robot.measure().of(slice(0, len(character.body))), command)
        robot.step(
            Targets(
                position=np.hstack([body.position, show_angles]),
                kp=np.hstack([body.kp, show.kp[None]]),
                kd=np.hstack([body.kd, show.kd[None]]),
            )
        )
        torso = robot.torso()
        if upright and torso.rotation[0, 2, 2] < FALLEN:
            upright = False
            logging.getLogger(__name__).warning("%s fell at %.1f s", character.name, tick * TICK)
        if tick % round(LENGTH / TICK) == 0:
            camera.cut(float(rotations.heading(torso.rotation[0])))
        if tick % ticks == 0:
            yield camera.shoot(torso.position[0], torso.rotation[0], robot.position[0], period)
