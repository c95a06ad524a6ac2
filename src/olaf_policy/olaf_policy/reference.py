"""The motion to imitate. It owns the phase and the path frame, and times the switch."""

from copy import copy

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
_OVER_SWAY = (
    1.25  # the same, over the gait's own speed: a tall or lively one sways faster than that
)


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
        self._foreseen: tuple[bytes, Reference] | None = None  # for a command

    def reset(self, ids: Array, command: Command, phase: Array | float = LEFT_FIRST) -> None:
        """Start with `command`, which has a row for each of `ids`, already in force."""
        walk = command.walk[:, None]
        self.command.reset(ids, command.velocity * walk, command.torso * ~walk, command.neck)
        self.walking[ids], self.phase[ids], self._fresh[ids] = command.walk, phase, True
        self._foreseen = None

    def foresee(self, command: Command) -> "Reference | None":
        """What `update` will make of all but the path frame, unless a mode may begin with it.

        Nothing changes, but an `update` with this command is spared the work.
        """
        self._foreseen = None
        ahead = copy(self)
        ahead.command, ahead._durations = self.command.copy(), self._durations.copy()
        ahead._advance(command, calm=True)
        if ahead.began.any():
            return None
        self._foreseen = _key(command), ahead
        return ahead

    def update(self, command: Command, torso: TorsoState, feet: Array) -> None:
        """Advance one tick. `feet` is the planar pose midway between the soles."""
        foreseen, self._foreseen = self._foreseen, None
        if foreseen and foreseen[0] == _key(command):
            vars(self).update(vars(foreseen[1]))
        else:
            self._advance(command, self._calm(torso))
        smooth, fresh = self.command, self._fresh
        planar = np.column_stack([torso.position[:, :2], heading(torso.rotation)])
        walking = self.walking[:, None]
        path = self.path
        if walking.any():
            path = path_frame.integrate(self.path, smooth.velocity, TICK)
        if not walking.all():
            path = np.where(walking, path, path_frame.drift(self.path, feet, TICK))
        if fresh.any():
            under_torso = planar - turn(self.pose.position * [1, 1, 0], planar[:, 2])
            path[fresh] = np.where(walking, under_torso, feet)[fresh]
        self.path = path_frame.keep_near(path, planar)
        fresh[:] = False

    def _calm(self, torso: TorsoState) -> Array:
        speed, sway = np.hypot(*torso.velocity[:, :2].T), np.hypot(*self.rate.position[:, :2].T)
        return np.asarray(speed < np.maximum(_STOP_SPEED, _OVER_SWAY * sway))

    def _advance(self, command: Command, calm: Array | bool) -> None:
        # He stands upright before he walks, and slows to nothing before he stands.
        self.command.follow(
            np.where((command.walk & self.walking)[:, None], command.velocity, 0.0),
            np.where((~command.walk & ~self.walking)[:, None], command.torso, 0.0),
            command.neck,
        )
        self._switch(command, calm)
        self._pose()

    def _switch(self, command: Command, calm: Array | bool) -> None:
        stopped, upright = self.command.at_rest()
        before = self.phase
        advanced = phases.advance(before, self._durations, TICK)
        self.phase = np.where(self.walking & ~self._fresh, advanced, before)
        settled = phases.DOUBLE_SUPPORT / 2  # the landing foot has taken its share
        both_down = (before % 0.5 < settled) & (self.phase % 0.5 >= settled)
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
            both = standing.pose(  # now and ahead: two rows cost no more than one
                np.concatenate([smooth.torso[stand], torso_ahead[stand]]),
                np.concatenate([smooth.neck[stand], neck_ahead[stand]]),
            )
            half = len(both.joints) // 2
            now[stand], self.set_points[stand] = _flat(both)[:half], both.joints[half:]
        rate = (now - _flat(self.pose)) / TICK * ~self.began[:, None]
        self.pose = Pose(now[:, :3], now[:, 3:6], now[:, 6:])
        self.rate = Pose(rate[:, :3], rate[:, 3:6], rate[:, 6:])

    @property
    def contact(self) -> Array:
        """[n, 2], whether each foot should be on the floor."""
        return phases.in_contact(self.phase) | ~self.walking[:, None]


def _key(command: Command) -> bytes:
    return b"".join(field.tobytes() for field in vars(command).values())


def _flat(pose: Pose) -> Array:
    return np.concatenate([pose.position, pose.attitude, pose.joints], 1)
