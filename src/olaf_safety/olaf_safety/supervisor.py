"""The supervisor's state machine. It has no I/O and no clock."""

import math
from enum import StrEnum

from olaf_safety.signs import (
    COLLAPSED_HEIGHT,
    FALLEN_TILT,
    VITAL,
    Drivers,
    Signs,
    Source,
    danger,
    listed,
    objections,
    why_not_rise,
)

__all__ = ["COLLAPSED_HEIGHT", "FALLEN_TILT", "VITAL", "Mode", "Signs", "Source", "Supervisor"]

ARMING_LIMIT = 30.0  # s; the stand-up takes about five, and the rest is for lowering a gantry
DOUBT_LIMIT = 0.4  # s of trouble with the IMU that end in a rest; a pause is over sooner
_ALARM = "he must rest but cannot sit, so take hold of him, and lift him or call rest"
_STOPPED = "stopped; send a zero velocity before walking again"
_LIFTED = "lifted: his feet carry no weight"
_UNCONFIRMED = "the pose is not confirmed: see that joint_states matches him, and call confirm_pose"


class Mode(StrEnum):
    OFF = "off"
    ARMING = "arming"
    STANDING = "standing"
    WALKING = "walking"
    RESTING = "resting"
    FAULT = "fault"


class Supervisor:
    """Services return success and a message for the caller.

    `starts_standing` says that the driver, whenever it starts afresh, has the robot on its feet.
    Only a simulator can promise that. Without it, nothing but `arm` leads to driving.

    A robot whose legs do not fold down to a seat is dropped by a rest. Without `can_sit`, he
    therefore raises the alarm instead, and stands until he is held or can wait no longer.

    `rise` is a way of arming in which he may be down, at any tilt, for up to `rising_limit` s.
    """

    mode: Mode
    reason: str
    _starting: bool  # he will stand as soon as every source is heard
    _hold: str = ""  # why he may not walk, while he is upright
    _time: float  # s, of the last tick
    _armed_at: float  # s
    _must_rest: str  # why, for a robot that has yet to begin
    _from_floor: bool  # the last arming was by `rise`
    _risen: bool  # the policy has said so since, which it cannot take back

    def __init__(
        self,
        starts_standing: bool,
        pose_confirmed: bool = False,
        can_sit: bool = True,
        rising_limit: float = 0.0,
    ) -> None:
        self._can_sit, self._rising_limit = can_sit, rising_limit
        self._imu_sound_at = -math.inf  # s
        self.resets = self.stops = 0  # how often each request was granted
        self.gait = ""  # as the policy last named it
        self._starts_standing = starts_standing
        self._confirmed = pose_confirmed
        self._drivers = Drivers()
        self._signs: Signs | None = None  # the last, while ticks come
        self._begin()

    @property
    def may_drive(self) -> bool:
        return self.mode not in (Mode.OFF, Mode.FAULT)

    @property
    def may_walk(self) -> bool:
        return self.upright and not self._hold

    @property
    def objections(self) -> list[str]:
        """Why `arm` would be refused in mode off."""
        return self._objections(from_floor=False)

    @property
    def objections_to_rising(self) -> list[str]:
        """Why `rise` would be refused in mode off."""
        return self._objections(from_floor=True)

    @property
    def awaits_confirmation(self) -> bool:
        if self.mode != Mode.OFF:
            return False
        return [_UNCONFIRMED] in (self.objections, self.objections_to_rising)

    @property
    def rising(self) -> bool:
        """From `rise` until he stands, or the attempt ends."""
        return self.mode == Mode.ARMING and self._from_floor

    @property
    def _down(self) -> bool:
        return self.rising and not self._risen

    @property
    def upright(self) -> bool:
        """Whether he is on his feet and takes commands."""
        return self.mode in (Mode.STANDING, Mode.WALKING)

    @property
    def skill(self) -> str:
        return self._in_charge.skill

    @property
    def blocked(self) -> bool:
        return self._in_charge.blocked

    @property
    def _in_charge(self) -> Signs:
        """What the policy last said, which counts only while he is upright."""
        return (self.upright and self._signs) or Signs()

    @property
    def alarm(self) -> bool:
        return self.upright and bool(self._must_rest)

    def observe(self, signs: Signs) -> None:
        self._signs, self._time = signs, signs.time
        self.gait = signs.gait or self.gait
        if not signs.imu_trouble:
            self._imu_sound_at = signs.time
        if self._starting and signs.silent:
            self.reason = f"waiting for {listed(signs.silent)}"
        elif self._starting or self.may_drive:
            on_his_feet = self._starting or self.upright
            self._starting = False
            if self._down and (signs.risen or signs.armed):
                self._risen, self._armed_at = True, signs.time
            if cause := danger(signs, on_his_feet, self._down) or self._drivers.lost:
                self._fail(cause)
            elif self._down:
                self._keep_rising(signs)
            elif self.mode == Mode.RESTING:
                if signs.rested:
                    self.switch_off(f"rested: {self.reason}")
            elif self._rest_is_due(signs) and not (on_his_feet and self._must_wait(signs)):
                self._sit_down(self._must_rest)
            elif self.mode == Mode.ARMING and not signs.armed:
                self._keep_arming(signs)
            else:
                self._carry_on(signs)

    def hear_drivers(self, drivers: Drivers) -> None:
        """It needs no tick, since a driver in trouble may start no more."""
        self._drivers = drivers
        if drivers.lost:
            self._lose_body(drivers.lost)

    def driver_restarted(self) -> None:
        self._signs = None
        if self._starts_standing:
            self._begin()
        else:
            self._lose_body("lost control: the body's driver started afresh")

    def states_lost(self, seconds: float) -> None:
        self._signs = None
        if self.may_drive:
            self._fail(f"no body state for {seconds:g} s")

    def switch_off(self, reason: str) -> None:
        if self.mode != Mode.FAULT:
            self.mode, self.reason, self._starting = Mode.OFF, reason, False

    def confirm_pose(self) -> tuple[bool, str]:
        """The operator's word that no joint's angle is a whole rotor turn out."""
        if self.mode != Mode.OFF:
            return self._refuse("confirm the pose")
        if self._drivers.lost or self._signs is None:
            causes = "; ".join(objections(self._signs, self._drivers))
            return False, f"cannot confirm the pose: {causes}"
        self._confirmed = True
        return True, "the pose is confirmed"

    def arm(self) -> tuple[bool, str]:
        if self.mode != Mode.OFF:
            return self._refuse("arm")
        if found := self.objections:
            return False, f"cannot arm: {'; '.join(found)}"
        return self._start_arming("standing up", from_floor=False)

    def rise(self) -> tuple[bool, str]:
        """Arm him where he lies. A fault must be reset first, as for `arm`."""
        if self.mode != Mode.OFF:
            return False, self._refuse("rise")[1] + "; call reset first" * (self.mode == Mode.FAULT)
        if found := self.objections_to_rising:
            return False, f"cannot rise: {'; '.join(found)}"
        return self._start_arming("getting up from the floor", from_floor=True)

    def stop(self) -> tuple[bool, str]:
        """Stand still until the request to walk has been let go, so a held one cannot undo it."""
        if self.mode == Mode.ARMING:  # halfway up is no place to stay
            return self.rest()
        if not self.upright:
            return self._refuse("stand still")
        self._stopped = True
        self.stops += 1
        self._hold = self.reason = _STOPPED
        return True, self.reason

    def rest(self) -> tuple[bool, str]:
        if not self.may_drive:
            return self._refuse("rest")
        if self.mode != Mode.RESTING:
            self._sit_down("asked to rest")
        return True, f"sitting down ({self.reason})" if self.may_drive else self.reason

    def operator_lost(self) -> tuple[bool, str]:
        """A rest that nobody asked for, as when his terminal closes or his computer shuts down."""
        if not self.may_drive:
            return self._refuse("rest")
        self._must_rest = self._must_rest or "his run is being ended"
        return True, self._must_rest

    def estop(self) -> tuple[bool, str]:
        if self.mode != Mode.FAULT:  # the first cause is the one worth keeping
            self._fail("emergency stop")
        return True, f"damping until reset ({self.reason})"

    def reset(self) -> tuple[bool, str]:
        drivers = self._drivers
        theirs = drivers.lost or drivers.impaired or "; ".join(drivers.dropped)
        if self.mode == Mode.FAULT:
            cause = self.reason
        elif self.mode == Mode.OFF and theirs:
            cause = theirs
        else:
            return False, f"there is no fault to clear in mode {self.mode}"
        self.resets += 1
        self.mode, self.reason = Mode.OFF, f"cleared: {cause}"
        return True, self.reason

    def _refuse(self, action: str) -> tuple[bool, str]:
        why = f" ({self.reason})" if self.reason else ""
        return False, f"cannot {action} in mode {self.mode}{why}"

    def _begin(self) -> None:
        self.mode = Mode.OFF
        self.reason = "starting" if self._starts_standing else "not armed"
        self._starting = self._starts_standing
        self._stopped, self._must_rest = False, ""
        self._from_floor = self._risen = False

    def _objections(self, from_floor: bool) -> list[str]:
        signs = self._signs
        found = objections(signs, self._drivers, from_floor)
        if signs and not self._starts_standing:  # a simulator is the place to try such a policy
            found += filter(None, [signs.unfit, signs.rise_unfit * from_floor])
        known = self._confirmed or self._starts_standing  # a simulator loses no turns
        return found if known else [*found, _UNCONFIRMED]

    def _start_arming(self, reason: str, from_floor: bool) -> tuple[bool, str]:
        self._begin()
        self.mode, self.reason, self._starting = Mode.ARMING, reason, False
        self._armed_at, self._from_floor = self._time, from_floor
        return True, reason

    def _fail(self, reason: str) -> None:
        self.mode, self.reason, self._starting = Mode.FAULT, reason, False

    def _lose_body(self, reason: str) -> None:
        self._confirmed = False  # the drives may have lost power, and with it their turn counts
        if self.may_drive:
            self._fail(reason)

    def _rest_is_due(self, signs: Signs) -> bool:
        """The first cause stays, even if it passes."""
        doubt = signs.imu_trouble if signs.time - self._imu_sound_at >= DOUBT_LIMIT else ""
        worn = signs.overheated, signs.drained
        causes = self._must_rest, *worn, signs.failure, self._drivers.impaired, doubt
        self._must_rest = next(filter(None, causes), "")
        return bool(self._must_rest)

    def _must_wait(self, signs: Signs) -> bool:
        return not (self._can_sit or signs.lifted or signs.exhausted)

    def _sit_down(self, reason: str) -> None:
        if self._down:  # there is no seat to go to
            self.switch_off(f"stopped getting up: {reason}")
        else:
            self.mode, self.reason = Mode.RESTING, reason

    def _keep_rising(self, signs: Signs) -> None:
        if signs.time - self._armed_at >= self._rising_limit:
            self._fail(f"could not get up in {self._rising_limit:.0f} s")
        elif self._rest_is_due(signs):
            self._sit_down(self._must_rest)
        elif why := why_not_rise(signs):
            self.switch_off(f"could not get up: {why}")

    def _keep_arming(self, signs: Signs) -> None:
        if signs.bad_pose:
            self._sit_down(f"could not stand up: {signs.bad_pose}")
        elif signs.time - self._armed_at >= ARMING_LIMIT:
            why = "his feet carry no weight" if signs.lifted else "he did not settle upright"
            self._sit_down(f"could not stand up in {ARMING_LIMIT:g} s: {why}")
        else:
            self.reason = "waiting to be lowered onto his feet" if signs.lifted else "standing up"

    def _carry_on(self, signs: Signs) -> None:
        if self._must_rest:
            self._hold = f"{_ALARM}: {self._must_rest}"
        elif signs.lifted:
            self.stops += self._hold != _LIFTED  # being picked up ends a show or a goal too
            self._stopped, self._hold = True, _LIFTED
        elif signs.silent:
            # Only animation and teleop together can tell that the request has been let go.
            self._hold = f"may not walk: nothing from {listed(signs.silent)}"
        else:
            self._stopped &= signs.asked_to_walk
            self._hold = _STOPPED if self._stopped else ""
        self.mode = Mode.WALKING if signs.walking else Mode.STANDING
        dropped = [f"dropped out: {actuator}" for actuator in self._drivers.dropped]
        self.reason = "; ".join(filter(None, [self._hold, signs.remark, *dropped]))
