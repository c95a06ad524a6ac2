"""Where the feet go over a cycle, with heel-toe roll, in the moving path frame."""

from dataclasses import dataclass

import numpy as np

from olaf_core import Array
from olaf_core.rotations import from_euler, turn
from olaf_motion.blending import Blend
from olaf_motion.kinematics import Kinematics, Soles
from olaf_motion.path_frame import arc
from olaf_motion.phase import DOUBLE_SUPPORT, STANCE, TOUCH_DOWN, foot_phase, smoothstep, to_seconds

MIN_GAP = 0.02  # m between the soles, sideways; the stance widens by itself to keep it

_SIDES = np.array([1.0, -1.0])
_FULL_ROLL = 0.2  # rad of roll that moves the centre of pressure all its way
_PRESSURE_TRAVEL = 0.6  # share of the way from the sole's centre to its edge
_ROUNDING = 0.4  # share of the swing height that smooths the change from toe pivot to heel pivot


@dataclass
class Footsteps:
    soles: Soles  # [V, P, 2, ...]
    load: Array  # [P, 2], each foot's share of the weight
    under_foot: Array  # [V, P, 2, 2], where on the floor each foot bears it

    @property
    def pressure(self) -> Array:
        """[V, P, 2], the planned centre of pressure."""
        return (self.load[..., None] * self.under_foot).sum(-2)


def plan_footsteps(gait: Blend, kinematics: Kinematics) -> Footsteps:
    """The soles' poses and loads over one cycle, in the path frame.

    A foot stays fixed on the floor through its stance, beside the place where the path frame is at
    mid-stance. It swings to the next such place along a smoothstep in time. Its share of the weight
    rises from 0 to 1 over one double support and falls over the next, so the shares sum to one.
    The stance is widened wherever the soles would come within `MIN_GAP` of each other.
    """
    steps = _plan(gait, gait.stance_width, kinematics)
    sideways = kinematics.corner_positions(steps.soles)[..., 1]
    gap = (sideways[:, :, 0].min(-1) - sideways[:, :, 1].max(-1)).min(1)
    return _plan(gait, gait.stance_width + np.maximum(MIN_GAP - gap, 0), kinematics)


def _plan(gait: Blend, width: Array, kinematics: Kinematics) -> Footsteps:
    own = foot_phase(gait.phase)
    half_length = kinematics.corners[:, 0, 0]
    flat = _flat_feet(gait, width)
    toe_off, heel_strike = gait.toe_off[:, None, None], gait.heel_strike[:, None, None]

    # The heel rises late in stance; the toe rises late in swing and is down soon after landing.
    heel_up = smoothstep(own, 0.44, 0.66) - smoothstep(own, 0.66, 0.9)
    toe_up = 1 - smoothstep(own, 0.0, 0.14) + smoothstep(own, 0.72, 0.98)
    pitch = toe_off * heel_up - heel_strike * toe_up

    # The foot turns about its lower edge, which stays where it is on the flat foot.
    offset = np.zeros(flat.shape)
    offset[..., 0] = np.sign(pitch) * half_length * (1 - np.cos(pitch))
    offset[..., 2] = np.hypot(half_length * np.sin(pitch), _ROUNDING * gait.swing_height)
    offset[..., 2] += (1 - _ROUNDING) * gait.swing_height
    position = turn(offset, flat[..., 2])
    position[..., :2] += flat[..., :2]
    rotation = from_euler(np.stack([np.zeros_like(pitch), pitch, flat[..., 2]], -1))

    along = np.clip(toe_off / _FULL_ROLL, -1, 1) * smoothstep(own, 0.3, 0.55)
    along -= np.clip(heel_strike / _FULL_ROLL, -1, 1) * (1 - smoothstep(own, 0.0, 0.25))
    ahead = np.stack([np.cos(flat[..., 2]), np.sin(flat[..., 2])], -1)
    under_foot = flat[..., :2] + (_PRESSURE_TRAVEL * half_length * along)[..., None] * ahead
    outwards = _SIDES[:, None] * ahead[..., ::-1] * [-1, 1]
    under_foot += gait.pressure_offset[:, None, None, None] * outwards
    load = smoothstep(own, 0, DOUBLE_SUPPORT) - smoothstep(own, STANCE - DOUBLE_SUPPORT, STANCE)
    return Footsteps(Soles(position, rotation), load, under_foot)


def _flat_feet(gait: Blend, width: Array) -> Array:
    """Planar poses [V, P, 2, 3]. Each foot is planted beside where the path is at mid-stance."""
    durations = gait.durations[:, None, :]
    cycle = durations.sum(-1)
    landing = to_seconds(TOUCH_DOWN, durations)
    stance = (to_seconds((TOUCH_DOWN + STANCE) % 1, durations) - landing) % cycle
    time = to_seconds(gait.phase, durations)
    # The margin keeps rounding at the moment of landing from wrapping to the previous cycle.
    since_landing = (time[..., None] - landing[:, None] + 1e-9) % cycle[..., None]
    swung = smoothstep((since_landing - stance[:, None]) / (cycle - stance)[:, None])
    until_midstance = stance[:, None] / 2 - since_landing + swung * cycle[..., None]
    path = arc(gait.velocity[:, None, None], until_midstance)
    beside = np.stack([np.zeros_like(width), width / 2, gait.splay], -1)[:, None] * _SIDES[:, None]
    return path + turn(np.broadcast_to(beside[:, None], path.shape), path[..., 2])
