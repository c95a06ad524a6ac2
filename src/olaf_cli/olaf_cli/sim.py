"""`olaf sim`."""

from dataclasses import dataclass
from pathlib import Path

import tyro

from olaf_bringup.graph import sim_graph
from olaf_bringup.options import SimOptions
from olaf_bringup.runner import run_graph
from olaf_console.shot import Shot
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_policy.gaits import choose_gait
from olaf_sim.scenes import load_scene


@dataclass(frozen=True)
class Arguments(Shot, SimOptions):
    """Run the robot in simulation. He starts standing; Ctrl-C ends the run."""

    video: Path | None = None
    """Start no nodes, and film a scripted walk into this GIF or MP4 file."""


def main(argv: list[str]) -> int:
    arguments = tyro.cli(
        Arguments, args=argv, prog="olaf sim", config=(tyro.conf.FlagCreatePairsOff,)
    )
    if arguments.video and arguments.sim != "mujoco":
        raise OlafError("--video always runs on MuJoCo; leave out --sim")
    if arguments.video and arguments.record:
        raise OlafError("--video starts no nodes, so there is nothing for --record")
    if arguments.given and not arguments.video:
        raise OlafError(f"{arguments.given[0]} goes with --video")
    if arguments.video and (arguments.autonomous or arguments.visitors):
        raise OlafError("--video films a scripted walk; leave out --autonomous and --visitors")
    arguments.check()
    if arguments.video is None:
        return run_graph(sim_graph(arguments))

    from olaf_console.video import record  # graphics load only for those who ask for them

    character = load_character(arguments.character)
    character, policies = choose_gait(character, arguments.gait, arguments.policies)
    scene = load_scene(arguments.scene, character)
    law = arguments.controller
    record(character, arguments.video, arguments.duration, policies, scene, arguments, law)
    return 0
