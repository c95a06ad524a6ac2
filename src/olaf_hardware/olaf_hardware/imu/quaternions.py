"""Unit quaternions (w, x, y, z) in plain floats. On one sample, NumPy costs ten times as much."""

import math

from olaf_hardware.imu.sample import Vector


def multiply(first: Vector, second: Vector) -> Vector:
    """The Hamilton product, normalised and with w ≥ 0."""
    (w, x, y, z), (a, b, c, d) = first, second
    product = (
        w * a - x * b - y * c - z * d,
        w * b + x * a + y * d - z * c,
        w * c - x * d + y * a + z * b,
        w * d + x * c - y * b + z * a,
    )
    return scaled(product, math.copysign(1 / math.hypot(*product), product[0]))


def turned(orientation: Vector, turn: Vector) -> Vector:
    """The orientation after a turn, which is a rotation vector in the body's own axes, rad."""
    angle = math.hypot(*turn) or 1e-12
    return multiply(orientation, (math.cos(angle / 2), *scaled(turn, math.sin(angle / 2) / angle)))


def turn_between(before: Vector, after: Vector) -> Vector:
    """The inverse of `turned`: the shortest turn from one orientation to another."""
    if before == after:  # rounding must not make a frozen orientation seem to move
        return (0.0, 0.0, 0.0)
    w, *axis = multiply((-before[0], *before[1:]), after)
    sine = math.hypot(*axis) or 1e-12
    return scaled(tuple(axis), 2 * math.atan2(sine, w) / sine)


def upward(orientation: Vector) -> Vector:
    """The world's z axis in the body's axes."""
    w, x, y, z = orientation
    return (2 * (x * z - w * y), 2 * (y * z + w * x), w * w - x * x - y * y + z * z)


def scaled(vector: Vector, factor: float) -> Vector:
    return tuple([part * factor for part in vector])


def added(first: Vector, second: Vector, factor: float = 1.0) -> Vector:
    """first + factor × second"""
    return tuple([a + factor * b for a, b in zip(first, second, strict=True)])


def cross(first: Vector, second: Vector) -> Vector:
    (x, y, z), (a, b, c) = first, second
    return (y * c - z * b, z * a - x * c, x * b - y * a)


def angle_between(first: Vector, second: Vector) -> float:
    """Of two vectors of any length, rad."""
    dot = sum(a * b for a, b in zip(first, second, strict=True))
    return math.atan2(math.hypot(*cross(first, second)), dot)
