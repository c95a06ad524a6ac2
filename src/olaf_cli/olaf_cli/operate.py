"""`olaf arm`, `rise`, `rest`, `stop`, `estop` and `reset`: the supervisor's services."""

import select
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import tyro
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from olaf_core.errors import OlafError
from olaf_msgs.msg import RobotStatus
from olaf_ros import qos
from olaf_ros.client import AnyRobotOptions, Client, connect

_STATUS_LAG = 0.3  # s by which a status may trail the reply to a call
_SETTLE = 1.0  # s to gather the parts of joint_states


@dataclass(frozen=True, kw_only=True)
class ArmOptions(AnyRobotOptions):
    """Stand him up, and wait until he balances. Ctrl-C sits him down again."""

    confirm_pose: bool = False
    """Do not ask: you have seen that he was powered up in the rest pose."""


@dataclass(frozen=True, kw_only=True)
class RiseOptions(ArmOptions):
    """Have him get up from the floor, and wait until he balances. Stand clear of him.

    After a fall, run `olaf reset` first. Ctrl-C stops him.
    """


def _arm(service: str, kind: type[ArmOptions], argv: list[str]) -> int:
    config = (tyro.conf.FlagCreatePairsOff,)
    options = tyro.cli(kind, args=argv, prog=f"olaf {service}", config=config)
    with connect(options, service) as client:
        statuses = _statuses(client)
        try:
            answer = client.call(Trigger, service, Trigger.Request(), repeatable=False)
            # Nobody is asked to confirm a pose while anything else speaks against arming.
            if not answer.success and client.until(
                lambda: statuses[-1].awaits_confirmation, _STATUS_LAG
            ):
                if not options.confirm_pose:
                    _ask_about_pose(client)
                _request(client, "confirm_pose")
                answer = client.call(Trigger, service, Trigger.Request(), repeatable=False)
            if not answer.success:
                raise OlafError(answer.message)
            return _follow(client, statuses, "arming", lambda status: status.upright)
        except KeyboardInterrupt:
            client.stop.clear()
            if statuses[-1].mode == "arming" or client.until(
                lambda: statuses[-1].mode == "arming", 0.5
            ):
                print(_request(client, "rest"))
            raise


arm: Callable[[list[str]], int] = partial(_arm, "arm", ArmOptions)
rise: Callable[[list[str]], int] = partial(_arm, "rise", RiseOptions)


def rest(argv: list[str]) -> int:
    about = "Sit him down, and wait until the power has faded."
    with connect(_options(argv, "rest", about), "rest") as client:
        statuses = _statuses(client)
        _request(client, "rest")
        return _follow(client, statuses, "resting", lambda status: status.mode == "off")


def _simple(name: str, about: str, argv: list[str]) -> int:
    with connect(_options(argv, name, about), name) as client:
        print(_request(client, name))
    return 0


stop: Callable[[list[str]], int] = partial(_simple, "stop", "Have him stand still.")
reset: Callable[[list[str]], int] = partial(_simple, "reset", "Clear a fault. It does not arm him.")
estop: Callable[[list[str]], int] = partial(
    _simple,
    "estop",
    "Damp every joint and latch a fault; he will fall. This command takes seconds to start: "
    "only a power cut is a true emergency stop.",
)


def _options(argv: list[str], name: str, about: str) -> AnyRobotOptions:
    return tyro.cli(AnyRobotOptions, args=argv, prog=f"olaf {name}", description=about)


def _request(client: Client, name: str) -> str:
    answer = client.call(Trigger, name, Trigger.Request(), repeatable=name != "reset")
    if not answer.success:
        raise OlafError(answer.message)
    return answer.message


def _statuses(client: Client) -> list[Any]:
    statuses: list[Any] = []
    client.node.create_subscription(RobotStatus, "status", statuses.append, qos.LATCHED)
    client.expect("status", lambda: statuses)
    return statuses


def _follow(
    client: Client, statuses: list[Any], passing: str, reached: Callable[[Any], bool]
) -> int:
    """Print each status until he has been through a mode. Returns 0 if his goal is `reached`."""
    first = statuses[-1]
    client.expect(
        "status", lambda: first.mode == passing or reached(first) or statuses[-1] is not first
    )
    while True:
        status = statuses[-1]
        print(f"{status.mode}: {status.reason}" if status.reason else status.mode, flush=True)
        if status.mode != passing:
            return 0 if reached(status) else 1
        while not client.until(lambda seen=status: statuses[-1] is not seen, 1.0):  # type: ignore[misc]
            if not client.node.count_publishers("status"):
                raise OlafError(f"the robot went away in mode {passing}")


def _ask_about_pose(client: Client) -> None:
    if not sys.stdin.isatty():
        raise OlafError(
            "the pose is not confirmed since he was powered up: see that joint_states matches "
            "him, and give --confirm-pose"
        )
    angles: dict[str, float] = {}

    def note(state: JointState) -> None:
        angles.update(zip(state.name, state.position, strict=False))

    client.node.create_subscription(JointState, "joint_states", note, qos.SENSOR)
    client.expect("joint_states", lambda: angles)
    client.until(lambda: False, _SETTLE)
    print("A joint that was powered up far from the rest pose reads a whole rotor turn wrong.")
    for name, angle in angles.items():
        print(f"  {name:24}{angle:7.2f} rad")
    print("Does that match him, as he is now? [y/N] ", end="", flush=True)
    client.until(lambda: select.select([sys.stdin], [], [], 0)[0])
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise OlafError("not armed: put him in the rest pose, cycle the power, and start again")
