"""A character's foam and fabric, as MuJoCo tendons with a dead band."""

import mujoco

from olaf_core.schema import Costume


def add_costume(spec: mujoco.MjSpec, costume: Costume) -> None:
    """Add a tendon for each piece, foam first, after any that the model has of its own."""
    for site, foam in costume.foam.items():
        tendon = _add_tendon(spec, foam.stiffness, foam.damping, (0.0, foam.clearance))
        tendon.wrap_site(foam.centre)
        tendon.wrap_site(site)
    for joint, fabric in costume.fabric.items():
        _add_tendon(spec, fabric.stiffness, fabric.damping, fabric.slack).wrap_joint(joint, 1.0)


def _add_tendon(
    spec: mujoco.MjSpec, stiffness: float, damping: float, slack: tuple[float, float]
) -> mujoco.MjsTendon:
    tendon = spec.add_tendon(springlength=slack)
    tendon.stiffness[0], tendon.damping[0] = stiffness, damping  # the linear terms
    return tendon
