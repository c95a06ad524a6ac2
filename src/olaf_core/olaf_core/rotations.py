"""Rotation matrices with any leading axes. Quaternions are w, x, y, z, as in MuJoCo.

These run in every control tick, where SciPy's `Rotation` costs too much to construct.
"""

import numpy as np

from olaf_core import Array

_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])  # of each axis


def _matrix(*entries: Array) -> Array:
    out = np.empty((*np.shape(entries[0]), 9))
    for i, entry in enumerate(entries):
        out[..., i] = entry
    return out.reshape(*out.shape[:-1], 3, 3)


def from_quaternion(quaternion: Array) -> Array:
    """The quaternion need not have unit length, but must not be zero."""
    scaled = quaternion * np.sqrt(2 / np.square(quaternion).sum(-1, keepdims=True))
    w, x, y, z = (scaled[..., i] for i in range(4))
    return _matrix(
        *(1 - y * y - z * z, x * y - w * z, x * z + w * y),
        *(x * y + w * z, 1 - x * x - z * z, y * z - w * x),
        *(x * z - w * y, y * z + w * x, 1 - x * x - y * y),
    )


def to_quaternion(rotation: Array) -> Array:
    """The unit quaternion with w ≥ 0."""
    trace = np.trace(rotation, axis1=-2, axis2=-1)
    # This is 4 q qᵀ. Every row is a multiple of q, and the longest is the most exact.
    outer = np.empty((*rotation.shape[:-2], 4, 4))
    outer[..., 0, 0] = 1 + trace
    outer[..., 0, 1:] = outer[..., 1:, 0] = 2 * _sine_axis(rotation)
    outer[..., 1:, 1:] = rotation + inverse(rotation) + (1 - trace)[..., None, None] * np.eye(3)
    best = np.diagonal(outer, axis1=-2, axis2=-1).argmax(-1)
    row = np.take_along_axis(outer, best[..., None, None], -2)[..., 0, :]
    return row / np.copysign(np.linalg.norm(row, axis=-1, keepdims=True), row[..., :1])


def from_euler(angles: Array) -> Array:
    """Roll, pitch and yaw about the fixed x, y and z axes (REP 103)."""
    cos, sin = np.cos(angles), np.sin(angles)
    cr, cp, cy = cos[..., 0], cos[..., 1], cos[..., 2]
    sr, sp, sy = sin[..., 0], sin[..., 1], sin[..., 2]
    return _matrix(
        *(cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr),
        *(sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr),
        *(-sp, cp * sr, cp * cr),
    )


def to_euler(rotation: Array) -> Array:
    angles = np.empty(rotation.shape[:-1])
    angles[..., 0] = np.arctan2(rotation[..., 2, 1], rotation[..., 2, 2])
    angles[..., 1] = -np.arcsin(np.clip(rotation[..., 2, 0], -1, 1))
    angles[..., 2] = heading(rotation)
    return angles


def from_rotation_vector(vector: Array) -> Array:
    half = np.linalg.norm(vector, axis=-1, keepdims=True) / 2
    return from_quaternion(np.concatenate([np.cos(half), vector * np.sinc(half / np.pi) / 2], -1))


def to_rotation_vector(rotation: Array) -> Array:
    """Axis times angle, for angles short of a half turn."""
    axis = _sine_axis(rotation)
    sine = np.linalg.norm(axis, axis=-1)
    angle = np.arctan2(sine, (np.trace(rotation, axis1=-2, axis2=-1) - 1) / 2)
    return axis * (angle / np.maximum(sine, 1e-12))[..., None]


def _sine_axis(rotation: Array) -> Array:
    return (rotation[..., _LAST, _NEXT] - rotation[..., _NEXT, _LAST]) / 2


def heading(rotation: Array) -> Array:
    """Yaw of the x axis, rad."""
    return np.arctan2(rotation[..., 1, 0], rotation[..., 0, 0])


def inverse(rotation: Array) -> Array:
    return rotation.swapaxes(-1, -2)


def rotate(rotation: Array, vector: Array) -> Array:
    return np.einsum("...ij,...j->...i", rotation, vector)


def unrotate(rotation: Array, vector: Array) -> Array:
    return np.einsum("...ji,...j->...i", rotation, vector)


def turn(vector: Array, yaw: Array) -> Array:
    """Rotate the first two components about z, and keep any others."""
    cos, sin = np.cos(yaw), np.sin(yaw)
    out = np.array(vector, dtype=float)
    out[..., 0] = cos * vector[..., 0] - sin * vector[..., 1]
    out[..., 1] = sin * vector[..., 0] + cos * vector[..., 1]
    return out


def cross(a: Array, b: Array) -> Array:
    """`np.cross`, at a fraction of its overhead."""
    return a[..., _NEXT] * b[..., _LAST] - a[..., _LAST] * b[..., _NEXT]


def wrap(angle: Array) -> Array:
    """The same angle within ±π."""
    return (angle + np.pi) % (2 * np.pi) - np.pi
