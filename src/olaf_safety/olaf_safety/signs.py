"""What the supervisor is told, and which of it is a danger or forbids arming."""

import math
from dataclasses import dataclass
from enum import StrEnum

from olaf_core import GRAVITY
from olaf_core.character import Character

FALLEN_TILT = math.radians(50)  # of the torso from upright
COLLAPSED_HEIGHT = 0.6  # share of the standing height


def rising_limit(character: Character) -> float:
    """s for which he may be powered while down. A body's motions take longer as √(size / g)."""
    return 10 + 150 * math.sqrt(character.standing_height / GRAVITY)


class Source(StrEnum):
    """What must be heard from in every tick."""

    IMU = "the IMU"
    POLICY = "the policy node"
    ANIMATION = "the animation node"
    SHOW = "the show node"
    TELEOP = "the teleop node"


# He cannot balance without these. Without the others he can still stand.
VITAL = frozenset({Source.IMU, Source.POLICY})


@dataclass(frozen=True)
class Signs:
    """What is known in one tick. A value whose source is silent keeps its default."""

    silent: frozenset[Source] = frozenset()
    tilt: float = 0.0  # rad, of the torso from upright
    # Of the torso, as a share of the standing height.
    height: float = 1.0  # no mutation: any height above the limit acts alike
    skill: str = ""  # the one in charge
    gait: str = ""  # that he walks in, or would
    remark: str = ""  # why he does what nobody asked for
    blocked: bool = False  # something is in his way
    walking: bool = False
    asked_to_walk: bool = False
    overheated: str = ""  # which actuator is past its second limit, in words
    rested: bool = False  # he sits, and the gains have faded
    time: float = 0.0  # s  # no mutation: only differences count
    armed: bool = False  # the policy has him on his feet
    lifted: bool = False  # his feet carry no weight
    bad_pose: str = ""  # why he cannot be stood up from here, or why the stand-up failed
    failure: str = ""  # why the controller cannot go on
    drained: str = ""  # the battery has been low or unwatched for long enough, in words
    exhausted: bool = False  # heat or battery allow no more waiting, even if he cannot sit
    unfit: str = ""  # why the policies must not drive a real robot
    cautions: tuple[str, ...] = ()  # what forbids arming, but does not stop him once he is up
    imu_trouble: str = ""  # why the IMU's driver sends nothing, or cannot be trusted
    can_rise: bool = False  # he could begin to get up from the floor, or is still trying to
    cannot_rise: str = ""  # why not
    rise_unfit: str = ""  # why a real robot must not play his motions for that
    risen: bool = False  # the policy is past getting him up from the floor


@dataclass(frozen=True)
class Drivers:
    """How the drivers are, in words for the operator. The default is that all is well."""

    lost: str = ""  # one that carries the body is dead or has a fault
    impaired: str = ""  # one that carries only show functions is
    unready: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()  # show actuators


def danger(signs: Signs, on_his_feet: bool, down: bool = False) -> str:
    """Why he must go to damping at once.

    A low torso is a fall only when he should be up, and no tilt is one while he is still `down`.
    """
    if lost := signs.silent & VITAL:
        return f"lost control: {_silence(lost, signs)}"
    # Written so that NaN is a danger too.
    if not signs.tilt < (math.inf if down else FALLEN_TILT):
        return f"fell: the torso tilted {math.degrees(signs.tilt):.0f}°"
    if on_his_feet and not signs.height > COLLAPSED_HEIGHT:
        return f"fell: the torso sank to {signs.height:.0%} of its standing height"
    return ""


def objections(signs: Signs | None, drivers: Drivers, from_floor: bool = False) -> list[str]:
    """Everything that speaks against arming. `signs` is None while no body state comes.

    To get up `from_floor`, he may lie in any pose for which the policy has no objection.
    """
    found = [f"{fault} (then call reset)" for fault in (drivers.lost, drivers.impaired) if fault]
    found += drivers.unready
    if signs is None:
        return [*found, "no body state is coming"]
    if signs.silent:
        found.append(_silence(signs.silent, signs))
    if Source.IMU not in signs.silent:
        found.append(signs.imu_trouble)
    if not signs.tilt < (math.inf if from_floor else FALLEN_TILT):
        lying = f"he is lying down, with the torso tilted {math.degrees(signs.tilt):.0f}°"
        found.append(lying + " (rise gets him up)" * signs.can_rise)
    # Its targets are at full gain, and the drivers would follow them at once.
    if signs.armed or (from_floor and signs.risen):
        found.append("the policy has not let go yet")
    found.append(why_not_rise(signs) if from_floor else signs.bad_pose)
    found += [signs.failure, signs.overheated, signs.drained, *signs.cautions]
    return [objection for objection in found if objection]


def why_not_rise(signs: Signs) -> str:
    if signs.can_rise or Source.POLICY in signs.silent:
        return ""
    return signs.cannot_rise or "what controls him has no way of getting up"


def _silence(sources: frozenset[Source], signs: Signs) -> str:
    explained = Source.IMU in sources and signs.imu_trouble
    return f"nothing from {listed(sources)}" + (f" ({signs.imu_trouble})" if explained else "")


def listed(sources: frozenset[Source]) -> str:
    return " and ".join(source for source in Source if source in sources)
