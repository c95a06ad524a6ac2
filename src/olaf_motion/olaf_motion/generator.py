"""The gait generator: from a style and velocities to whole-body walking cycles.

Everything is in the path frame: x forward, y left and z up from the floor, moving at the commanded
velocity (forward and left in m/s, turn in rad/s). A cycle is two steps, and is periodic in that
frame. For V velocities and P phases at once:

1. `blending` mixes the style's samples into one set of parameters for each velocity.
2. `footsteps` places the soles, and gives each foot's load share λᵢ and centre of pressure pᵢ.
3. `pendulum` finds the centre of mass c whose centre of pressure is p = Σ λᵢ pᵢ.
4. `inverse_kinematics` finds the leg angles and torso position that meet the soles and c.
5. `support` gives the leg torques for the floor's force on each foot, Fᵢ = λᵢ m g ((c − p)/h, 1),
   where m is the robot's mass and h the height of its centre of mass when it stands.
"""

from dataclasses import dataclass

import numpy as np

from olaf_core import GRAVITY, Array
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_core.signals import Pose
from olaf_motion.blending import Blend, blend
from olaf_motion.footsteps import Footsteps, plan_footsteps
from olaf_motion.inverse_kinematics import MAX_MISS, balance
from olaf_motion.kinematics import Kinematics, Soles
from olaf_motion.pendulum import periodic_centre_of_mass
from olaf_motion.phase import to_seconds
from olaf_motion.standing import neutral_pose
from olaf_motion.style import Style, style_path
from olaf_motion.support import support_torque


@dataclass
class Generated:
    """Walking cycles at V velocities and P phases."""

    pose: Pose  # [V, P, ...], in the path frame
    durations: Array  # [V, 4] s between the contact events
    torque: Array  # [V, P, legs or all joints] N·m that the set points make up for


@dataclass
class Plan:
    """The steps from a style to its poses, at V velocities and P phases, in the path frame."""

    gait: Blend
    steps: Footsteps
    centre_of_mass: Array  # [V, P, 2]
    height: float  # m, of the pendulum
    pose: Pose  # [V, P, ...]
    miss: Array  # [V, P] m by which the worse sole misses its place


def plan_cycles(
    character: Character, style: Style, velocity: Array, phase: Array, limited: bool = True
) -> Plan:
    """Steps 1 to 4, for `velocity` [V, 3] and `phase` [P].

    A foot out of reach shows in `Plan.miss`. Unless `limited`, the legs may leave their ranges.
    """
    kinematics, standing = Kinematics(character), neutral_pose(character)
    gait = blend(style, character.neck.names, velocity, phase)
    steps = plan_footsteps(gait, kinematics)
    height = character.standing_height + kinematics.centre_of_mass(standing.joints)[0, 2]
    centre_of_mass = periodic_centre_of_mass(
        steps.pressure,
        to_seconds(phase, gait.durations[:, None]),
        gait.durations.sum(-1),
        velocity,
        height,
    )
    position = np.dstack([centre_of_mass, character.standing_height + gait.pelvis_height])
    legs = np.tile(standing.joints[0, : len(character.legs)], (len(velocity), len(phase), 1))
    start = Pose(_rows(position), _rows(gait.attitude), _rows(np.dstack([legs, gait.neck])))
    soles = Soles(_rows(steps.soles.position), _rows(steps.soles.rotation))
    pose, miss = balance(character, start, soles, _rows(centre_of_mass), limited)
    shape = (len(velocity), len(phase), -1)
    cycles = Pose(pose.position.reshape(shape), gait.attitude, pose.joints.reshape(shape))
    return Plan(gait, steps, centre_of_mass, height, cycles, miss.reshape(shape[:2]))


def reachable_cycles(character: Character, style: Style, velocity: Array, phase: Array) -> Plan:
    """`plan_cycles`, raising `OlafError` if a sole misses its place by more than `MAX_MISS`."""
    plan = plan_cycles(character, style, velocity, phase)
    miss = plan.miss
    if miss.max() > MAX_MISS:
        forward, left, turn = velocity[miss.argmax() // len(phase)]
        raise OlafError(
            f"{style_path(character)}: a foot is {miss.max():.3f} m out of reach at forward"
            f" {forward:.2f} m/s, left {left:.2f} m/s and turn {turn:.2f} rad/s;"
            " lower the pelvis, shorten the cycle or narrow commands.velocity"
        )
    return plan


def generate_cycles(character: Character, style: Style, velocity: Array, phase: Array) -> Generated:
    """All five steps, for `velocity` [V, 3]. `phase` [P] must rise from 0 and cover the cycle."""
    plan = reachable_cycles(character, style, velocity, phase)
    steps = plan.steps
    # The pendulum's force points from the centre of pressure to the centre of mass.
    lean = np.insert((plan.centre_of_mass - steps.pressure) / plan.height, 2, 1, axis=-1)
    force = character.mass * GRAVITY * steps.load[..., None] * lean[:, :, None]
    point = np.insert(steps.under_foot, 2, 0, axis=-1)
    torque = support_torque(Kinematics(character), plan.pose, force, point)
    return Generated(plan.pose, plan.gait.durations, torque)


def _rows(array: Array) -> Array:
    return array.reshape(-1, *array.shape[2:])
