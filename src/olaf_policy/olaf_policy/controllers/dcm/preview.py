"""The reference and the plan, at the moment at which this tick's targets will act."""

from dataclasses import dataclass

import numpy as np

from olaf_core import GRAVITY, TICK, Array
from olaf_core.rotations import from_euler, inverse, rotate, to_rotation_vector, turn
from olaf_motion import phase as phases
from olaf_motion.kinematics import Kinematics
from olaf_motion.path_frame import arc
from olaf_policy.controllers.dcm.plan import plan_gait
from olaf_policy.reference import Motions, Reference
from olaf_policy.skills.walk import Walk

CENTRE, TORSO, FEET = 0, 1, slice(2, 4)  # the rows of `Preview.position` and `rotation`

_SWITCH = phases.DOUBLE_SUPPORT / 2  # the phase at which the weight counts as on the other foot
_AROUND = np.array([-TICK, 0, TICK, 0])  # s; the fourth sample is moved to the next switch


@dataclass
class Preview:
    """For each robot, in its path frame as it is now. Rates are at the gait's own pace.

    The four parts are the centre of mass, the torso and both soles. Rates are [n, part, 6], linear
    and then angular. The centre of mass is given the torso's rotation.
    """

    position: Array  # [n, part, 3]
    rotation: Array  # [n, part, 3, 3]
    velocity: Array
    acceleration: Array
    joints: Array  # [n, 3, joint]: angles, speeds and accelerations
    # As in `Plan`:
    dcm: Array
    pivot: Array
    centre: Array
    frequency: Array
    stiffness: Array
    # Of the step:
    walking: Array
    load: Array  # [n, foot], its share of the weight
    down: Array  # [n, foot]
    swung: Array  # [n, foot], the share of its swing that is done; 0 on the floor
    stance: Array  # the foot that carries him until the next switch
    until_switch: Array  # s
    until_landing: Array  # s; 0 once the other foot is down
    stride: Array  # [n, 2] m, from the stance foot to the other at that switch


class Previewer:
    """Walks are looked up ahead in their tables. Any other skill is extrapolated, on both feet."""

    def __init__(self, gaits: list[Motions]) -> None:
        self._kinematics = Kinematics(gaits[0].character)
        self._plans = {motions: plan_gait(motions) for motions in gaits}

    def __deepcopy__(self, memo: object) -> "Previewer":
        return self  # it never changes

    def look(self, reference: Reference, lead: Array) -> Preview:
        """`lead` is how far ahead, in seconds of the gait."""
        count, pose, rate = len(lead), reference.pose, reference.rate
        times = lead[:, None] + _AROUND
        now, change = (np.hstack([p.position, p.attitude, p.joints])[:, None] for p in (pose, rate))
        poses = now + change * times[..., None]
        plan, phase = np.zeros((count, 8)), np.zeros(count)
        until, walking = np.zeros((count, 2)), np.zeros(count, dtype=bool)
        for skill, robots in reference.in_charge():
            if isinstance(skill, Walk):
                walking |= robots
                found = self._walk(skill.motions, reference, robots, times[robots])
                times[robots], poses[robots], plan[robots], phase[robots], until[robots] = found
                poses[robots] += reference.fading[robots, None]

        position, rotation = self._parts(poses, arc(reference.path_velocity[:, None], times))
        turns = to_rotation_vector(rotation[:, 1:3] @ inverse(rotation[:, :2]))
        moves = np.concatenate([position[:, 1:3] - position[:, :2], turns], -1) / TICK
        speeds = (poses[:, 1:3, 6:] - poses[:, :2, 6:]) / TICK
        velocity, centre = (moves[:, 0] + moves[:, 1]) / 2, position[:, 1, CENTRE]
        joints = poses[:, 1, 6:], speeds.sum(1) / 2, (speeds[:, 1] - speeds[:, 0]) / TICK

        path = arc(reference.path_velocity, lead)
        points = turn(plan[:, :6].reshape(-1, 3, 2), path[:, 2:]) + path[:, None, :2]
        plan[:, :6] = points.reshape(-1, 6)
        if not walking.all():
            natural = np.sqrt(GRAVITY / centre[:, 2:])
            dcm = centre[:, :2] + velocity[:, CENTRE, :2] / natural
            plan[~walking] = np.hstack([dcm, centre[:, :2], centre[:, :2], natural, natural**2])[
                ~walking
            ]

        own = np.where(walking[:, None], phases.foot_phase(phase), _SWITCH)
        rise = np.minimum(own, phases.STANCE - own) / phases.DOUBLE_SUPPORT
        stance = ((phase - _SWITCH) % 1 < 0.5).astype(int)
        apart = position[:, 3, 2, :2] - position[:, 3, 3, :2]
        return Preview(
            position[:, 1],
            rotation[:, 1],
            velocity,
            (moves[:, 1] - moves[:, 0]) / TICK,
            np.stack(joints, 1),
            dcm=plan[:, :2],
            pivot=plan[:, 2:4],
            centre=plan[:, 4:6],
            frequency=plan[:, 6],
            stiffness=plan[:, 7],
            walking=walking,
            load=phases.smoothstep(rise),
            down=own < phases.STANCE,
            swung=np.maximum(own - phases.STANCE, 0) / (1 - phases.STANCE),
            stance=stance,
            until_switch=until[:, 0],
            until_landing=until[:, 1],
            stride=apart * (2 * stance[:, None] - 1),
        )

    def _walk(
        self, motions: Motions, reference: Reference, robots: Array, times: Array
    ) -> tuple[Array, ...]:
        """The samples' times and poses; then the plan, the phase, and the times until events."""
        smooth, samples = reference.command, times.shape[1]
        cycles = motions.gait.at(smooth.velocity[robots].repeat(samples, 0))
        durations = cycles.durations.reshape(-1, samples, 4)
        phase = phases.advance(reference.phase[robots, None], durations, times)
        ahead = phase[:, 1]
        switch = ahead + (_SWITCH - ahead) % 0.5
        events = np.stack([ahead, switch, np.maximum(switch - _SWITCH, ahead)], 1) % 1
        at = phases.to_seconds(events, durations[:, :1])
        until = (at[:, 1:] - at[:, :1]) % durations[:, 0].sum(-1, keepdims=True)
        neck = smooth.neck[robots, None]
        neck = neck + (smooth.ahead(TICK)[1][robots, None] - neck) * times[..., None] / TICK
        phase[:, 3], times[:, 3] = events[:, 1], times[:, 1] + until[:, 0]
        pose = cycles.pose(phase.ravel(), neck.reshape(phase.size, neck.shape[-1]))
        poses = np.hstack([pose.position, pose.attitude, pose.joints]).reshape(*phase.shape, -1)
        plan = cycles.look_up(self._plans[motions], phase.ravel())[1::samples]
        return times, poses, plan, ahead, until

    def _parts(self, poses: Array, path: Array) -> tuple[Array, Array]:
        """Where the four parts are, for poses in the path frames `path`."""
        torso = from_euler(poses[..., 3:6] + path * [0, 0, 1])[:, :, None]
        origin = turn(poses[..., :3], path[..., 2]) + path * [1, 1, 0]
        joints = poses[..., 6:]
        soles, centre = self._kinematics.soles(joints), self._kinematics.centre_of_mass(joints)
        local = np.concatenate([centre[:, :, None], 0 * centre[:, :, None], soles.position], 2)
        rotation = np.concatenate([torso, torso, torso @ soles.rotation], 2)
        return origin[:, :, None] + rotate(torso, local), rotation
