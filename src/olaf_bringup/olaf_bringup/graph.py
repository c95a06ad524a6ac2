"""The nodes, their parameters and their order: written once, for `olaf` and for `ros2 launch`."""

import secrets
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from olaf_bringup.options import HardwareOptions, SimOptions
from olaf_hardware.wiring import WIRING_FILE
from olaf_sim.emulation import CLOCK_FILE, PATIENCE
from olaf_sim.pacer import LOCKSTEP_PATIENCE, REAL_TIME_PATIENCE

Parameters = dict[str, bool | int | float | str]

REST_PATIENCE = 20.0  # s; stopping and sitting down take about 8
EMULATED_REST_PATIENCE = 300.0  # s, since a busy computer slows the emulated clock


@dataclass(frozen=True)
class NodeSpec:
    package: str
    name: str  # of the node
    parameters: Parameters
    ends_run: bool = False  # when it exits, the rest are taken down
    program: str = ""  # the executable, where that is not named after the node
    source: str = "node"  # the package's module whose `main` this is

    @property
    def executable(self) -> str:
        return self.program or self.name

    @property
    def module(self) -> str:
        return f"{self.package}.{self.source}"


@dataclass(frozen=True)
class Graph:
    nodes: list[NodeSpec]  # in the order of activation
    namespace: str = "/"
    environment: dict[str, str] = field(default_factory=dict)
    rest_patience: float = 0.0  # s that a first signal leaves him to sit down; 0 ends at once


def sim_graph(options: SimOptions) -> Graph:
    # A simulator that waits for a slow node is not a dead one.
    state_timeout = (LOCKSTEP_PATIENCE if options.lockstep else REAL_TIME_PATIENCE) + 3.0
    timing: Parameters = {"lockstep": options.lockstep, "duration": options.duration or 0.0}
    nodes = [
        *_controllers(options, {"starts_standing": True, "state_timeout": state_timeout}),
        # Last, since its first state starts the loop.
        NodeSpec("olaf_sim", "simulator", _character(options) | timing, ends_run=True),
    ]
    return Graph(nodes, _namespace(options), _environment(options))


def robot_graph(options: HardwareOptions) -> Graph:
    wiring, character = options.load_wiring(), _character(options)
    drivers, path = wiring.drivers(), str(wiring.path.resolve())
    supervision: Parameters = {"drivers": ",".join(drivers), "wiring": path}
    wired: Parameters = character | {"wiring": path}
    devices = []
    if options.emulate:
        # The emulator makes this folder, fills it before the drivers read it, and removes it.
        folder = Path(tempfile.gettempdir(), f"olaf-{secrets.token_hex(6)}")
        emulation: Parameters = {
            "folder": str(folder),
            "lockstep": options.lockstep,
            "duration": options.duration or 0.0,
            "corrupt": float(options.corrupt),
            "bus_rate": float(options.bus_rate or 0),
            "seed": options.seed,
        }
        devices.append(
            NodeSpec("olaf_sim", "emulator", wired | emulation, True, source="emulation.node")
        )
        wired = wired | {"wiring": str(folder / WIRING_FILE), "clock": str(folder / CLOCK_FILE)}
        supervision |= {"pose_confirmed": True, "state_timeout": 2 * PATIENCE}
    devices.append(NodeSpec("olaf_hardware", "imu_driver", wired, source="imu.node"))
    # The show's driver ends first, since on an emulator's clock it waits for the body's ticks.
    devices += [
        NodeSpec("olaf_hardware", name, wired | {"buses": ",".join(buses)}, program="driver")
        for name, buses in drivers.items()
    ]
    return Graph(
        [*_controllers(options, supervision), *devices],
        _namespace(options),
        _environment(options),
        rest_patience=EMULATED_REST_PATIENCE if options.emulate else REST_PATIENCE,
    )


def _controllers(options: SimOptions, supervision: Parameters) -> list[NodeSpec]:
    """What is the same above a simulator and above drivers."""
    character = _character(options)
    policies = str(options.policies.resolve()) if options.policies else ""
    view = NodeSpec(
        "olaf_console", "console", character | {"host": options.host, "port": options.port}
    )
    # No node has use_sim_time: they take their time from the stamps, and /clock costs CPU.
    return [
        NodeSpec("olaf_safety", "supervisor", character | supervision),
        NodeSpec("olaf_teleop", "teleop", character),
        NodeSpec("olaf_animation", "animation", character),
        NodeSpec("olaf_policy", "policy", character | {"policies": policies}),
        NodeSpec("olaf_show", "show", character),
        NodeSpec("olaf_voice", "voice", character),
        NodeSpec("olaf_thermal", "thermal_monitor", character),
        *([] if options.headless else [view]),
    ]


def _character(options: SimOptions) -> Parameters:
    return {"character": str(options.character.resolve())}


def _namespace(options: SimOptions) -> str:
    return "/" + options.namespace.lstrip("/")


def _environment(options: SimOptions) -> dict[str, str]:
    return {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": options.discovery.upper(),
        # The arrays are tiny, and idle worker threads spin on cores that other nodes need.
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "MKL_NUM_THREADS": "1",
    }
