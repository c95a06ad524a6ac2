"""The nodes, their parameters and their order: written once, for `olaf` and for `ros2 launch`."""

from dataclasses import dataclass, field

from olaf_bringup.options import SimOptions
from olaf_sim.pacer import LOCKSTEP_PATIENCE, REAL_TIME_PATIENCE

Parameters = dict[str, bool | int | float | str]


@dataclass(frozen=True)
class NodeSpec:
    package: str  # whose `node.main` this is
    name: str  # of the node, and of its executable
    parameters: Parameters
    ends_run: bool = False  # when it exits, the rest are taken down


@dataclass(frozen=True)
class Graph:
    nodes: list[NodeSpec]  # in the order of activation
    namespace: str = "/"
    environment: dict[str, str] = field(default_factory=dict)


def sim_graph(options: SimOptions) -> Graph:
    character: Parameters = {"character": str(options.character.resolve())}
    # A simulator that waits for a slow node is not a dead one.
    state_timeout = (LOCKSTEP_PATIENCE if options.lockstep else REAL_TIME_PATIENCE) + 3.0
    policies = str(options.policies.resolve()) if options.policies else ""
    view = NodeSpec(
        "olaf_console", "console", character | {"host": options.host, "port": options.port}
    )
    # No node has use_sim_time: they take their time from the stamps, and /clock costs CPU.
    nodes = [
        NodeSpec(
            "olaf_safety",
            "supervisor",
            character | {"starts_standing": True, "state_timeout": state_timeout},
        ),
        NodeSpec("olaf_teleop", "teleop", character),
        NodeSpec("olaf_animation", "animation", character),
        NodeSpec("olaf_policy", "policy", character | {"policies": policies}),
        NodeSpec("olaf_show", "show", character),
        NodeSpec("olaf_voice", "voice", character),
        NodeSpec("olaf_thermal", "thermal_monitor", character),
        *([] if options.headless else [view]),
        # Last, since its first state starts the loop.
        NodeSpec(
            "olaf_sim",
            "simulator",
            character | {"lockstep": options.lockstep, "duration": options.duration or 0.0},
            ends_run=True,
        ),
    ]
    environment = {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": options.discovery.upper(),
        # The arrays are tiny, and idle worker threads spin on cores that other nodes need.
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "MKL_NUM_THREADS": "1",
    }
    return Graph(nodes, "/" + options.namespace.lstrip("/"), environment)
