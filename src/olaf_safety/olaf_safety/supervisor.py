"""The supervisor's state machine. It has no I/O and no clock."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum

FALLEN_TILT = math.radians(50)  # of the torso from upright
COLLAPSED_HEIGHT = 0.6  # share of the standing height
_STOPPED = "stopped; send a zero velocity before walking again"


class Mode(StrEnum):
    OFF = "off"
    STANDING = "standing"
    WALKING = "walking"
    RESTING = "resting"
    FAULT = "fault"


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
    height: float = 1.0  # of the torso, as a share of the standing height
    walking: bool = False
    asked_to_walk: bool = False
    overheated: str = ""  # which actuator is past its second limit, in words
    rested: bool = False  # he sits, and the gains have faded


class Supervisor:
    """Services return success and a message for the caller.

    `starts_standing` says that the driver, whenever it starts afresh, has the robot on its feet.
    Only a simulator can promise that.
    """

    mode: Mode
    reason: str
    _starting: bool  # he will stand as soon as every source is heard

    def __init__(self, starts_standing: bool) -> None:
        self._starts_standing = starts_standing
        self._begin()

    @property
    def may_drive(self) -> bool:
        return self.mode in (Mode.STANDING, Mode.WALKING, Mode.RESTING)

    @property
    def may_walk(self) -> bool:
        return self._upright and not self._hold

    @property
    def _upright(self) -> bool:
        return self.mode in (Mode.STANDING, Mode.WALKING)

    def observe(self, signs: Signs) -> None:
        if self._starting and signs.silent:
            self.reason = f"waiting for {_listed(signs.silent)}"
        elif self._starting or self.may_drive:
            self._starting = False
            resting = self.mode == Mode.RESTING
            # Sinking is the point of a rest, but toppling is still a fall.
            if danger := _danger(replace(signs, height=1.0) if resting else signs):
                self._fail(danger)
            elif resting:
                if signs.rested:
                    self.switch_off(f"rested: {self.reason}")
            elif signs.overheated:
                self.mode, self.reason = Mode.RESTING, signs.overheated
            else:
                self._carry_on(signs)

    def driver_restarted(self) -> None:
        if self._starts_standing:
            self._begin()

    def states_lost(self, seconds: float) -> None:
        if self.may_drive:
            self._fail(f"no body state for {seconds:g} s")

    def switch_off(self, reason: str) -> None:
        if self.mode != Mode.FAULT:
            self.mode, self.reason, self._starting = Mode.OFF, reason, False

    def stop(self) -> tuple[bool, str]:
        """Stand still until the request to walk has been let go, so a held one cannot undo it."""
        if not self._upright:
            return False, f"cannot stand still in mode {self.mode} ({self.reason})"
        self._stopped = True
        self._hold = self.reason = _STOPPED
        return True, self.reason

    def rest(self) -> tuple[bool, str]:
        if not self.may_drive:
            return False, f"cannot rest in mode {self.mode} ({self.reason})"
        if self._upright:
            self.mode, self.reason = Mode.RESTING, "asked to rest"
        return True, f"sitting down ({self.reason})"

    def estop(self) -> tuple[bool, str]:
        if self.mode != Mode.FAULT:  # the first cause is the one worth keeping
            self._fail("emergency stop")
        return True, f"damping until reset ({self.reason})"

    def reset(self) -> tuple[bool, str]:
        if self.mode != Mode.FAULT:
            return False, f"there is no fault to clear in mode {self.mode}"
        self.mode, self.reason = Mode.OFF, f"cleared: {self.reason}"
        return True, self.reason

    def _begin(self) -> None:
        self.mode = Mode.OFF
        self.reason = "starting" if self._starts_standing else "not armed"
        self._starting = self._starts_standing
        self._stopped = False
        self._hold = ""  # why he may not walk

    def _fail(self, reason: str) -> None:
        self.mode, self.reason, self._starting = Mode.FAULT, reason, False

    def _carry_on(self, signs: Signs) -> None:
        if signs.silent:
            # Only animation and teleop together can tell that the request has been let go.
            self._hold = f"may not walk: nothing from {_listed(signs.silent)}"
        else:
            self._stopped &= signs.asked_to_walk
            self._hold = _STOPPED if self._stopped else ""
        self.mode = Mode.WALKING if signs.walking else Mode.STANDING
        self.reason = self._hold


def _danger(signs: Signs) -> str:
    if lost := signs.silent & VITAL:
        return f"lost control: nothing from {_listed(lost)}"
    # Written so that NaN is a danger too.
    if not signs.tilt < FALLEN_TILT:
        return f"fell: the torso tilted {math.degrees(signs.tilt):.0f}°"
    if not signs.height > COLLAPSED_HEIGHT:
        return f"fell: the torso sank to {signs.height:.0%} of its standing height"
    return ""


def _listed(sources: frozenset[Source]) -> str:
    return " and ".join(source for source in Source if source in sources)
