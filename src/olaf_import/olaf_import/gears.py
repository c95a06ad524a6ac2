"""A motor that turns a pinion, which turns a link: the link's joint is the one that matters."""

from olaf_core.schema import MAX_RATIO
from olaf_import.notes import Notes, listed
from olaf_import.tree import SourceActuator, SourceJoint, Tree

_LIGHTER = 0.5  # a pinion's mass at most, as a share of what it turns


def drive_through_gears(tree: Tree, notes: Notes) -> None:
    """Give each pinion's motor to the joint that it turns, and weld the pinion."""
    hinges, geared = {j.name: j for j in tree.joints if j.kind == "hinge"}, []
    for follower in list(hinges.values()):
        mimic = follower.follows
        if not (mimic and mimic.leader in hinges and follower.name in hinges):
            continue
        leader, (_, factor, offset) = hinges[mimic.leader], mimic
        if not 1 / MAX_RATIO <= abs(factor) <= MAX_RATIO:
            continue
        if leader.driven and _turns(tree, leader, follower):
            pinion, joint = leader, follower
        elif (follower.driven or follower.drive.torque) and _turns(tree, follower, leader):
            pinion, joint, factor, offset = follower, leader, 1 / factor, -offset / factor
        else:
            continue
        _hand_over(pinion, joint, factor, offset)
        tree.weld(hinges.pop(pinion.name))
        geared.append(f"{joint.name} by {pinion.name} at {joint.ratio:.4g}:1")
    if geared:
        notes.changed.append(f"Driven through gears, whose pinions are welded: {listed(geared)}.")


def _turns(tree: Tree, pinion: SourceJoint, joint: SourceJoint) -> bool:
    """Whether `pinion` moves nothing but a small wheel, and `joint` has no motor of its own."""

    def carried(hinge: SourceJoint) -> tuple[float, bool]:
        links = tree.beyond(hinge.child)
        jointed = any(j.kind != "fixed" for link in links for j in tree.children(link.name))
        return sum(link.mass for link in links), jointed

    (wheel, wheel_jointed), (load, load_jointed) = carried(pinion), carried(joint)
    return not (joint.driven or wheel_jointed) and (load_jointed or wheel <= _LIGHTER * load)


def _hand_over(pinion: SourceJoint, joint: SourceJoint, factor: float, offset: float) -> None:
    """The joint's angle is `offset` + `factor` × the pinion's."""
    ratio, motor, own = 1 / abs(factor), pinion.drive, joint.drive

    def through(key: str, power: int) -> float | None:
        value = getattr(motor, key)
        return float(value * ratio**power) if value else getattr(own, key)

    def both(key: str, power: int) -> float | None:
        return (getattr(motor, key) or 0) * ratio**power + (getattr(own, key) or 0) or None

    joint.drive = SourceActuator(
        torque=through("torque", 1),
        speed=through("speed", -1),
        kp=through("kp", 2),
        kd=through("kd", 2),
        damping=both("damping", 2),
        friction=both("friction", 1),
        armature=both("armature", 2),
    )
    if pinion.range:
        lower, upper = sorted(offset + factor * end for end in pinion.range)
        stops = joint.range or (lower, upper)
        if max(lower, stops[0]) < min(upper, stops[1]):
            joint.range = max(lower, stops[0]), min(upper, stops[1])
    joint.driven, joint.coupling, joint.follows, joint.ratio = True, "", None, ratio
