"""Hands a graph to `launch_ros`. Only the launch files import this.

It runs on the system's Python, so it imports none of our dependencies. `planning.py` does that
part of the work in another process.
"""

import atexit
import json
import os
import shlex
import signal
import subprocess
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from launch.action import Action
from launch.actions import (
    DeclareLaunchArgument,
    EmitEvent,
    LogInfo,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
)
from launch.event_handlers import OnProcessIO, OnProcessStart
from launch.events.process import SignalProcess
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node
from launch_ros.utilities import prefix_namespace

from olaf_bringup.claims import claim_clock
from olaf_bringup.interpreter import find_python, remedy
from olaf_bringup.launched import LAUNCHER, list_process
from olaf_bringup.priority import scheduled
from olaf_bringup.specs import Graph, NodeSpec, Program
from olaf_core.errors import OlafError
from olaf_ros.loopback import loopback_settings

_FORWARDED_ECHO = 1.0  # s; with no terminal, `ros2 launch` sends its own SIGINT after the user's
_TAKE_DOWN = 10.0  # s
# Ctrl-C goes to every process, but only the manager may hear it: it ends the others in order.
# None hears the terminal close. That ends `ros2 launch`, and the manager sees it go.
_SHIELD = ["env", "--block-signal=INT,HUP,PIPE"]
_MANAGER_SHIELD = ["env", "--block-signal=HUP"]

_files = ExitStack()  # temporary ones, which the processes read
atexit.register(_files.close)


def describe_launch(command: str) -> LaunchDescription:
    """The launch description of `olaf sim` or `olaf robot`, for `command` "sim" or "robot"."""
    try:
        arguments = _ask(command)["arguments"]
    except OlafError as error:  # raised from here, it would be reported as a syntax error
        unusable = DeclareLaunchArgument("unusable", default_value="", description=str(error))
        return LaunchDescription([unusable, _failure(str(error))])

    def start(context: LaunchContext) -> list[Action]:
        texts = {name: context.launch_configurations[name] for name in arguments}
        pushed = context.launch_configurations.get("ros_namespace")
        namespace = prefix_namespace(pushed, texts["namespace"]) or ""
        plan = _ask(command, json.dumps(texts | {"namespace": namespace.rstrip("/")}))
        nodes = [NodeSpec(**node) for node in plan["graph"].pop("nodes")]
        launch = _Launch(claim_clock(Graph(nodes, **plan["graph"])))
        return launch.actions([Program(**each) for each in plan["programs"]], context)

    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=start)])


def _ask(command: str, *texts: str) -> dict[str, Any]:
    """Run `planning.py`, and return its answer."""
    folder = _temporary_folder()
    words = [find_python(), "-P", "-m", "olaf_bringup.planning", command, str(folder), *texts]
    if subprocess.run(words, stdin=subprocess.DEVNULL).returncode:
        raise OlafError(f"{words[0]} failed, as shown above. If it lacks a package, {remedy()}")
    answer = json.loads((folder / "plan.json").read_text())
    if "error" in answer:
        raise OlafError(answer["error"])
    return answer


def _temporary_folder() -> Path:
    return Path(_files.enter_context(TemporaryDirectory(prefix="olaf-launch-")))


def _failure(cause: str) -> Action:
    """Only an exception makes `ros2 launch` exit with a status other than 0."""

    def fail(_: LaunchContext) -> None:
        raise OlafError(cause)

    return OpaqueFunction(function=fail)


class _HeldHangUp:
    """Keeps `ros2 launch` alive through a closed terminal until it has listed every process."""

    def __init__(self) -> None:
        self._starting: set[Action] = set()
        self._came = False

    def hold_for(self, actions: Iterable[Action]) -> None:
        self._starting.update(actions)
        if signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
            signal.signal(signal.SIGHUP, self._note)

    def started(self, action: Action) -> None:
        self._starting.discard(action)
        if not self._starting and signal.getsignal(signal.SIGHUP) == self._note:
            signal.signal(signal.SIGHUP, signal.SIG_DFL)
            if self._came:
                signal.raise_signal(signal.SIGHUP)

    def _note(self, *_: object) -> None:
        self._came = True


_hang_up = _HeldHangUp()  # one for all robots of a launch


class _Launch:
    """The processes of one graph. They end when its manager does."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._python = graph, find_python()
        self._list = _temporary_folder() / "processes"
        self._names: dict[Any, str] = {}  # by action
        self._last_words: dict[Any, str] = {}
        self._shielded: list[Action] = []
        self._failures: list[str] = []
        list_process(self._list, LAUNCHER, os.getpid())

    def actions(self, programs: list[Program], context: LaunchContext) -> list[Action]:
        graph = self._graph
        for node in graph.nodes:
            prefix = [*_SHIELD, *scheduled(node.priority), self._python]
            program = Program(node.package, node.executable, parameters=node.parameters)
            on_exit = partial(self._node_exited, node)
            self._shielded.append(self._add(node.name, program, prefix, True, on_exit=on_exit))
        # Our nodes see to this themselves.
        loopback = _files.enter_context(loopback_settings(os.environ | graph.environment))
        for program in programs:
            prefix = (_SHIELD if program.vital else []) + [self._python] * program.our_python
            # With no node name, which would rename each node that the program makes.
            action = self._add(program.executable, program, prefix, False, loopback)
            self._shielded += [action] * program.vital
        ours: Any = self._names.__contains__
        handlers = [
            RegisterEventHandler(OnProcessStart(target_action=ours, on_start=self._started)),
            RegisterEventHandler(OnProcessIO(target_action=ours, on_stderr=self._wrote)),
        ]
        notes = [LogInfo(msg=note) for note in graph.notes]
        self._add_manager(context)
        _hang_up.hold_for(self._names)
        return [*notes, *handlers, *self._names]

    def _add_manager(self, context: LaunchContext) -> None:
        graph = self._graph
        parameters: dict[str, Any] = {
            "nodes": [node.name for node in graph.nodes],
            "part": ",".join(graph.parts),
            "rest_patience": graph.rest_timeout,
            "processes": str(self._list),
        }
        if context.noninteractive:
            parameters["signal_echo"] = _FORWARDED_ECHO
        program = Program("olaf_bringup", "lifecycle_manager", parameters=parameters)
        prefix = [*_MANAGER_SHIELD, self._python]
        self._add(graph.manager, program, prefix, True, on_exit=self._manager_exited)

    def _add(
        self,
        name: str,
        program: Program,
        prefix: list[str],
        named: bool,
        environment: dict[str, str] | None = None,
        on_exit: Any = None,
    ) -> Action:
        graph = self._graph
        details: dict[str, Any] = {
            "package": program.package,
            "executable": program.executable,
            "name": name if named else None,
            "exec_name": name,  # or the log would name it after its prefix
            "namespace": graph.namespace,
            "arguments": program.arguments,
            "parameters": [*program.parameter_files, *filter(None, [program.parameters])],
            "remappings": list((graph.remappings | program.remappings).items()),
            "additional_env": graph.environment | (environment or {}),
            "prefix": shlex.join(prefix) or None,
            "output": "screen",
            "on_exit": on_exit,
        }
        if named or program.vital:
            details["sigterm_timeout"] = str(graph.rest_timeout + _TAKE_DOWN)
        action = Node(**details)
        self._names[action] = name
        return action

    def _started(self, event: Any, _: LaunchContext) -> None:
        list_process(self._list, self._names[event.action], event.pid)
        _hang_up.started(event.action)

    def _wrote(self, event: Any) -> None:
        if lines := event.text.decode(errors="replace").strip().splitlines():
            self._last_words[event.action] = lines[-1]

    def _node_exited(self, node: NodeSpec, event: Any, context: LaunchContext) -> list[Action]:
        self._note_exit(event, context)
        return [Shutdown(reason=f"{node.name} has ended")] if node.ends_run else []

    def _manager_exited(self, event: Any, context: LaunchContext) -> list[Action]:
        self._note_exit(event, context)
        end = SignalProcess(
            signal_number=signal.SIGTERM, process_matcher=self._shielded.__contains__
        )
        last = _failure(self._failures[0]) if self._failures else Shutdown()
        return [EmitEvent(event=end), last]

    def _note_exit(self, event: Any, context: LaunchContext) -> None:
        name, status = self._names[event.action], event.returncode
        if status > 0:
            said = self._last_words.get(event.action, "see above")
            self._failures.append(f"{name} exited with status {status}: {said}")
        elif status < 0 and not context.is_shutdown:
            self._failures.append(f"{name} was ended by signal {-status}")
