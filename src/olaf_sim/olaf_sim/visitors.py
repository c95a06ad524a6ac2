"""Simulated visitors, who approach, circle, crouch, linger, stroll and leave.

They are heads with no physics. A place on the floor is a complex number x + iy, in m of `world`.
"""

import cmath
import math
from collections.abc import Iterator

import numpy as np

from olaf_core import Array

MAX_VISITORS = 100
SIGHT = 6.0  # m from the robot, beyond which a visitor is not tracked
PERSONAL_SPACE = 0.8  # m; a visitor who walks keeps this far from the robot
STAY = 30.0  # s that a visitor stays where they were put

_DRAG_GAP = 0.5  # s without a move that ends a drag
_STAGE = 2.5  # m from the origin, within which they stroll
_ODDS = {"approach": 3, "circle": 2, "crouch": 2, "linger": 2, "stroll": 3, "leave": 1}
_CROUCHING = 0.6  # m/s of the head, up or down


class Visitor:
    """One person. Each activity is a generator that yields once a step."""

    def __init__(self, random: np.random.Generator) -> None:
        self._random = random
        self._robot, self._elapsed = 0j, 0.0
        self.place = self._anywhere(random.uniform(2.5, 4.0))
        self.facing = cmath.phase(-self.place)  # rad
        self._become_another()
        self.moving = False
        self.activity, self._doing = "approach", self._approach()

    def step(self, elapsed: float, robot: complex) -> None:
        """Go on for `elapsed` seconds, with the robot at the place `robot`."""
        self._robot, self._elapsed, self.moving = robot, elapsed, False
        while next(self._doing, True):
            odds = np.array(list(_ODDS.values()))
            self.activity = str(self._random.choice(list(_ODDS), p=odds / odds.sum()))
            self._doing = getattr(self, f"_{self.activity}")()
        wanted = self._stature * (0.55 if self.activity == "crouch" else 1)
        most = _CROUCHING * elapsed
        self.height += min(max(wanted - self.height, -most), most)

    def put(self, place: complex) -> None:
        self.place, self.activity, self._doing = place, "linger", self._stand(STAY, 0.0)

    def _become_another(self) -> None:
        self._stature = self.height = self._random.uniform(1.0, 1.8)  # m, of the head
        self._speed = self._random.uniform(0.5, 1.1)  # m/s

    def _anywhere(self, radius: float) -> complex:
        return cmath.rect(radius, self._random.uniform(-math.pi, math.pi))

    def _move(self, direction: complex, speed: float) -> None:
        self.facing, self.moving = cmath.phase(direction), True
        away = self.place - self._robot
        step = cmath.rect(speed * self._elapsed, self.facing)
        if abs(away + step) < min(PERSONAL_SPACE, abs(away)):  # they go round him
            step = cmath.rect(abs(step), cmath.phase(away) + 1.2)
        self.place += step

    def _steps(self, seconds: float) -> Iterator[None]:
        while seconds > 0:
            yield
            seconds -= self._elapsed

    def _stand(self, seconds: float, looks_aside: float) -> Iterator[None]:
        for _ in self._steps(seconds):
            self.facing = cmath.phase(self._robot - self.place) + looks_aside
            yield

    def _walk_to(self, goal: complex) -> Iterator[None]:
        for _ in self._steps(2 + abs(goal - self.place) / self._speed):
            if abs(goal - self.place) < 0.2:
                return
            self._move(goal - self.place, self._speed)
            yield

    def _approach(self) -> Iterator[None]:
        near = self._random.uniform(PERSONAL_SPACE + 0.1, 1.6)
        while abs(self._robot - self.place) > near:
            self._move(self._robot - self.place, self._speed)
            yield
        yield from self._stand(self._random.uniform(2, 6), 0.0)

    def _circle(self) -> Iterator[None]:
        radius, way = self._random.uniform(1.1, 2.0), self._random.choice([-1, 1])
        for _ in self._steps(self._random.uniform(5, 14)):
            inwards = self._robot - self.place
            aside = way * (math.pi / 2 - math.atan(abs(inwards) - radius))
            self._move(inwards * cmath.rect(1, aside), self._speed / 2)
            yield

    def _crouch(self) -> Iterator[None]:
        return self._stand(self._random.uniform(4, 10), 0.0)

    def _linger(self) -> Iterator[None]:
        return self._stand(self._random.uniform(3, 12), self._random.normal(0, 1.2))

    def _stroll(self) -> Iterator[None]:
        yield from self._walk_to(self._anywhere(_STAGE * math.sqrt(self._random.random())))
        yield from self._stand(self._random.uniform(2, 8), 0.0)

    def _leave(self) -> Iterator[None]:
        yield from self._walk_to(self.place + cmath.rect(SIGHT, self._away()))
        yield from self._stand(self._random.uniform(2, 6), math.pi)
        self._become_another()
        self.activity = "approach"
        yield from self._approach()

    def _away(self) -> float:
        return cmath.phase(self.place - self._robot) + self._random.uniform(-0.5, 0.5)


class Visitors:
    """`count` visitors around one robot. The same `seed` gives them the same whims."""

    def __init__(self, count: int, seed: int | list[int] = 0) -> None:
        self.each = [Visitor(random) for random in np.random.default_rng(seed).spawn(count)]
        self._robot, self._since_drag = 0j, math.inf

    def step(self, elapsed: float, robot: complex) -> None:
        """Go on for `elapsed` seconds, with the robot at the place `robot`."""
        self._robot = robot
        self._since_drag += elapsed
        for visitor in self.each:
            visitor.step(elapsed, robot)

    def drag(self, place: complex) -> None:
        """Put the nearest visitor there. Calls in quick succession move the same one."""
        if self._since_drag > _DRAG_GAP:
            self._dragged = min(self.each, key=lambda visitor: abs(visitor.place - place))
        self._since_drag = 0.0
        self._dragged.put(place)

    def heads(self) -> tuple[Array, Array]:
        """Of those in sight, in `world`: positions [n, 3], and unit vectors of where they face."""
        seen = [each for each in self.each if abs(each.place - self._robot) < SIGHT]
        positions = [(each.place.real, each.place.imag, each.height) for each in seen]
        facing = [(math.cos(each.facing), math.sin(each.facing), 0) for each in seen]
        return np.reshape(positions, (-1, 3)), np.reshape(facing, (-1, 3))
