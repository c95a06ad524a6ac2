"""From footwork to a balanced pose at every tick.

1. The footwork is made to begin and end standing, with the feet side by side.
2. `soles` places the feet, and gives the centre of pressure p.
3. A linear inverted pendulum gives the centre of mass c, from p = c − (h/g) c̈.
4. Inverse kinematics finds the leg angles and the pelvis's place that meet the soles and c. The
   pelvis sinks where a foot would be out of reach.
5. The whole body's inverse dynamics give the true centre of pressure, which also feels a bow and a
   swinging leg. Steps 3 and 4 are done once more for its error (Kajita's dynamics filter).

The neck is left at zero, since gaze and other clips move it while the footwork plays.
"""

from dataclasses import dataclass

import numpy as np

from olaf_core import GRAVITY, TICK, Array
from olaf_core.character import Character
from olaf_core.rotations import from_euler, inverse, rotate, to_quaternion, to_rotation_vector
from olaf_core.signals import Pose
from olaf_motion.dynamics import generalised_forces
from olaf_motion.footwork import FEET, PELVIS, Footwork, Step, landings
from olaf_motion.footwork.reach import sinking
from olaf_motion.footwork.soles import TRAVEL_TIME, Feet, place_feet
from olaf_motion.inverse_kinematics import balance
from olaf_motion.kinematics import Kinematics
from olaf_motion.phase import smoothstep
from olaf_motion.size import speed_scale
from olaf_motion.support import support_torque

LEAD_IN = 20  # ticks before a clip's time zero, in which he shifts his weight for a first step

_SETTLE = 35  # ticks after the last move
_FADE = 40  # ticks in which curves that have not returned to zero do so
_CLOSING_PAUSE, _CLOSING_STEP = 0.1, 0.3  # s, at Olaf's size
_COMMITTED = 0.35  # s; his weight is already on its way for a step that is due so soon
_LEAST_LOAD = 0.3  # of the weight; with less, the centre of pressure means little
_MEMORY = 6.0  # time constants of the pendulum, beyond which it feels nothing


@dataclass
class Balanced:
    """Arrays are [ticks, ...], in the clip's frame."""

    feet: Feet
    pose: Pose
    miss: Array  # m by which the worse sole misses its place
    centre_of_mass: Array  # [ticks, 2] m
    speed: Array  # rad/s, of the body's joints
    force: Array  # N, of the floor
    pressure: Array  # [ticks, 2] m, the true centre of pressure
    torque: Array  # N·m, at the body's joints, without armature and friction


def completed(character: Character, footwork: Footwork, lead_in: int = LEAD_IN) -> Footwork:
    """With a lead-in from standing, curves that end at zero, a closing step and time to settle."""
    steps = [
        step._replace(at=step.at + lead_in * TICK, until=step.until + lead_in * TICK)
        for step in landings(footwork.steps)
    ]
    first, last = footwork.curves[[0, -1]]
    rising = smoothstep(np.arange(lead_in) / max(lead_in, 1))[:, None] * first
    fading = smoothstep(np.linspace(1, 0, _FADE * bool(last.any())))[:, None] * last
    curves = np.vstack([rising, footwork.curves, fading])
    moving = np.flatnonzero(curves[:, len(PELVIS) :].any(1))
    feet_done = max([0, *(step.until for step in steps), *moving[-1:] * TICK])
    places = dict.fromkeys(FEET, ((0.0, 0.0), 0.0)) | {s.foot: (s.to, s.turn) for s in steps}
    if places["left"] != places["right"]:
        ahead, scale = steps[-1], speed_scale(character)
        start = feet_done + _CLOSING_PAUSE * scale
        feet_done = start + _CLOSING_STEP * scale
        steps.append(Step(FEET[ahead.foot == "left"], start, feet_done, ahead.to, ahead.turn))
    ticks = max(len(curves) + _SETTLE // 3, round(feet_done / TICK) + _SETTLE)
    return Footwork(steps, np.pad(curves, ((0, ticks - len(curves)), (0, 0))))


def cut_short(character: Character, footwork: Footwork, tick: int, since: int) -> Footwork:
    """Completed footwork from tick `since`, which ends on both feet soon after `tick`."""
    now, start = tick * TICK, since * TICK
    steps = [
        step._replace(
            at=step.at - start, until=min(step.until, max(step.at, now) + TRAVEL_TIME) - start
        )
        for step in landings(footwork.steps)
        if step.at < now + _COMMITTED
    ]
    curves = footwork.curves[since : tick + _FADE + 1]
    kept = 1 - smoothstep(since + np.arange(len(curves)), tick, tick + _FADE)
    return completed(character, Footwork(steps, curves * kept[:, None]), lead_in=0)


def balanced(character: Character, footwork: Footwork, limited: bool = True) -> Balanced:
    """Steps 2 to 5. Unless `limited`, the legs may leave their ranges, which shows by how much."""
    kinematics, feet = Kinematics(character), place_feet(character, footwork)
    home = np.r_[character.legs.home, np.zeros(len(character.neck))]
    height = character.standing_height + kinematics.centre_of_mass(home)[2]
    centre = pendulum_path(feet.pressure, height)
    attitude = footwork.curves[:, :3] + np.outer(feet.heading.mean(1), [0, 0, 1])
    pelvis = character.standing_height + footwork.curves[:, 3] + feet.bounce
    under = centre - rotate(from_euler(attitude), kinematics.centre_of_mass(home))[:, :2]
    pose = Pose(np.column_stack([under, pelvis]), attitude, np.tile(home, (len(centre), 1)))
    pose.position[:, 2] -= sinking(character, pose, feet.soles)
    pose, miss = balance(character, pose, feet.soles, centre, limited)
    _, force, pressure, _ = _inverse_dynamics(character, pose)
    loaded = force[:, 2:] > _LEAST_LOAD * character.mass * GRAVITY
    # A leg that strains for a place out of reach jerks, and that is no force to plan for.
    error = np.clip((pressure - feet.pressure) * loaded, -height / 4, height / 4)
    centre -= pendulum_path(error, height)
    pose, miss = balance(character, pose, feet.soles, centre, limited)
    speed, force, pressure, torque = _inverse_dynamics(character, pose)
    shares = (feet.load * feet.contact)[..., None] * force[:, None]
    under_foot = np.insert(feet.under_foot, 2, 0, axis=-1)
    torque[:, : len(character.legs)] += support_torque(kinematics, pose, shares, under_foot)
    return Balanced(feet, pose, miss, centre, speed, force, pressure, torque)


def pendulum_path(pressure: Array, height: float) -> Array:
    """The one bounded path c with c − (h/g) c̈ = p, for p at every tick and constant beyond.

    It is p smoothed by exp(−|t| √(g/h)), so the mass starts to move before its support does.
    """
    lag = height / GRAVITY / TICK**2
    decay = (1 + 2 * lag - np.sqrt(1 + 4 * lag)) / (2 * lag)  # exact for second differences
    reach = round(_MEMORY * np.sqrt(lag))
    kernel = decay ** np.abs(np.arange(-reach, reach + 1))
    padded = np.pad(pressure, ((reach, reach), (0, 0)), mode="edge")
    return np.column_stack([np.convolve(axis, kernel / kernel.sum(), "valid") for axis in padded.T])


def _inverse_dynamics(character: Character, pose: Pose) -> tuple[Array, Array, Array, Array]:
    """Joint speeds, the floor's force and centre of pressure, and torques if the torso took it."""
    rotation = from_euler(pose.attitude)
    spin = to_rotation_vector(inverse(rotation[:-1]) @ rotation[1:])
    between = np.hstack([np.diff(pose.position, axis=0), spin, np.diff(pose.joints, axis=0)]) / TICK
    between = np.pad(between, ((1, 1), (0, 0)), mode="edge")
    rate, change = (between[1:] + between[:-1]) / 2, np.diff(between, axis=0) / TICK
    coordinates = np.hstack([pose.position, to_quaternion(rotation), pose.joints])
    forces = generalised_forces(character, coordinates, rate, change)
    force = forces[:, :3]
    moment = rotate(rotation, forces[:, 3:6]) + np.cross(pose.position * [0, 0, 1], force)
    weight = np.maximum(force[:, 2:], _LEAST_LOAD * character.mass * GRAVITY)
    pressure = pose.position[:, :2] + moment[:, [1, 0]] * [-1, 1] / weight
    return rate[:, 6:], force, pressure, forces[:, 6:]
