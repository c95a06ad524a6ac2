"""`olaf robot`."""

import tyro

from olaf_bringup.graph import robot_graph
from olaf_bringup.options import HardwareOptions
from olaf_bringup.runner import run_graph

_ABOUT = """Run the robot on its buses, or on emulated ones. He starts without power, until
`olaf arm`. A first Ctrl-C sits him down; a second damps at once."""


def main(argv: list[str]) -> int:
    options = tyro.cli(
        HardwareOptions,
        args=argv,
        prog="olaf robot",
        description=_ABOUT,
        config=(tyro.conf.FlagCreatePairsOff,),
    )
    options.check()
    return run_graph(robot_graph(options))
