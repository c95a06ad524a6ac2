"""A tick's targets at a tenth of the delay, for one robot that a policy balances.

What does not depend on the measurement is worked out while waiting for it, and the rest in plain
floats. The reflex keeps no state: `Controller.step` follows it, and must give the same targets.
"""

import struct
from collections.abc import Callable
from functools import partial
from math import asin, atan2, cos, exp, expm1, hypot, pi, sin
from operator import lt, sub
from typing import Any, NamedTuple

import numpy as np

from olaf_core import TICK
from olaf_core.character import Character
from olaf_core.signals import Command
from olaf_motion import path_frame
from olaf_policy import observation
from olaf_policy.controller import Controller
from olaf_policy.estimator import Memory
from olaf_policy.scalar_estimator import Estimate, Floats, ScalarEstimator, Sensed
from olaf_policy.tracker import ACTION_SCALE, MAX_ACTION

# From a finite measurement to the targets' positions, or None if it takes the full step to know.
Plan = Callable[[Sensed], list[float] | None]

_DRIFT = -expm1(-TICK / path_frame.DRIFT_TIME)


class _Known(NamedTuple):
    """Before the measurement."""

    kind: observation.Kind
    memory: Memory
    ceiling: Floats  # °C, from which the governor may change the command
    path: Floats  # already moved on, if he walks
    position: Floats  # this and the next four are the reference's
    attitude: Floats
    joints: Floats
    joint_rates: Floats
    set_points: Floats
    blocks: dict[str, Floats]


class Reflex:
    def __init__(self, character: Character, controller: Controller) -> None:
        self._controller, self._estimator = controller, ScalarEstimator(character)
        self._legs = len(character.legs)
        self._limits = [thermal.hold_below for thermal in character.neck.thermal]
        self._inputs: dict[observation.Kind, tuple[Any, ...]] = {}
        for kind in observation.KINDS:
            layout = observation.layout(character, kind)
            size = sum(layout.values())
            array = np.zeros((1, size), dtype=np.float32)
            self._inputs[kind] = tuple(layout), struct.Struct(f"{size}f").pack_into, array

    def plan(self, command: Command) -> Plan | None:
        """For the next step, if that drives him with this command and neither arms nor rests."""
        controller, tracker = self._controller, self._controller.tracker
        if (ahead := controller.foresee(command)) is None:
            return None
        path = ahead.path
        if walking := ahead.walking[0]:
            path = path_frame.integrate(path, ahead.command.velocity, TICK)
        pose, governor = ahead.pose, controller.governor
        blocks = observation.foreseeable_blocks(ahead, tracker.actions)
        known = _Known(
            "walk" if walking else "stand",
            tracker.estimator.memory(0),
            governor.ceiling().tolist() if governor else (),
            path=path[0].tolist(),
            position=pose.position[0].tolist(),
            attitude=pose.attitude[0].tolist(),
            joints=pose.joints[0].tolist(),
            joint_rates=ahead.rate.joints[0].tolist(),
            set_points=ahead.set_points[0].tolist(),
            blocks={name: block[0].tolist() for name, block in blocks.items()},
        )
        return partial(self._answer, known)

    def _answer(self, known: _Known, sensed: Sensed) -> list[float] | None:
        if not all(map(lt, sensed.temperature, known.ceiling)):
            return None
        blocks = self._blocks(known, sensed, self._estimator.estimate(known.memory, sensed))
        names, pack_into, array = self._inputs[known.kind]
        values: list[float] = []
        for name in names:
            values += blocks[name]
        pack_into(array, 0, *values)
        (actions,) = self._controller.policies[known.kind](array).tolist()
        if not all(-MAX_ACTION < action < MAX_ACTION for action in actions):
            return None
        return [a + ACTION_SCALE * b for a, b in zip(known.set_points, actions, strict=True)]

    def _blocks(self, known: _Known, sensed: Sensed, torso: Estimate) -> dict[str, Floats]:
        """As `observation.blocks`."""
        (x, y, height), rotation = torso.position, torso.rotation
        yaw = atan2(rotation[3], rotation[0])
        forward, left, turned = _in_path_frame(known, torso.feet, x, y, yaw)
        roll, pitch = atan2(rotation[7], rotation[8]), -asin(min(max(rotation[6], -1), 1))
        coolest, hottest = observation.TEMPERATURE_WINDOW
        above_limit = map(sub, sensed.temperature[self._legs :], self._limits)
        heights, before = torso.edge_heights, known.memory.edge_heights
        return known.blocks | {
            "torso_position_error": [*map(sub, (forward, left, height), known.position)],
            "torso_attitude_error": [*map(sub, (roll, pitch, turned), known.attitude)],
            "torso_velocity": torso.velocity,
            "torso_angular_velocity": torso.angular_velocity,
            "joint_position_error": [*map(sub, sensed.position, known.joints)],
            "joint_velocity_error": [*map(sub, sensed.velocity, known.joint_rates)],
            "neck_temperature": [min(max(above, coolest), hottest) for above in above_limit],
            "sole_nearness": [exp(-each / observation.NEAR_FLOOR) for each in heights],
            "sole_speed": [rise / TICK for rise in map(sub, heights, before)],
        }


def _in_path_frame(known: _Known, feet: Floats, x: float, y: float, yaw: float) -> Floats:
    """The torso's planar pose, after the frame's `drift` and `keep_near`."""
    path_x, path_y, path_yaw = known.path
    if known.kind == "stand":
        path_x += _DRIFT * (feet[0] - path_x)
        path_y += _DRIFT * (feet[1] - path_y)
        path_yaw += _DRIFT * _wrap(feet[2] - path_yaw)
    x, y = x - path_x, y - path_y
    kept = path_frame.MAX_DISTANCE / max(hypot(x, y), path_frame.MAX_DISTANCE)
    turned = min(max(_wrap(yaw - path_yaw), -path_frame.MAX_ANGLE), path_frame.MAX_ANGLE)
    cosine, sine = kept * cos(yaw - turned), kept * sin(yaw - turned)
    return cosine * x + sine * y, cosine * y - sine * x, turned


def _wrap(angle: float) -> float:
    return (angle + pi) % (2 * pi) - pi
