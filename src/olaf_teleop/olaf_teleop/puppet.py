"""What the operator asks for in one tick."""

from dataclasses import dataclass

from olaf_core import Array


@dataclass(frozen=True)
class Puppet:
    """The fields of `olaf_msgs/PuppetInput`. Sticks run from -1 to 1."""

    velocity: Array  # forward and left in m/s, turn in rad/s
    walk: bool  # even at zero velocity
    posture: Array  # torso roll, pitch, yaw and height
    gaze: Array  # left and up
    head_roll: float  # positive tilts it to his right
    presses: int  # goes up by one with each press of a clip button
    clip: str  # of the newest press; empty cancels
