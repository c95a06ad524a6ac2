"""The typed character, file reading, rotations and errors."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]

TICK = 0.02  # s, the period of the policies and of everything that feeds them
GRAVITY = 9.81  # m/s²
