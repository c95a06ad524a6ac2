"""The motion to imitate. It owns the phase and the path frame, and times the switch."""

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.rotations import heading, turn
from olaf_core.signals import Command, Pose, TorsoState
from olaf_motion import path_frame
from olaf_motion import phase as phases
from olaf_motion.gait import Gait
from olaf_motion.standing import StandingPoses
from olaf_motion.style import load_style
from olaf_policy.smoothing import SmoothCommand

# s by which the targets lead the reference: the hold's tick, the filter and the mean delay.
LEAD = 0.03
LEFT_FIRST, RIGHT_FIRST = 0.0, 0.5  # the double supports before each foot's swing

_STOP_SPEED = 0.35  # m/s; any faster he is catching himself, and had better keep stepping


class Motions:
    """Everything that a character can be asked to imitate. It takes seconds to build."""

    def __init__(self, character: Character) -> None:
        self.character = character
        self.gait = Gait(character, load_style(character))
        self.standing = StandingPoses(character)


class Reference:
    def __init__(self, motions: Motions, count: int = 1) -> None:
        character = motions.character
        self._motions = motions
        self._drive_lag = float(np.mean(character.body.kd / character.body.kp))  # s
        self.command = SmoothCommand(character, count)
        self.walking = np.zeros(count, dtype=bool)
        self.began = np.ones(count, dtype=bool)  # whether this is a first tick in this mode
        self.phase = np.zeros(count)
        self.path = np.zeros((count, 3))
        self.pose = Pose(*(np.zeros((count, n)) for n in (3, 3, len(character.body))))
        self.rate = self.pose  # of the pose, over the last tick
        self.set_points = self.pose.joints  # what the targets are before the policy's residual
        self._fresh = np.ones(count, dtype=bool)
        self._durations = motions.gait.at(self.command.velocity).durations

    def reset(self, ids: Array, command: Command, phase: Array | float = LEFT_FIRST) -> None:
        """Start with `command`, which has a row for each of `ids`, already in force."""
        walk = command.walk[:, None]
        self.command.reset(ids, command.velocity * walk, command.torso * ~walk, command.neck)
        self.walking[ids], self.phase[ids], self._fresh[ids] = command.walk, phase, True

    def update(self, command: Command, torso: TorsoState, feet: Array) -> None:
        """Advance one tick. `feet` is the planar pose midway between the soles."""
        smooth, fresh = self.command, self._fresh
        # He stands upright before he walks, and slows to nothing before he stands.
        smooth.follow(
            command.velocity * (command.walk & self.walking)[:, None],
            command.torso * (~command.walk & ~self.walking)[:, None],
            command.neck,
        )
        self._switch(command, torso)
        self._pose()
        planar = np.column_stack([torso.position[:, :2], heading(torso.rotation)])
        walking = self.walking[:, None]
        path = np.where(
            walking,
            path_frame.integrate(self.path, smooth.velocity, TICK),
            path_frame.drift(self.path, feet, TICK),
        )
        if fresh.any():
            under_torso = planar - turn(self.pose.position * [1, 1, 0], planar[:, 2])
            path[fresh] = np.where(walking, under_torso, feet)[fresh]
        self.path = path_frame.keep_near(path, planar)
        fresh[:] = False

    def _switch(self, command: Command, torso: TorsoState) -> None:
        stopped, upright = self.command.at_rest()
        before = self.phase
        advanced = phases.advance(before, self._durations, TICK)
        self.phase = np.where(self.walking & ~self._fresh, advanced, before)
        settled = phases.DOUBLE_SUPPORT / 2  # the landing foot has taken its share
        both_down = (before % 0.5 < settled) & (self.phase % 0.5 >= settled)
        calm = np.linalg.norm(torso.velocity[:, :2], axis=-1) < _STOP_SPEED
        stop = self.walking & ~command.walk & stopped & both_down & calm
        start = ~self.walking & command.walk & upright
        # The foot on the side of the turn, or else of the sidestep, goes first.
        _, left, turning = command.velocity.T
        first = np.where(np.where(turning != 0, turning, left) < 0, RIGHT_FIRST, LEFT_FIRST)
        self.phase = np.where(start, first, self.phase)
        self.walking = self.walking ^ (start | stop)
        self.began = start | stop | self._fresh

    def _pose(self) -> None:
        smooth, walk = self.command, self.walking
        torso_ahead, neck_ahead = smooth.ahead(LEAD + self._drive_lag)
        now = np.empty((len(walk), 6 + self.set_points.shape[1]))
        self.set_points = np.empty_like(self.set_points)
        if walk.any():
            cycles = self._motions.gait.at(smooth.velocity[walk])
            self._durations[walk] = cycles.durations
            later = phases.advance(self.phase[walk], cycles.durations, LEAD)
            now[walk] = _flat(cycles.pose(self.phase[walk], smooth.neck[walk]))
            self.set_points[walk] = cycles.set_points(later, neck_ahead[walk])
        if not walk.all():
            standing, stand = self._motions.standing, ~walk
            now[stand] = _flat(standing.pose(smooth.torso[stand], smooth.neck[stand]))
            self.set_points[stand] = standing.pose(torso_ahead[stand], neck_ahead[stand]).joints
        rate = (now - _flat(self.pose)) / TICK * ~self.began[:, None]
        self.pose = Pose(now[:, :3], now[:, 3:6], now[:, 6:])
        self.rate = Pose(rate[:, :3], rate[:, 3:6], rate[:, 6:])

    @property
    def contact(self) -> Array:
        """[n, 2], whether each foot should be on the floor."""
        return phases.in_contact(self.phase) | ~self.walking[:, None]


def _flat(pose: Pose) -> Array:
    return np.hstack([pose.position, pose.attitude, pose.joints])
