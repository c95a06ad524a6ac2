"""The nodes, their parameters and their order: written once, for `olaf` and for `ros2 launch`."""

import os
import secrets
import tempfile
from dataclasses import replace
from pathlib import Path

from olaf_bringup.options import HardwareOptions, SimOptions
from olaf_bringup.parts import BODY, PARTS, part_of, read_parts
from olaf_bringup.specs import Graph, NodeSpec, Parameters
from olaf_control import BRIDGE
from olaf_core.shipped import find_character
from olaf_hardware.wiring import WIRING_FILE
from olaf_policy.controllers import law_named
from olaf_recording.flight import default_folder
from olaf_ros.loopback import RANGE, remote_peers
from olaf_sim.emulation import CLOCK_FILE, TIMEOUT
from olaf_sim.pacer import LOCKSTEP_TIMEOUT, REAL_TIME_TIMEOUT
from olaf_sim.scenes import find_scene

REST_TIMEOUT = 20.0  # s; stopping and sitting down take about 8
EMULATED_REST_TIMEOUT = 300.0  # s, since a busy computer slows the emulated clock
EMULATED_COMMAND_TIMEOUT = 2.0  # s, since the emulated clock does not wait for controller_manager
GAZEBO_RESTART = 20.0  # s; a reset starts it anew, which takes an idle computer under one


def sim_graph(options: SimOptions) -> Graph:
    # A simulator that waits for a slow node is not a dead one.
    state_timeout = (LOCKSTEP_TIMEOUT if options.lockstep else REAL_TIME_TIMEOUT) + 3.0
    timing: Parameters = {"lockstep": options.lockstep, "duration": options.duration or 0.0}
    if options.sim == "gazebo":
        state_timeout += GAZEBO_RESTART
        timing["sim"] = options.sim
    if options.scene:
        timing["scene"] = str(find_scene(options.scene))
    if options.autonomous:
        timing |= {"autonomous": True, "visitors": 1}
    if options.visitors is not None:
        timing["visitors"] = options.visitors
    nodes = [
        *_controllers(options, {"starts_standing": True, "state_timeout": state_timeout}),
        # Last, since its first state starts the loop.
        NodeSpec("olaf_sim", "simulator", _character(options) | timing, ends_run=True),
    ]
    return _for_this_computer(options, nodes)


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
        supervision |= {"pose_confirmed": True, "state_timeout": 2 * TIMEOUT}
    devices.append(NodeSpec("olaf_hardware", "imu_driver", wired, source="imu.node"))
    # The show's driver ends first, since on an emulator's clock it waits for the body's ticks.
    devices += [
        NodeSpec("olaf_hardware", name, wired | {"buses": ",".join(buses)}, program="driver")
        for name, buses in drivers.items()
    ]
    if options.ros2_control:
        controllers = _bridged(options, supervision)
    else:
        controllers = _controllers(options, supervision)
    priority = options.real_time_priority()
    nodes = [_on_robot(options, node, priority) for node in [*controllers, *devices]]
    # An emulator's ports and clock exist on its own computer only.
    graph = _for_this_computer(options, nodes, tuple(drivers) if options.emulate else ())
    timeout = EMULATED_REST_TIMEOUT if options.emulate else REST_TIMEOUT
    return replace(graph, rest_timeout=timeout if BODY in graph.parts else 0.0)


def _on_robot(options: HardwareOptions, node: NodeSpec, priority: int) -> NodeSpec:
    if node.name == "show_driver" and not options.emulate and BODY not in read_parts(options.part):
        node = replace(node, parameters=node.parameters | {"follow_stamps": True})
    if node.package == "olaf_hardware":
        return replace(node, priority=priority)
    if node.name in ("policy", BRIDGE, "supervisor"):  # a bus's cycle must interrupt them
        return replace(node, priority=max(priority - 1, 0))
    return node


def _for_this_computer(
    options: SimOptions, nodes: list[NodeSpec], with_body: tuple[str, ...] = ()
) -> Graph:
    parts, notes = read_parts(options.part), []
    peers = remote_peers(os.environ)
    if peers and options.discovery == "localhost":
        notes.append(f"ROS_STATIC_PEERS names {', '.join(peers)}, so he listens on every network")
    if elsewhere := [part for part in PARTS if part not in parts]:
        notes.append(f"he also needs part {','.join(elsewhere)}, which is started elsewhere")
        if options.discovery == "localhost" and not peers:
            notes.append("other computers need discovery set to subnet, or ROS_STATIC_PEERS")
    here = [n for n in nodes if (BODY if n.name in with_body else part_of(n.name)) in parts]
    return Graph(here, _namespace(options), _environment(options), parts=parts, notes=tuple(notes))


def _controllers(options: SimOptions, supervision: Parameters) -> list[NodeSpec]:
    """What is the same above a simulator and above drivers."""
    character = _character(options)
    policies = str(options.policies.resolve()) if options.policies else ""
    law: Parameters = {"controller": options.controller}
    walk: Parameters = law | {"policies": policies, "gait": options.gait}
    vetting: Parameters = {
        "whole_body": law_named(options.controller).trained,
        "policies": policies,
        "rehearsed_only": isinstance(options, HardwareOptions),
    }
    page: Parameters = {"host": options.host, "port": options.port, "secret": _is_real(options)}
    view = NodeSpec("olaf_console", "console", character | page)
    # No node has use_sim_time: they take their time from the stamps, and /clock costs CPU.
    return [
        # First, so that it hears the first tick and the last.
        NodeSpec("olaf_recording", "recorder", _recorder(options) | walk),
        NodeSpec("olaf_safety", "supervisor", character | supervision),
        NodeSpec("olaf_teleop", "teleop", character | law),
        NodeSpec("olaf_animation", "animation", character | vetting),
        NodeSpec("olaf_policy", "policy", character | walk),
        NodeSpec("olaf_show", "show", character),
        NodeSpec("olaf_voice", "voice", character),
        NodeSpec("olaf_thermal", "thermal_monitor", character),
        *([_autonomy(options)] if options.autonomous else []),
        *([] if options.headless else [view]),
    ]


def _autonomy(options: SimOptions) -> NodeSpec:
    model = str(options.autonomy_model.resolve()) if options.autonomy_model else ""
    own: Parameters = {"mood": options.autonomous, "model": model, "area": float(options.area)}
    return NodeSpec("olaf_autonomy", "autonomy", _character(options) | own)


def _bridged(options: HardwareOptions, supervision: Parameters) -> list[NodeSpec]:
    """The bridge to ros2_control stands in for the policy and the animation."""
    parameters = _character(options) | {"wiring": supervision["wiring"]}
    if options.emulate:
        parameters["command_timeout"] = EMULATED_COMMAND_TIMEOUT
    bridge = NodeSpec("olaf_control", BRIDGE, parameters)
    watched: Parameters = {"drivers": f"{supervision['drivers']},{BRIDGE}", "animated": False}
    return [
        bridge if node.name == "policy" else node
        for node in _controllers(options, supervision | watched)
        if node.name not in ("animation", "voice")  # teleop stays, for the gamepad's estop
    ]


def _recorder(options: SimOptions) -> Parameters:
    # Each has its own folder, so that simulated falls never push out a real robot's.
    own = (
        default_folder() / ("robot" if _is_real(options) else "sim") / options.namespace.lstrip("/")
    )
    return _character(options) | {
        "record": str(options.record.resolve()) if options.record else "",
        "flights": str(options.flights.resolve() if options.flights else own),
    }


def _is_real(options: SimOptions) -> bool:
    return isinstance(options, HardwareOptions) and not options.emulate


def _character(options: SimOptions) -> Parameters:
    return {"character": str(find_character(options.character).resolve())}


def _namespace(options: SimOptions) -> str:
    return "/" + options.namespace.lstrip("/")


def _environment(options: SimOptions) -> dict[str, str]:
    return {
        RANGE: options.discovery.upper(),
        # The arrays are tiny, and idle worker threads spin on cores that other nodes need.
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "MKL_NUM_THREADS": "1",
    }
