"""Between messages, whose joints come in any order, and arrays in the character's order."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from std_msgs.msg import Header

from olaf_core import Array
from olaf_core.signals import Command, Targets
from olaf_msgs.msg import JointTargets, PolicyCommand


class BadMessage(ValueError):
    """A message that cannot be used, and why."""


def finite(field: str, values: Sequence[float]) -> Array:
    """The values, with a leading axis of one robot."""
    array = np.array([values], dtype=float)
    if not np.isfinite(array).all():
        raise BadMessage(f"{field} is not finite")
    return array


@lru_cache(maxsize=16)
def _order(wanted: tuple[str, ...], given: tuple[str, ...]) -> list[int]:
    for name in wanted:
        if given.count(name) != 1:
            raise BadMessage(f"joint '{name}' is {'repeated' if name in given else 'missing'}")
    return [given.index(name) for name in wanted]


def floats_in_order(
    wanted: tuple[str, ...], names: Sequence[str], *fields: Sequence[float]
) -> Sequence[Sequence[float]] | None:
    """`in_order` without arrays or the check for NaN; None where it would raise."""
    if any(len(values) != len(names) for values in fields):
        return None
    if names == wanted:
        return fields
    try:
        order = _order(wanted, tuple(names))
    except BadMessage:
        return None
    return [[values[i] for i in order] for values in fields]


def in_order(
    wanted: tuple[str, ...], names: Sequence[str], **fields: Sequence[float]
) -> list[Array]:
    """Each field's values for the `wanted` joints. Other joints are ignored."""
    order = _order(wanted, tuple(names))
    for field, values in fields.items():
        if len(values) != len(names):
            raise BadMessage(f"{field} has {len(values)} values for {len(names)} names")
    return [finite(field, [values[i] for i in order]) for field, values in fields.items()]


def read_targets(message: JointTargets, joints: tuple[str, ...]) -> Targets:
    position, kp, kd = in_order(
        joints, message.name, position=message.position, kp=message.kp, kd=message.kd
    )
    if (kp < 0).any() or (kd < 0).any():
        raise BadMessage("a gain is negative")
    return Targets(position, kp, kd)


def targets_message(header: Header, targets: Targets, joints: tuple[str, ...]) -> JointTargets:
    return JointTargets(
        header=header,
        name=joints,
        position=targets.position.ravel().tolist(),
        kp=targets.kp.ravel().tolist(),
        kd=targets.kd.ravel().tolist(),
    )


def read_command(message: PolicyCommand, neck: tuple[str, ...]) -> Command:
    return Command(
        walk=np.array([message.walk]),
        velocity=finite("velocity", message.velocity),
        neck=in_order(neck, message.neck_name, neck_position=message.neck_position)[0],
        torso=finite("torso", message.torso),
    )


def command_message(header: Header, command: Command, neck: tuple[str, ...]) -> PolicyCommand:
    return PolicyCommand(
        header=header,
        walk=bool(command.walk[0]),
        velocity=command.velocity[0].tolist(),
        torso=command.torso[0].tolist(),
        neck_name=neck,
        neck_position=command.neck[0].tolist(),
    )
