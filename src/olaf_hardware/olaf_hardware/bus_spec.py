"""All that a bus's process must know, gathered from character, wiring and calibration."""

from collections.abc import Collection

from olaf_core.character import Character
from olaf_hardware.bus_messages import Axis, BusSpec
from olaf_hardware.calibration import Calibration
from olaf_hardware.reference import actuator_side
from olaf_hardware.wiring import WiredBus


def bus_spec(
    character: Character,
    bus: WiredBus,
    calibration: Calibration,
    joints: Collection[str] | None = None,
) -> BusSpec:
    """With `joints`, the bus's other actuators are sent nothing and need not be there."""
    only_body = all(wired.joint in character.body.names for wired in bus.actuators)
    group = character.body if only_body else actuator_side(character)
    axes = []
    for wired in bus.actuators:
        if joints is not None and wired.joint not in joints:
            continue
        at, zero = group.names.index(wired.joint), calibration.joints.get(wired.joint)
        axis = Axis(
            wired.joint,
            wired.id,
            wired.model,
            body=wired.joint in character.body.names,
            lower=float(group.lower[at]),
            upper=float(group.upper[at]),
            kd=float(group.kd[at]),
            max_torque=float(group.max_torque[at]),
            max_speed=float(group.max_speed[at]),
            direction=zero.direction if zero else wired.direction or 1,
            reference=zero.reference if zero else 0.0,
            angle=zero.angle if zero else None,
            encoder_settings=zero.encoder_settings if zero else None,
            ratio=wired.ratio,
        )
        axes.append(axis)
    return BusSpec(
        bus.name, bus.port, bus.protocol.name, bus.baud, bus.rate, bus.min_rate, tuple(axes)
    )
