"""What walking and standing ask of each body joint: angle, speed and torque."""

from dataclasses import dataclass

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character, JointGroup
from olaf_core.rotations import from_euler, inverse, to_quaternion, to_rotation_vector, turn
from olaf_core.signals import Pose
from olaf_motion.dynamics import free_dynamics
from olaf_motion.generator import Generated, Plan, plan_cycles, reachable_cycles
from olaf_motion.kinematics import Kinematics
from olaf_motion.path_frame import arc
from olaf_motion.phase import to_seconds
from olaf_motion.standing import try_standing
from olaf_motion.style import Style
from olaf_motion.support import support_torque


@dataclass
class Demands:
    """With leading axes [velocities, phases] for a walk, and [poses, 1] for standing."""

    pose: Pose  # its joints may be beyond their ranges, which shows by how much
    speed: Array  # rad/s
    torque: Array  # N·m, of the motor
    available: Array  # N·m, at that speed and in that direction
    miss: Array  # m by which the worse sole misses its place
    plan: Plan | None = None  # of a walk

    def shares(self, character: Character) -> dict[str, Array]:
        """How much of each joint's `range`, `speed` and `torque` is used. Above 1 is too much."""
        body = character.body
        middle, half = (body.upper + body.lower) / 2, (body.upper - body.lower) / 2
        # Near top speed nothing is available, and the share would say nothing.
        lacking = (np.abs(self.torque) - self.available) / body.max_torque
        return {
            "range": np.abs(self.pose.joints - middle) / half,
            "speed": np.abs(self.speed) / speed_limit(body),
            "torque": 1 + lacking,
        }


def speed_limit(joints: JointGroup) -> Array:
    return np.minimum(joints.max_speed, [actuator.top_speed for actuator in joints.actuators])


def walking_demands(
    character: Character, style: Style, velocity: Array, phases: int = 60
) -> Demands:
    phase = np.arange(phases) / phases
    return _demands(character, plan_cycles(character, style, velocity, phase, limited=False))


def driven_cycles(character: Character, style: Style, velocity: Array, phase: Array) -> Generated:
    """`generate_cycles` with all the torque that the motors need and have.

    A hobby servo's gears have more inertia than its leg, and without this it would not lift a foot.
    """
    plan = reachable_cycles(character, style, velocity, phase)
    demands = _demands(character, plan)
    torque = demands.torque.clip(-demands.available, demands.available)
    return Generated(plan.pose, plan.gait.durations, torque)


def _demands(character: Character, plan: Plan) -> Demands:
    """Rates are differences over a tick, since the drives are sent nothing finer."""
    pose, steps = plan.pose, plan.steps
    before, after = (_shifted(plan, seconds) for seconds in (-TICK, TICK))
    rate_before, rate_after = _rate(before, pose), _rate(pose, after)
    rate, change = (rate_before + rate_after) / 2, (rate_after - rate_before) / TICK
    force, torque = free_dynamics(character, _coordinates(pose), rate, change)
    torque[..., : len(character.legs)] += support_torque(
        Kinematics(character),
        pose,
        steps.load[..., None] * force[:, :, None],
        np.insert(steps.under_foot, 2, 0, axis=-1),
    )
    speed = rate[..., 6:]
    armature, static, viscous = np.array(
        [[a.armature, a.static_friction, a.viscous_friction] for a in character.body.actuators]
    ).T
    torque += armature * change[..., 6:] + static * np.sign(speed.round(6)) + viscous * speed
    available = _available(character.body, np.sign(torque) * speed)
    return Demands(pose, speed, torque, available, plan.miss, plan)


def standing_demands(character: Character, torso: Array, neck: Array) -> Demands:
    """For rows of torso (roll, pitch, yaw, height) and neck commands, held still."""
    rows, miss = try_standing(character, torso, neck, limited=False)
    pose = Pose(rows.position[:, None], rows.attitude[:, None], rows.joints[:, None])
    still = np.zeros((len(torso), 1, 6 + len(character.body)))
    force, torque = free_dynamics(character, _coordinates(pose), still, still)
    feet = np.outer([0.5, -0.5], [0, character.file.stance.width, 0])
    shared = np.stack([force / 2, force / 2], -2)
    torque[..., : len(character.legs)] += support_torque(Kinematics(character), pose, shared, feet)
    speed = still[..., 6:]
    return Demands(pose, speed, torque, _available(character.body, speed), miss[:, None])


def _available(joints: JointGroup, along: Array) -> Array:
    """For a speed `along` the torque. Back EMF does not limit braking."""
    peak, corner, top = np.array(
        [[a.peak_torque, a.corner_speed, a.top_speed] for a in joints.actuators]
    ).T
    return np.clip(peak * (top - along) / (top - corner), 0, joints.max_torque)


def _shifted(plan: Plan, seconds: float) -> Pose:
    """The poses some seconds later, seen from where the path frame is now."""
    gait, pose = plan.gait, plan.pose
    times = to_seconds(gait.phase, gait.durations[:, None])
    values = np.dstack([pose.position, pose.attitude, pose.joints])
    later = np.empty_like(values)
    for row, (time, cycle) in enumerate(zip(times, gait.durations.sum(-1), strict=True)):
        place = np.interp((time + seconds) % cycle, np.append(time, cycle), range(len(time) + 1))
        index, share = place.astype(int), (place % 1)[:, None]
        first, second = (values[row].take(index + i, axis=0, mode="wrap") for i in (0, 1))
        later[row] = first + share * (second - first)
    path = arc(gait.velocity, seconds)[:, None]
    position = turn(later[..., :3], path[..., 2]) + path * [1, 1, 0]
    return Pose(position, later[..., 3:6] + path * [0, 0, 1], later[..., 6:])


def _rate(first: Pose, second: Pose) -> Array:
    spin = to_rotation_vector(inverse(from_euler(first.attitude)) @ from_euler(second.attitude))
    return np.dstack([second.position - first.position, spin, second.joints - first.joints]) / TICK


def _coordinates(pose: Pose) -> Array:
    return np.dstack([pose.position, to_quaternion(from_euler(pose.attitude)), pose.joints])
