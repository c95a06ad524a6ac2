"""Standing up: stiff PD raises him from wherever he is, and holds him until the policy can."""

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.signals import Measurement, Targets
from olaf_motion.kinematics import Kinematics
from olaf_motion.phase import smoothstep
from olaf_policy.estimator import Estimator
from olaf_policy.rest import Rest
from olaf_policy.stance import LoadWatch, PoseCheck

# Seconds since arming. The gains rise at the measured pose; then he joins the path that a rest
# takes, where it is nearest, and follows it up.
_HELD, _STIFF, _ON_PATH, _UP = 0.5, 1.0, 2.2, 4.2
# The feet press against a lean, forwards or back: stiffness alone barely holds a tall robot up.
_LEAN_GAIN, _LEAN_DAMPING = 0.7, 0.03  # rad of the soles for each rad, and for each rad/s
_MAX_PRESS = 0.15  # rad
_BLEND = 0.6  # s, from the hold to the policy and back
_SETTLED_FOR = 0.4  # s for which all of the next three must hold
_UPRIGHT = np.cos(0.2)
_CALM_SPEED = 0.06  # m/s, as estimated: so the estimator has settled too
_CALM_SPIN = 0.3  # rad/s


class StandUp:
    """Stands between the policy and the drives. It starts with the policy in full charge.

    A robot that is picked up comes back to the hold, since a policy with no floor kicks wildly.
    """

    def __init__(self, character: Character, rest: Rest, count: int) -> None:
        self._body, self._legs, self._rest = character.body, len(character.legs), rest
        self._check = PoseCheck(character)
        self.feet = LoadWatch(character, count)
        self.limp = np.zeros(count, dtype=bool)
        self.armed = np.ones(count, dtype=bool)  # the policy has taken over since he was limp
        self.share = np.ones(count)  # of the policy in the targets
        self.unready = [""] * count
        self._time = np.zeros(count)  # s since arming
        self._settled = np.zeros(count)  # s
        self._start = np.zeros((count, len(self._body)))  # rad, as measured at arming
        self._depth = np.zeros(count)  # where he joins the path
        self._press = np.zeros(count)  # rad by which the toes press down
        self._toes_down = np.zeros(len(self._body))  # the joints' share in that
        _, jacobian = Kinematics(character).soles_and_jacobian(rest.path[0])
        self._toes_down[: self._legs] = np.linalg.pinv(jacobian)[:, 4].ravel()
        self.reset()

    def reset(self) -> None:
        self.limp[:], self.armed[:], self.share[:] = False, True, 1
        self._time[:], self._settled[:] = _UP, 0
        self.unready = [""] * len(self.limp)
        self.feet.reset()

    @property
    def lifted(self) -> Array:
        """From when his feet lose the floor until the policy has him again."""
        return (self._time >= _UP) & (self.feet.unloaded | (self.armed & (self.share < 1)))

    @property
    def secure(self) -> bool:
        """Whether the policy has every robot, and keeps it for a tick whatever it measures."""
        return bool(((self.share == 1) & (self._time >= _UP) & self.feet.secure).all())

    @property
    def depth(self) -> Array:
        """Where the hold is on the path: 0 standing, 1 seated."""
        return self._depth * (1 - smoothstep(self._time, _ON_PATH, _UP))

    def let_go(self, robots: Array) -> None:
        self.limp[robots], self.armed[robots] = True, False
        self.feet.load[robots], self.feet.unloaded[robots] = 0, True
        self.share[robots] = self._time[robots] = self._settled[robots] = 0

    def update(self, measured: Measurement, estimator: Estimator, begin: bool) -> None:
        """Advance one tick. With `begin`, limp robots whose pose allows it start to stand up."""
        torso = estimator.state
        self.feet.update(measured, estimator)
        if self.armed.all() and self.secure:
            return  # nearly every tick of a show, and nothing below could change
        if not self.armed.all():
            loaded = ~self.feet.unloaded
            self.unready = [
                "" if armed else self._check.objection(measured, torso, i, self.limp[i], loaded[i])
                for i, armed in enumerate(self.armed)
            ]
            fit = np.array([not objection for objection in self.unready])
            self._time += TICK * (fit & ~self.limp)
            self._begin(begin & fit & self.limp, measured.position)
        lean = -torso.rotation[:, 2, 0] * _LEAN_GAIN + torso.angular_velocity[:, 1] * _LEAN_DAMPING
        self._press = np.clip(lean, -_MAX_PRESS, _MAX_PRESS) * self.feet.firmness * ~self.limp
        upright = torso.rotation[:, 2, 2] > _UPRIGHT
        calm = (np.linalg.norm(torso.velocity, axis=-1) < _CALM_SPEED) & (
            np.linalg.norm(torso.angular_velocity, axis=-1) < _CALM_SPIN
        )
        standing = (self._time >= _UP) & ~self.feet.unloaded
        self._settled = (self._settled + TICK) * (standing & upright & calm)
        # One who is put back down may be let go at any moment, and cannot wait to settle.
        due = (self._settled >= _SETTLED_FOR) | (self.armed & upright)
        # Once the policy has begun to take over, only the loss of the floor sends it back.
        handing_over = standing & (due | (self.share > 0))
        self.share = np.clip(self.share + np.where(handing_over, TICK, -TICK) / _BLEND, 0, 1)
        for robot in np.flatnonzero((self.share == 1) & ~self.armed):
            self.armed[robot], self.unready[robot] = True, ""

    def apply(self, measured: Measurement, balancing: Targets) -> Targets:
        """The hold, the policy's targets, or the mix whose torque is the mix of theirs."""
        if (self.share == 1).all():
            return balancing
        time, share = self._time[:, None], smoothstep(self.share)[:, None]
        start = np.where(self.limp[:, None], measured.position, self._start)
        off_path = (start - self._rest.pose_at(self._depth)) * (
            1 - smoothstep(time, _HELD, _ON_PATH)
        )
        hold = self._rest.pose_at(self.depth) + off_path + self._press[:, None] * self._toes_down
        held = (1 - share) * self._rest.stiff_kp * smoothstep(time, 0, _STIFF)
        kp = held + share * balancing.kp
        weight = share * balancing.kp / np.maximum(kp, 1e-9)
        return Targets(hold + weight * (balancing.position - hold), kp, balancing.kd)

    def _begin(self, robots: Array, position: Array) -> None:
        path = self._rest.path
        misses = np.square(position[robots, None, : self._legs] - path[:, : self._legs]).sum(-1)
        self._depth[robots] = misses.argmin(1) / max(len(path) - 1, 1)
        self._start[robots], self.limp[robots] = position[robots], False
