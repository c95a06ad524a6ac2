"""Standing up: stiff PD raises him from wherever he is, and holds him until the policy can."""

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.signals import Measurement, Targets, TorsoState
from olaf_motion.kinematics import Kinematics
from olaf_motion.phase import smoothstep
from olaf_policy.estimator import Estimator
from olaf_policy.power.footing import FootingCheck
from olaf_policy.power.rest import Rest
from olaf_policy.power.stance import LoadWatch, PoseCheck
from olaf_policy.power.stiffness import need_to_press

# Seconds since arming. The gains rise at the measured pose; then he joins the path that a rest
# takes, where it is nearest, and follows it up.
_HELD, _STIFF, _ON_PATH, _UP = 0.5, 1.0, 2.2, 4.2
# The feet press against a lean, forwards or back: stiffness alone barely holds a tall robot up.
_LEAN_GAIN, _LEAN_DAMPING = 0.7, 0.03  # rad of the soles for each rad, and for each rad/s
_MAX_PRESS = 0.15  # rad
_MAX_LAG = 0.4  # rad from its target, beyond which a joint on the path counts as blocked
_BLEND = 0.6  # s, from the hold to the policy and back
_SETTLED_FOR = 0.4  # s for which all of the next three must hold
_UPRIGHT = np.cos(0.2)
_CALM_SPEED = 0.06  # m/s, as estimated: so the estimator has settled too
_CALM_SPIN = 0.3  # rad/s


class StandUp:
    """The hold, the checks on it, and its blend with the policy. `Power` says which applies."""

    def __init__(self, character: Character, rest: Rest, count: int) -> None:
        self._body, self._legs, self._rest = character.body, len(character.legs), rest
        self._check = PoseCheck(character)
        self._footing = FootingCheck(character, rest.path, count)
        self.feet = LoadWatch(character, count)
        self.share = np.ones(count)  # of the policy in the targets
        self.unready = [""] * count
        self._time = np.zeros(count)  # s since arming
        self._settled = np.zeros(count)  # s
        self._start = np.zeros((count, len(self._body)))  # rad, as measured at arming
        self._depth = np.zeros(count)  # where he joins the path
        self._press = np.zeros(count)  # rad by which the toes press down
        self._lean_gain = _LEAN_GAIN * need_to_press(character, rest.path[0], rest.stiff_kp)
        self._toes_down = np.zeros(len(self._body))  # the joints' share in that
        _, jacobian = Kinematics(character).soles_and_jacobian(rest.path[0])
        self._toes_down[: self._legs] = np.linalg.pinv(jacobian)[:, 4].ravel()
        self.reset()

    def reset(self) -> None:
        self.share[:] = 1
        self._time[:], self._settled[:] = _UP, 0
        self.unready = [""] * len(self.share)
        self.feet.reset()
        self._footing.reset(np.arange(len(self.share)))

    @property
    def hanging(self) -> Array:
        """Whether he has risen, and yet his feet carry no weight."""
        return (self._time >= _UP) & self.feet.unloaded

    @property
    def depth(self) -> Array:
        """Where the hold is on the path: 0 standing, 1 seated."""
        return self._depth * (1 - smoothstep(self._time, _ON_PATH, _UP))

    def let_go(self, robots: Array) -> None:
        """These robots go limp, and must stand up again before a policy has them."""
        self.feet.load[robots], self.feet.unloaded[robots] = 0, True
        self.share[robots] = self._time[robots] = self._settled[robots] = 0
        self._footing.reset(np.flatnonzero(robots))

    def sense(self, measured: Measurement, estimator: Estimator) -> None:
        self.feet.update(measured, estimator)

    def apply(self, measured: Measurement, balancing: Targets, limp: Array) -> Targets:
        """The hold, the policy's targets, or a blend of the two.

        With a share s of the policy, kp = (1 − s) kp₀ + s kp₁, and the target is the mean of both
        targets weighted by those two terms. The blend's torque is then the blend of their torques.
        """
        if (self.share == 1).all():
            return balancing
        time, share = self._time[:, None], smoothstep(self.share)[:, None]
        start = np.where(limp[:, None], measured.position, self._start)
        off_path = (start - self._rest.pose_at(self._depth)) * (
            1 - smoothstep(time, _HELD, _ON_PATH)
        )
        hold = self._rest.pose_at(self.depth) + off_path + self._press[:, None] * self._toes_down
        hold += self._footing.offset(self.depth)
        held = (1 - share) * self._rest.stiff_kp * smoothstep(time, 0, _STIFF)
        kp = held + share * balancing.kp
        weight = share * balancing.kp / np.maximum(kp, 1e-9)
        return Targets(hold + weight * (balancing.set_point - hold), kp, balancing.kd)

    def check(self, measured: Measurement, torso: TorsoState, rising: Array, limp: Array) -> Array:
        """Returns which robots nothing objects to. An objection stops that robot's clock."""
        if not rising.any():
            return ~rising
        on_path = rising & (self._time >= _ON_PATH) & (self.share == 0)
        loaded = ~self.feet.unloaded
        self._footing.update(measured.position, torso, on_path & loaded)
        lag = np.abs(self._rest.pose_at(self.depth) - measured.position) * on_path[:, None]
        for robot in np.flatnonzero(rising).tolist():
            self.unready[robot] = (
                self._footing.failure[robot]
                or self._blocked(lag[robot])
                or self._check.objection(measured, torso, robot, limp[robot], loaded[robot])
            )
        fit = np.array([not objection for objection in self.unready])
        self._time += TICK * (fit & ~limp)
        return fit

    def _blocked(self, lag: Array) -> str:
        """Names a joint that does not follow, such as one that is driven into its stop."""
        if lag[joint := lag.argmax()] <= _MAX_LAG:
            return ""
        name = self._body.names[joint]
        return f"{name} is {lag[joint]:.2f} rad from its target: is it blocked, or reversed?"

    def hand_over(self, torso: TorsoState, limp: Array, armed: Array) -> None:
        """Move `share` towards the policy for robots that stand, and back for the others."""
        # With a reversed ankle or a turned IMU, this feedback is what would throw him over.
        trust = self.feet.firmness * ~limp * ~self._footing.failed
        pitch, pitch_rate = -torso.rotation[:, 2, 0], torso.angular_velocity[:, 1]
        lean = pitch * self._lean_gain + pitch_rate * _LEAN_DAMPING
        self._press = np.clip(lean, -_MAX_PRESS, _MAX_PRESS) * trust
        upright = torso.rotation[:, 2, 2] > _UPRIGHT
        calm = (np.linalg.norm(torso.velocity, axis=-1) < _CALM_SPEED) & (
            np.linalg.norm(torso.angular_velocity, axis=-1) < _CALM_SPIN
        )
        standing = (self._time >= _UP) & ~self.feet.unloaded & (armed | self._footing.passed)
        self._settled = (self._settled + TICK) * (standing & upright & calm)
        # A robot that is put back down may be let go at any moment, and cannot wait to settle.
        due = (self._settled >= _SETTLED_FOR) | (armed & upright)
        # Once the policy has begun to take over, only the loss of the floor reverses that.
        handing_over = standing & (due | (self.share > 0))
        self.share = np.clip(self.share + np.where(handing_over, TICK, -TICK) / _BLEND, 0, 1)
        for robot in np.flatnonzero(self.share == 1):
            self.unready[robot] = ""

    def begin(self, robots: Array, position: Array) -> None:
        """These robots start from the angles that they are measured at."""
        path = self._rest.path
        misses = np.square(position[robots, None, : self._legs] - path[:, : self._legs]).sum(-1)
        self._depth[robots] = misses.argmin(1) / max(len(path) - 1, 1)
        self._start[robots] = position[robots]

    def begin_crouched(self, robots: Array) -> None:
        """These robots are already held, at full gains, in the lowest pose of the path."""
        self._time[robots], self._depth[robots] = _ON_PATH, 1
