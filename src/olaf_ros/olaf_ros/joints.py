"""Between messages, whose joints come in any order, and arrays in the character's order."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from olaf_core import Array
from olaf_core.signals import FRAME, Command, Targets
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
    """An empty `velocity` or `effort` is zero."""
    fields = {"position": message.position, "kp": message.kp, "kd": message.kd}
    for name, values in (("velocity", message.velocity), ("effort", message.effort)):
        fields[name] = values if len(values) else [0.0] * len(message.name)
    position, kp, kd, velocity, torque = in_order(joints, message.name, **fields)
    if (kp < 0).any() or (kd < 0).any():
        raise BadMessage("a gain is negative")
    return Targets(position, kp, kd, velocity, torque)


def read_command(
    message: PolicyCommand, neck: tuple[str, ...], gaits: Sequence[str] = ()
) -> Command:
    """A gait that is not among `gaits` reads as the one that he was started with."""
    footwork, size = finite("footwork", message.footwork), FRAME.itemsize // 8
    if footwork.size not in (0, size):
        raise BadMessage(f"footwork has {footwork.size} values, and a frame has {size}")
    return Command(
        walk=np.array([message.walk]),
        velocity=finite("velocity", message.velocity),
        neck=in_order(neck, message.neck_name, neck_position=message.neck_position)[0],
        torso=finite("torso", message.torso),
        gait=np.array([gaits.index(message.gait) + 1 if message.gait in gaits else 0]),
        footwork=footwork.ravel().view(FRAME),
    )
