"""Walks and turns, from the details of a clause."""

import math

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_motion.blending import sample_weights
from olaf_motion.size import length_scale
from olaf_motion.style import load_style
from olaf_stage.directing.action import Action, Cue, Impossible
from olaf_stage.directing.details import BACK, FORWARD, LEFT, RIGHT, Details
from olaf_teleop.route import CRUISE, LONGEST

# Where the text gives no measure. Lengths are for a robot of Olaf's size.
DISTANCE, SHORT_DISTANCE, RADIUS = 1.0, 0.3, 0.5  # m
ANGLE, SMALL_ANGLE = math.pi / 2, math.pi / 6  # rad
DURATION = 3.0  # s, on the spot

_CREEP = 0.001  # m/s, since a walk needs some speed to be one
_AXES = {FORWARD: (1, 0), BACK: (-1, 0), LEFT: (0, 1), RIGHT: (0, -1)}


class Walks:
    """`pace` is a factor on his usual speed. Marks are used at that speed, as they end exactly."""

    def __init__(self, character: Character, details: Details, pace: float) -> None:
        self._character, self._details, self._pace = character, details, pace
        self._measures, self._size = details.measures, length_scale(character)
        self._side = -1 if RIGHT in details.ways else 1

    def walk(self) -> Action:
        """Left and right are sideways: he keeps facing the same way."""
        details, measures = self._details, self._measures
        ways = sorted(details.ways & _AXES.keys())
        if not ways and details.ways and "distance" in measures:
            raise Impossible("he can only move along the floor")
        if not ways:
            words = set(details.action.split())
            sideways = words & {"sidestep", "sideways", "side", "aside", "strafe"}
            ways = [LEFT if sideways else BACK if words & {"retreat", "reverse"} else FORWARD]
        way = np.append(np.sum([_AXES[name] for name in ways], axis=0), 0.0)
        if not way.any():
            raise Impossible("those directions cancel; ask for one, and then the other")
        way /= np.linalg.norm(way)
        distance = measures.get("distance")
        if "number" in measures:  # "30 cn" must not become 30 m
            raise Impossible(f"give {measures['number']:g} a unit, such as m, cm or steps")
        if "angle" in measures:
            raise Impossible("a walk takes no angle; ask for a turn, and then the walk")
        if distance is not None and distance < 0:
            way, distance = -way, -distance
        speed = self._speed(way, distance)
        steps = measures.get("steps", 1 if details.action in ("step", "sidestep") else None)
        if distance is None and (seconds := measures.get("duration")) is not None:
            distance = speed * seconds
        elif distance is None and steps is not None:
            distance = speed * self._stepping(speed * way, steps * (2 if way[1] else 1))
        elif distance is None:
            distance = self._size * (SHORT_DISTANCE if details.little else DISTANCE)
        if not 0 < distance <= LONGEST:
            raise Impossible(f"a walk is above 0 and at most {LONGEST:g} m")
        reading = f"walk {distance:.3g} m {' and '.join(ways)}"
        reading += f" (steps: {steps:g})" if steps else ""
        action = _timed(reading, speed * way, distance / speed)
        if self._plain and way[0] == 1:
            action.cues = [_mark(distance, 0.0)]
        return action

    def turn(self) -> Action:
        details, measures = self._details, self._measures
        angle = measures.get("angle", math.radians(measures.get("number", 0)) or None)
        words = set(details.action.split())
        about = words & {"around", "round", "about", "other", "opposite", "u", "away"}
        if angle is None and "duration" not in measures:
            angle = SMALL_ANGLE if details.little else ANGLE
            angle = math.pi if about or BACK in details.ways else angle
        side = -self._side if angle and angle < 0 and RIGHT not in details.ways else self._side
        rate = self._speed(np.array([0, 0, side]), angle and abs(angle))
        angle = rate * measures["duration"] if angle is None else abs(angle)
        if not angle:
            raise Impossible("a turn needs an angle above 0")
        reading = f"turn {math.degrees(angle):.0f}° {LEFT if side > 0 else RIGHT}"
        action = _timed(reading, np.array([0, 0, side * rate]), angle / rate)
        if self._plain and angle < math.pi + 1e-3:
            action.cues = [_mark(0.0, side * min(angle, 3.14))]  # short of π, to keep the side
        return action

    def walk_in_place(self) -> Action:
        creep, steps = np.array([_CREEP, 0, 0]), self._measures.get("steps")
        seconds = self._measures.get(
            "duration", self._stepping(creep, steps) if steps else DURATION
        )
        return _timed(f"walk on the spot for {seconds:.3g} s", creep, seconds)

    def circle(self) -> Action:
        radius = self._measures.get("distance", RADIUS * self._size)
        radius /= 2 if {"diameter", "wide", "across"} & set(self._details.action.split()) else 1
        if not 0 < math.tau * radius <= LONGEST:
            raise Impossible(f"a walk is above 0 and at most {LONGEST:g} m")
        way = np.array([1, 0, self._side / radius])
        speed = self._speed(way, None)
        seconds = self._measures.get("duration", math.tau * radius / speed)
        reading = f"walk a circle of radius {radius:.3g} m to the {RIGHT if way[2] < 0 else LEFT}"
        return _timed(reading, speed * way, seconds)

    def square(self) -> Action:
        side = self._measures.get("distance", DISTANCE * self._size)
        corners = side * np.array([[1, 0], [1, self._side], [0, self._side], [0, 0]])
        cue = {"path": corners.round(3).tolist(), "heading": 0.0, "frame": "base_link"}
        return Action(f"walk a square of {side:.3g} m", [cue], velocity=np.zeros(3))

    @property
    def _plain(self) -> bool:
        return self._pace == 1 and not self._measures.keys() & {"speed", "duration", "steps"}

    def _speed(self, way: Array, distance: float | None) -> float:
        """Along `way`, which is a velocity of one."""
        lowest, highest = self._character.commands.velocity.T
        top = float((np.where(way < 0, lowest, highest)[way != 0] / way[way != 0]).min())
        asked, seconds = self._measures.get("speed"), self._measures.get("duration")
        if distance and seconds:
            asked = distance / seconds
        if top <= 0:
            raise Impossible("he cannot move in that direction")
        if asked is not None and not 0 < asked <= top + 1e-9:
            raise Impossible(f"that is {asked:.3g} a second, and his fastest that way is {top:.3g}")
        return asked or top * min(CRUISE * self._pace, 1)

    def _stepping(self, velocity: Array, steps: float) -> float:
        """s that this many steps take."""
        gait = load_style(self._character)
        cycles = [sample.events.right_on for sample in gait.samples.values()]
        return float(steps * sample_weights(gait, velocity[None])[0] @ cycles / 2)


def walk_cue(velocity: Array, seconds: float) -> Cue:
    speeds = zip(
        ("forward", "left", "turn"),
        np.trunc(1e3 * velocity + 1e-6 * np.sign(velocity)) / 1e3,
        strict=True,
    )
    return {"walk": {axis: float(x) for axis, x in speeds if x}, "duration": round(seconds, 2)}


def _timed(reading: str, velocity: Array, seconds: float) -> Action:
    return Action(reading, [walk_cue(velocity, seconds)], seconds, velocity)


def _mark(forward: float, heading: float) -> Cue:
    return {"mark": [round(forward, 3), 0], "heading": round(heading, 3), "frame": "base_link"}
