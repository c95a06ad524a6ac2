"""THOR's whole-body QP: from the accelerations that the parts should have, to the joints' torques.

The unknowns are the accelerations v̇, and a weight ρ ≥ 0 on each edge of a friction pyramid at each
corner of a sole that is down:

    minimise   Σ wᵢ ‖Jᵢ v̇ + J̇ᵢ v − bᵢ‖² + ε ‖ρ‖²
    such that  M v̇ + h = Sᵀτ + Jᵀ B ρ

The torso's six rows are equalities, and the others give τ. Torque limits bound τ, the joints'
ranges bound v̇, and each foot's load is bounded while it lands or leaves.
"""

from collections.abc import Callable
from dataclasses import dataclass

import daqp
import mujoco
import numpy as np

from olaf_core import GRAVITY, Array
from olaf_core.character import Character
from olaf_core.mjcf import TORSO
from olaf_core.rotations import cross
from olaf_motion.kinematics import Kinematics

FRICTION = 0.5  # that the floor is trusted to have
SOLE_SHARE = 0.85  # of a sole's length and width, within which its pressure is kept
TORQUE_SHARE = 0.9  # of a torque limit; the rest is for the joint's PD
ITERATIONS = 300  # of the solver, so that it always ends

_STOPPING = 0.08  # s ahead at which a joint must still be within its range
_BRAKING = 0.25  # share of a torque limit with which a joint may be asked to stop
_FORCE_WEIGHT = 30.0  # ε, for ρ in units of his weight
_FREE, _EQUALITY = 1e30, 5  # `daqp`'s infinity, and its mark for such a row
_EDGES = np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]]) * FRICTION + [0, 0, 1]


@dataclass
class Problem:
    """The QP in `daqp`'s form, and how its answer gives the torques."""

    cost: Array
    linear: Array
    rows: Array  # the torso's six, a row for each joint, and one for each foot that is down
    upper: Array  # of the unknowns, and then of the rows
    lower: Array
    bias: Array  # N·m; τ is this plus the joints' rows

    def solve(self) -> Array | None:
        """v̇ and then ρ, or None if there is no answer within `ITERATIONS`."""
        sense = np.zeros(len(self.upper), dtype=np.int32)
        sense[len(self.linear) :][:6] = _EQUALITY
        answer, _, status, _ = daqp.solve(
            self.cost, self.linear, self.rows, self.upper, self.lower, sense, iter_limit=ITERATIONS
        )
        return answer if status > 0 and np.isfinite(answer).all() else None

    def relaxed(self) -> Array:
        """The answer with only the equalities: one linear system, which cannot run late."""
        size, rows = len(self.linear), self.rows[:6]
        system = np.block([[self.cost, rows.T], [rows, np.zeros((6, 6))]])
        return np.linalg.solve(system, np.append(-self.linear, self.upper[size:][:6]))[:size]

    def torque(self, answer: Array) -> Array:
        """N·m at each joint."""
        return self.bias + self.rows[6:][: len(self.bias)] @ answer

    def force(self, answer: Array) -> Array:
        """N with which the floor pushes."""
        size = 6 + len(self.bias)
        return -self.rows[:3, size:] @ answer[size:]


class WholeBody:
    """One robot at a time: `place`, then `pose`. Show functions count as fixed at home.

    Tasks are rows: the centre of mass (3), the torso's rotation (3), each sole (3 linear and 3
    angular), and then each joint.
    """

    def __init__(self, character: Character) -> None:
        model, body = character.model, character.body
        self._character, self._data, self._mass = character, character.zero_pose(), character.mass
        hinges = np.array([model.joint(name).dofadr[0] for name in body.names])
        self._dofs, self._places = np.r_[:6, hinges], np.r_[:7, hinges + 1]
        self._block = np.ix_(self._dofs, self._dofs)
        rotors = [actuator.armature for actuator in body.actuators]
        self._rotors = np.diag(np.r_[np.zeros(6), rotors] - model.dof_armature[self._dofs])
        self._soles = np.array([model.geom(leg.sole).id for leg in character.sides])
        self._feet, self._depth = model.geom_bodyid[self._soles], model.geom_size[self._soles, 2:]
        self.corners = Kinematics(character).corners * SOLE_SHARE
        self._full = np.zeros((model.nv, model.nv))
        self._sole_rows, self._forces = np.zeros((2, 6, model.nv)), np.zeros(model.nv)
        self.jacobian = np.zeros((18 + len(body), len(self._dofs)))
        self.jacobian[18:, 6:] = np.eye(len(body))

    def place(self, configuration: Array) -> tuple[Array, Array, Array]:
        """Set `jacobian` for MuJoCo's qpos. Returns the centre of mass, and the soles' poses."""
        model, data = self._character.model, self._data
        data.qpos[self._places] = configuration
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_makeM(model, data)
        mujoco.mj_fullM(model, data, self._full)
        self._inertia = self._full[self._block] + self._rotors
        turns = data.geom_xmat[self._soles].reshape(2, 3, 3)
        self._centres = data.geom_xpos[self._soles] - self._depth * turns[..., 2]
        self.jacobian[:3] = self._inertia[:3] / self._mass
        self.jacobian[3:6, 3:6] = data.xmat[TORSO].reshape(3, 3)
        self.jacobian[6:18] = self._of_soles(mujoco.mj_jac)
        return data.subtree_com[TORSO].copy(), self._centres, turns

    def pose(
        self, velocity: Array, goal: Array, weights: Array, corners: Array, most: Array
    ) -> Problem:
        """The QP for the tasks' accelerations `goal`, at MuJoCo's qvel `velocity`.

        `corners` [2, 4, 3] are the contact points from each sole's centre, and `most` is the share
        of his weight that each foot may carry.
        """
        model, body = self._character.model, self._character.body
        data, jacobian = self._data, self.jacobian
        data.qvel[self._dofs] = velocity
        mujoco.mj_comVel(model, data)
        mujoco.mj_rne(model, data, 0, self._forces)
        bias, weight = self._forces[self._dofs], self._mass * GRAVITY
        drift = np.zeros(len(goal))
        drift[:3] = bias[:3] / self._mass + model.opt.gravity
        drift[6:18] = self._of_soles(mujoco.mj_jacDot) @ velocity

        feet, size, joints = np.flatnonzero(most > 0), len(velocity), len(body)
        total = size + 16 * len(feet)
        rows = np.zeros((size + len(feet), total))
        rows[:size, :size] = self._inertia
        wrenches = np.empty((2, 4, 4, 6))
        wrenches[..., :3], wrenches[..., 3:] = _EDGES, cross(corners[:, :, None], _EDGES)
        for place, foot in enumerate(feet):
            columns = slice(size + 16 * place, size + 16 * place + 16)
            sole = jacobian[6 + 6 * foot : 12 + 6 * foot]
            rows[:size, columns] = -weight * (wrenches[foot].reshape(16, 6) @ sole).T
            rows[size + place, columns] = 1

        cost, linear = np.eye(total) * _FORCE_WEIGHT, np.zeros(total)
        weighted = jacobian.T * weights
        cost[:size, :size], linear[:size] = weighted @ jacobian, weighted @ (drift - goal)

        bounds = np.zeros((2, total + len(rows)))
        bounds[0, :6], bounds[1, :total] = -_FREE, _FREE
        coasting = data.qpos[self._places[7:]] + velocity[6:] * _STOPPING
        lowest, highest = (np.array([body.lower, body.upper]) - coasting) * 2 / _STOPPING**2
        braking = _BRAKING * body.max_torque / self._inertia.diagonal()[6:]
        bounds[:, 6:size] = np.minimum(lowest, braking), np.maximum(highest, -braking)
        bounds[:, total : total + size] = -bias
        bounds[:, total + 6 :][:, :joints] += np.outer([-1, 1], TORQUE_SHARE * body.max_torque)
        bounds[1, total + size :] = most[feet]
        return Problem(cost, linear, rows, bounds[1], bounds[0], bias[6:])

    def _of_soles(self, jacobian: Callable[..., None]) -> Array:
        for rows, centre, foot in zip(self._sole_rows, self._centres, self._feet, strict=True):
            jacobian(self._character.model, self._data, rows[:3], rows[3:], centre, foot)
        return self._sole_rows.reshape(12, -1)[:, self._dofs]
