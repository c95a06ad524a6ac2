"""The DCM tracker, and what each part of the body is to do.

With the error e = ξ − ξ_ref and a = Ω²/ω, the pivot is moved to r = p + (1 + k/a) e + (kᵢ/a) ∫e,
which makes ė = −k e − kᵢ ∫e. The centre of mass is then to accelerate at Ω² (x − r).
"""

from dataclasses import dataclass

import numpy as np

from olaf_core import GRAVITY, TICK, Array
from olaf_core.character import Character
from olaf_core.rotations import from_euler, from_rotation_vector, inverse, to_rotation_vector
from olaf_motion.phase import smoothstep
from olaf_motion.size import length_scale, speed_scale
from olaf_policy.controllers.dcm.preview import CENTRE, FEET, TORSO, Preview
from olaf_policy.controllers.dcm.sensing import Sensed
from olaf_policy.controllers.dcm.stepping import Footing

# At Olaf's size. Rates and lengths are scaled to the character's.
GAIN, INTEGRAL_GAIN = 5.0, 3.0  # k in 1/s, and kᵢ in 1/s²
MOST_INTEGRAL = 0.02  # m by which the integral may move the pivot
HEIGHT_GAIN = 2.0  # of Ω², on the error of the DCM's height
TORSO_GAINS = 120.0, 12.0  # 1/s² and 1/s
# The joints' PD pulls the centre of mass this share of the way to its plan, from at most this far,
# in m. The rest is left to the feed-forward torque, so that he gives way to a shove. The second
# pair is for drives so stiff that they cannot be trusted with a torque.
HOLD, STIFF_HOLD = (0.5, 0.02), (1.0, 0.1)
# Shares of the torso's unplanned spin that a swinging leg makes up for, in angle and in speed.
# All of it would shake a light torso.
_SPIN_SHARES = 0.3, 0.7


@dataclass
class Goals:
    """For each robot. Tasks have the rows of `WholeBody`.

    Where there are two versions, the first is for a leg that carries him and so moves the torso.
    The second is for a leg in the air, which has to take the torso as it is.
    """

    torso: Array  # rotation, predicted
    tilt: Array  # rad, from that to the reference's
    centre: Array  # [n, 2 versions, 3]
    feet: Array  # [n, foot, 3]
    soles: Array  # [n, foot, 3, 3]
    velocity: Array  # [n, 2 versions, task]
    acceleration: Array  # [n, task]


def drive_stiffness(character: Character) -> float:
    """From 0 if the legs' kp is at most weight times height, to 1 if it is three times that."""
    toppling = character.mass * GRAVITY * character.standing_height
    return float(smoothstep(character.legs.kp.mean() / toppling, 1, 3))


class DcmTracker:
    def __init__(self, character: Character, count: int, delay: float) -> None:
        self._length, self._time = length_scale(character), speed_scale(character)
        self._delay, stiff = delay, drive_stiffness(character)
        self._hold, most = np.array([1 - stiff, stiff]) @ [HOLD, STIFF_HOLD]
        self._most_held = most * self._length
        self._integral = np.zeros((count, 2))  # m

    def reset(self, robots: Array | slice) -> None:
        self._integral[robots] = 0

    def goals(self, ahead: Preview, now: Sensed, footing: Footing) -> Goals:
        pace = footing.pace[:, None]
        velocity = ahead.velocity * pace[..., None]
        acceleration = ahead.acceleration * pace[..., None] ** 2
        acceleration[:, CENTRE, :3] = self._push(ahead, now, footing, velocity[:, CENTRE, 2])

        spin = now.spin - velocity[:, TORSO, 3:]
        turn = (velocity[:, TORSO, 3:] + _SPIN_SHARES[0] * spin) * self._delay
        torso = from_rotation_vector(turn) @ now.rotation
        tilt = to_rotation_vector(ahead.rotation[:, TORSO] @ inverse(torso))
        stiffness, damping = TORSO_GAINS[0] / self._time**2, TORSO_GAINS[1] / self._time
        acceleration[:, TORSO, 3:] += stiffness * tilt - damping * spin

        velocity[:, FEET, [0, 1, 5]] += footing.speeds
        velocity[:, CENTRE, :2] = now.velocity[:, :2]
        speeds = _tasks(velocity, ahead.joints[:, 1] * pace)[:, None].repeat(2, 1)
        speeds[:, 1, 3:6] += _SPIN_SHARES[1] * spin
        centre = now.centre[:, None].repeat(2, 1)
        centre[:, 0, 2] = ahead.position[:, CENTRE, 2]
        most, frequency = self._most_held, ahead.frequency[:, None]
        behind = ahead.centre + footing.centre - now.centre[:, :2]
        slow = (ahead.dcm - ahead.centre) * pace - now.velocity[:, :2] / frequency
        centre[:, 0, :2] += self._hold * behind.clip(-most, most)
        speeds[:, 0, :2] += self._hold * slow.clip(-most, most) * frequency
        return Goals(
            torso,
            tilt,
            centre,
            feet=ahead.position[:, FEET] + footing.offsets * [1, 1, 0],
            soles=from_euler(footing.offsets * [0, 0, 1]) @ ahead.rotation[:, FEET],
            velocity=speeds,
            acceleration=_tasks(acceleration, ahead.joints[:, 2] * pace**2),
        )

    def _push(self, ahead: Preview, now: Sensed, footing: Footing, climb: Array) -> Array:
        """The acceleration that the centre of mass is to have."""
        dcm, stiffness = now.dcm(ahead.frequency), ahead.stiffness[:, None]
        error, rate = dcm[:, :2] - ahead.dcm - footing.dcm, stiffness / ahead.frequency[:, None]
        self._integral += INTEGRAL_GAIN / self._time**2 / rate * error * TICK
        most = MOST_INTEGRAL * self._length
        self._integral = self._integral.clip(-most, most)
        pivot = ahead.pivot + (ahead.load[..., None] * footing.offsets[..., :2]).sum(1)
        pivot += (1 + GAIN / self._time / rate) * error + self._integral
        height = ahead.position[:, CENTRE, 2]
        sunk = height + climb / ahead.frequency - dcm[:, 2]
        lever = np.column_stack([now.centre[:, :2] - pivot, height + HEIGHT_GAIN * sunk])
        return stiffness * lever - [0, 0, GRAVITY]


def _tasks(parts: Array, joints: Array) -> Array:
    feet = parts[:, FEET].reshape(len(parts), 12)
    return np.hstack([parts[:, CENTRE, :3], parts[:, TORSO, 3:], feet, joints])
