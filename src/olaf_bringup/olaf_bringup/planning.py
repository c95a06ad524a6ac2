"""What a launch file needs to know, worked out on the Python that has our dependencies.

`python -m olaf_bringup.planning sim|robot FOLDER [ARGUMENTS]` writes `plan.json` into the folder:
the launch arguments, or with their values as JSON, the graph and the other programs to start.
"""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from olaf_bringup.graph import robot_graph, sim_graph
from olaf_bringup.options import HardwareOptions, SimOptions
from olaf_bringup.parts import BODY
from olaf_bringup.programs import DISPLAYS, control_programs, display_programs, with_transforms
from olaf_core.errors import OlafError

_KINDS = {"sim": SimOptions, "robot": HardwareOptions}


def launch_arguments(command: str) -> dict[str, tuple[str, str]]:
    """Each argument's default and description."""
    return _KINDS[command].launch_arguments() | DISPLAYS


def plan(command: str, texts: dict[str, str], folder: Path) -> dict[str, Any]:
    """Check the arguments. Files that the programs need are written into `folder`."""
    options = _KINDS[command].parse({k: text for k, text in texts.items() if k not in DISPLAYS})
    for name in DISPLAYS:
        if texts[name].lower() not in ("true", "false"):
            raise OlafError(f"{name}:={texts[name]}: must be true or false")
    tf, rviz, rqt = (texts[name].lower() == "true" for name in ("tf", "rviz", "rqt"))
    options.check()
    programs = display_programs(rviz, rqt)
    if isinstance(options, HardwareOptions):
        graph = robot_graph(options)
        if options.ros2_control and BODY in graph.parts:
            programs += control_programs(options, folder)
    else:
        graph = sim_graph(options)
    graph, publishers = with_transforms(graph, options, tf)
    return {"graph": asdict(graph), "programs": [asdict(each) for each in publishers + programs]}


def main(command: str, folder: str, texts: str = "") -> None:
    try:
        if texts:
            answer = plan(command, json.loads(texts), Path(folder))
        else:
            answer = {"arguments": launch_arguments(command)}
    except OlafError as error:
        answer = {"error": str(error)}
    Path(folder, "plan.json").write_text(json.dumps(answer))


if __name__ == "__main__":
    main(*sys.argv[1:])
