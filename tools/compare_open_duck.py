"""Run our policies and the Open Duck Mini's own on that project's scene, and print a table.

.venv/bin/python tools/compare_open_duck.py scene.xml BEST_WALK_ONNX_2.onnx duck
"""

from itertools import product
from pathlib import Path

import mujoco
import numpy as np
import onnxruntime
import tyro

from olaf_core import TICK, Array
from olaf_core.character import Character, load_character
from olaf_core.signals import Command
from olaf_eval.source_model import Pilot, SourceScene
from olaf_sim.closed_loop import ticks

SPEEDS = [(0, 0.05), (0, 0.1), (0, 0.15), (0, -0.15), (1, 0.2), (2, 1.0)]  # axis, value
KICKS = (0.4, 0.6, 0.8)  # m/s
KICK_AFTER = (3.0, 3.14)  # s: two phases, a quarter of a cycle apart
FORWARD = np.array([0.15, 0, 0])
HEAD_SHARE = 0.75  # of each neck joint's command range, both ways


class Ours:
    def __init__(self, scene: SourceScene, character: Character, policies: Path | None) -> None:
        self.pilot, self.command = Pilot(scene, character, policies), Command.still(character)
        self.reset = self.pilot.reset

    def step(self, velocity: Array, neck: Array | float = 0) -> None:
        command = self.command
        command.walk[:], command.velocity[:], command.neck[:] = velocity.any(), velocity, neck
        self.pilot.step(command)


class Upstream:
    """Its observation and targets, as its own runtime makes them."""

    def __init__(self, scene: SourceScene, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.scene, self.session = scene, onnxruntime.InferenceSession(path, options)
        self.home = scene.model.key("home").ctrl
        self.feet = [scene.model.body(name).id for name in ("foot_assembly", "foot_assembly_2")]

    def reset(self) -> None:
        self.scene.reset()
        self.actions, self.tick = np.zeros((3, len(self.home))), 0

    def step(self, velocity: Array, neck: Array | float = 0) -> None:
        model, data = self.scene.model, self.scene.data
        self.tick += 1
        angle = 2 * np.pi * self.tick / 27
        seen = [
            *(data.sensor(name).data for name in ("imu_gyro", "imu_accel")),
            *(velocity, np.zeros(4) + neck, data.qpos[7:] - self.home, 0.05 * data.qvel[6:]),
            *(self.actions.ravel(), data.ctrl),
            np.isin(self.feet, model.geom_bodyid[data.contact.geom]),
            [np.cos(angle), np.sin(angle)],
        ]
        action = self.session.run(None, {"obs": np.hstack(seen, dtype=np.float32)[None]})[0]
        self.actions = np.vstack([action, self.actions[:2]])
        data.ctrl += np.clip(self.home + 0.25 * action[0] - data.ctrl, -5.24 * TICK, 5.24 * TICK)
        mujoco.mj_step(model, data, self.scene.substeps)


def base_rotation(scene: SourceScene) -> Array:
    return scene.data.body("base").xmat.reshape(3, 3)


def speed(scene: SourceScene, robot: Ours | Upstream, axis: int, value: float) -> float:
    """The mean from 2 s to 12 s, in the body's frame."""
    robot.reset()
    rows, velocity = [], scene.data.qvel
    for _ in ticks(12):
        robot.step(np.eye(3)[axis] * value)
        rows.append([*(velocity[:3] @ base_rotation(scene))[:2], velocity[5]][axis])
    return float(np.mean(rows[len(ticks(2)) :]))


def survives(
    scene: SourceScene, robot: Ours | Upstream, kick: float, angle: float, after: float
) -> bool:
    """Whether it is within 60° of upright throughout the next 4 s."""
    robot.reset()
    for _ in ticks(after):
        robot.step(FORWARD)
    scene.data.qvel[:2] += kick * np.array([np.cos(angle), np.sin(angle)])
    for _ in ticks(4):
        robot.step(FORWARD)
        if base_rotation(scene)[2, 2] < 0.5:
            return False
    return True


def head_error(
    scene: SourceScene, robot: Ours | Upstream, character: Character, walk: bool
) -> float:
    """Degrees: the worst joint's mean error over a second, from 1.5 s after each command."""
    robot.reset()
    joints, worst = [scene.data.joint(name) for name in character.neck.names], 0.0
    for neck in HEAD_SHARE * np.vstack([np.diag(end) for end in character.commands.neck.T]):
        errors = []
        for _ in ticks(2.5):
            robot.step(FORWARD * walk, neck)
            errors.append(np.abs([joint.qpos[0] for joint in joints] - neck))
        worst = max(worst, np.mean(errors[len(ticks(1.5)) :], axis=0).max())
    return float(np.degrees(worst))


def main(scene: Path, upstream: Path, character: Path, /, policies: Path | None = None) -> None:
    duck, world = load_character(character), SourceScene(scene)
    robots = Ours(world, duck, policies), Upstream(world, upstream)
    print("| | Ours | Upstream |\n|---|---|---|")

    def row(title: str, cells: list[str]) -> None:
        print("|", " | ".join([title, *cells]), "|", flush=True)

    for axis, value in SPEEDS:
        title = ("Forward at {} m/s", "Left at {} m/s", "Turning at {} rad/s")[axis].format(value)
        row(title, [f"{speed(world, robot, axis, value):.3f}" for robot in robots])
    cases = list(product(np.arange(8) * np.pi / 4, KICK_AFTER))
    for kick in KICKS:
        counts = [sum(survives(world, robot, kick, *case) for case in cases) for robot in robots]
        row(f"Kicks of {kick} m/s survived, of {len(cases)}", [str(count) for count in counts])
    for walk, title in ((False, "Head error, standing"), (True, "Head error, walking")):
        row(title, [f"{head_error(world, robot, duck, walk):.1f}°" for robot in robots])


if __name__ == "__main__":
    tyro.cli(main)
