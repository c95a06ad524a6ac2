"""From faces in an image to heads around the robot."""

import math

import numpy as np

from olaf_core import Array

FACE_WIDTH = 0.15  # m, of an adult's box. A child's is smaller, so a child seems further away.


def locate(boxes: Array, size: tuple[int, int], field_of_view: float) -> Array:
    """Heads [n, 3] in m ahead of a pinhole camera, to its left and above it.

    `boxes` are the detector's, in an image of `size`, which spans `field_of_view` rad across.
    """
    focal_length = size[0] / 2 / math.tan(field_of_view / 2)  # pixels
    rays = np.column_stack([np.full(len(boxes), focal_length), np.divide(size, 2) - boxes[:, :2]])
    return rays * FACE_WIDTH / boxes[:, 2:3]
