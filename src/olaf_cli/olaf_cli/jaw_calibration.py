"""Calibrating the jaw of a running robot, through the topics that every driver offers."""

import sys
from pathlib import Path
from typing import Any

from rcl_interfaces.srv import GetParameters
from std_srvs.srv import Trigger

from olaf_core.character import Character, load_character
from olaf_core.errors import OlafError
from olaf_core.files import refuse_installed
from olaf_description import OLAF
from olaf_msgs.msg import ActuatorStates, JointTargets, RobotStatus
from olaf_ros import qos
from olaf_ros.client import Client
from olaf_ros.joints import BadMessage, in_order
from olaf_ros.stamps import SECOND, stamp_of
from olaf_show.jaw import JAW_FILE, save_feedforward
from olaf_show.mechanisms import SHOW_FILE, load_mechanisms
from olaf_show.sweep import JawSweep

_ASK_AGAIN = 2.0  # s; DDS drops an answer if the robot has yet to discover the caller


def calibrate(client: Client, character: Character | None, cycles: int) -> dict[str, Any]:
    """Sweep, fit and store, and have the robot use the fit. A failure leaves the old one."""
    request = GetParameters.Request(names=["character"])
    answer = _call(client, GetParameters, "show/get_parameters", request)
    running = Path(answer.values[0].string_value or OLAF)
    if character is None and not running.is_dir():
        raise OlafError(f"the robot runs from {running}, which is not here: give --character DIR")
    character = character or load_character(running)
    if (jaw := load_mechanisms(character).jaw) is None:
        raise OlafError(f"{character.folder / SHOW_FILE}: it names no jaw")
    path = character.folder / JAW_FILE
    refuse_installed(path, "make your own with `cp -rL {olaf} my_olaf`, and run the robot from it")
    sweep = JawSweep(character.show, jaw, cycles)
    try:
        _sweep(client, sweep, character.show.kp[jaw], character.show.kd[jaw])
        feedforward, figures = sweep.fit()
    except (OlafError, BadMessage) as error:
        raise OlafError(f"{error}; nothing was stored") from None
    backup = save_feedforward(character.folder, feedforward)
    in_use = character.folder.resolve() == running.resolve()
    if not in_use:
        print(f"the robot runs from {running}: copy {path} there", file=sys.stderr)
    elif not (reply := _call(client, Trigger, "show/reload_jaw", Trigger.Request())).success:
        raise OlafError(f"wrote {path}, but the robot did not take it: {reply.message}")
    coefficients = feedforward.model_dump(exclude={"format"})
    stored = {"file": str(path), "backup": backup and str(backup), "in_use": in_use}
    return coefficients | figures | stored


def _sweep(client: Client, sweep: JawSweep, kp: float, kd: float) -> None:
    statuses: list[RobotStatus] = []
    readings: list[ActuatorStates] = []
    client.node.create_subscription(RobotStatus, "status", statuses.append, qos.LATCHED)
    client.node.create_subscription(ActuatorStates, "show/states", readings.append, qos.NEWEST)
    override = client.publisher(JointTargets, "show/override", qos.NEWEST)
    client.expect("status", lambda: statuses)
    # A robot that is starting is off until its first states.
    client.expect("show/states", lambda: readings)
    client.until(lambda: statuses[-1].mode != RobotStatus.OFF, _ASK_AGAIN)
    states, names = readings[-1], (sweep.name,)
    epoch = states.epoch
    print(f"sweeping {sweep.name} for {sweep.length:g} s; keep clear of it", file=sys.stderr)
    try:
        while not sweep.done:
            states = client.expect("show/states", lambda: readings).pop()
            readings.clear()
            if not (status := statuses[-1]).upright:
                raise OlafError(f"he must stand, but the mode is {status.mode} ({status.reason})")
            if states.epoch != epoch:
                raise OlafError("the driver started afresh during the sweep")
            fields = {name: getattr(states, name) for name in ("position", "velocity", "effort")}
            reading = (value.item() for value in in_order(names, states.name, **fields))
            target = sweep.step(stamp_of(states.header) / SECOND, *reading)
            override.publish(
                JointTargets(header=states.header, name=names, position=[target], kp=[kp], kd=[kd])
            )
    finally:
        override.publish(JointTargets(header=states.header))  # gives the jaw back at once


def _call(client: Client, kind: type, name: str, request: Any) -> Any:
    service = client.node.create_client(kind, name)
    client.expect(name, service.service_is_ready)
    answer = service.call_async(request)
    if not client.until(answer.done, _ASK_AGAIN):
        answer = service.call_async(request)
        client.expect(name, answer.done)
    return answer.result()
