"""How stiff the joints are made while no policy balances him.

A policy can balance on joints so soft that the body would fold without it. A standing robot on
springs is a column under its own weight W. Each pitch joint, at a depth d below the centre of mass,
adds to the *buckling ratio* λ = Σ W d / (kp_left + kp_right), and with λ above one he falls.
"""

import mujoco
import numpy as np

from olaf_core import GRAVITY, Array
from olaf_core.character import Character
from olaf_core.mjcf import TORSO
from olaf_description.catalogue import catalogue

_LEAST = 2.0  # on the legs' gains
_MAX_BUCKLING = 0.58  # with the feet pressing against a lean, this leaves room for errors
_AMPLE, _SCANT = 0.25, 0.55  # buckling ratios between which that pressing is brought in
_MAX_SAG = 0.105  # rad by which his weight may bend a joint
_MAX_STICKING = 0.004  # rad by which friction may hold a leg's joint back, or the sway would fail


def hold_stiffness(character: Character, path: Array) -> Array:
    """The factor on each body joint's kp that holds him on `path`, from standing to seated.

    The legs share one factor. No joint gets more than its servo can be told.
    """
    body, legs = character.body, len(character.legs)
    buckling, sag = zip(*(_give(character, pose, body.kp) for pose in path[[0, -1]]), strict=True)
    factor = np.maximum(np.max(sag, axis=0) / _MAX_SAG, 1)
    sticking = np.array([actuator.static_friction for actuator in body.actuators]) / body.kp
    needed = max(buckling) / _MAX_BUCKLING, *factor[:legs], *sticking[:legs] / _MAX_STICKING
    factor[:legs] = max(_LEAST, *needed)
    for at, name in enumerate(body.names):
        joint = character.file.joints[name]
        if (servo := catalogue().get(joint.servo or "")) and servo.max_kp:
            factor[at] = min(factor[at], max(servo.max_kp * joint.ratio**2 / body.kp[at], 1))
    return factor


def need_to_press(character: Character, standing: Array, kp: Array) -> float:
    """How much the feet must press against a lean to keep him up at these gains, from 0 to 1.

    Where the springs alone are ample, the pressing comes too late to help, and sets him rocking.
    """
    buckling, _ = _give(character, standing, kp)
    return float(np.interp(buckling, (_AMPLE, _SCANT), (0, 1)))


def _give(character: Character, pose: Array, kp: Array) -> tuple[float, Array]:
    """At these gains: the buckling ratio, and each joint's sag in rad."""
    model, data, legs = character.model, character.zero_pose(), len(character.legs)
    ids = [model.joint(name).id for name in character.body.names]
    data.qpos[model.jnt_qposadr[ids]] = pose
    mujoco.mj_fwdPosition(model, data)
    mujoco.mj_fwdVelocity(model, data)
    # Each leg carries half of the weight, and the neck only what hangs on it.
    load, pitch = character.mass * GRAVITY / 2, data.xaxis[ids[:legs], 1]
    ahead, _, above = (data.subtree_com[TORSO] - data.xanchor[ids[:legs]]).T
    torque = data.qfrc_bias[model.jnt_dofadr[ids]]
    torque[:legs] = load * ahead * pitch
    buckling = np.sum(load * np.maximum(above, 0) * pitch**2 / kp[:legs]) / 2
    return float(buckling), np.abs(torque) / kp
