"""`olaf robot`."""

from dataclasses import replace

import tyro

from olaf_bringup.graph import robot_graph
from olaf_bringup.options import HardwareOptions
from olaf_bringup.runner import run_graph

_ABOUT = """Run the robot on its buses, or on emulated ones. He starts without power, until
`olaf arm`. A first Ctrl-C sits him down; a second damps at once."""
_NO_MANAGER = (
    "he cannot be armed until commands come: start controller_manager with the files from "
    "`olaf controllers`, or use robot.launch.py, which does"
)


def main(argv: list[str]) -> int:
    options = tyro.cli(
        HardwareOptions,
        args=argv,
        prog="olaf robot",
        description=_ABOUT,
        config=(tyro.conf.FlagCreatePairsOff,),
    )
    options.check()
    graph = robot_graph(options)
    if options.ros2_control:
        graph = replace(graph, notes=(*graph.notes, _NO_MANAGER))
    return run_graph(graph)
