"""The state machine of arming, balancing and resting. It decides who makes the targets."""

from enum import Enum, IntEnum, auto

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.signals import Measurement, Targets, TorsoState
from olaf_policy.estimator import Estimator
from olaf_policy.power.rest import Rest
from olaf_policy.power.rise import Rise
from olaf_policy.power.stand_up import StandUp

_STEPPING_LIMIT = 10.0  # s for which stepping to keep his balance may put off a rest


class State(IntEnum):
    LIMP = auto()  # the drives damp
    RISING = auto()  # keyframed motions get him from the floor to a crouch
    STANDING_UP = auto()  # stiff PD raises him, and then passes the torque to a skill
    BALANCING = auto()  # a skill has him
    LIFTED = auto()  # stiff PD holds the standing pose, since a policy with no floor kicks wildly
    SITTING_DOWN = auto()  # stiff PD lowers him, and then fades
    SEATED = auto()


class Event(Enum):
    RELEASED = auto()  # he may not be driven, or is to be armed afresh
    ARMED = auto()  # he is to stand up, and his pose allows it
    RISE_DUE = auto()  # he is to get up from the floor, and nothing speaks against it
    RISEN = auto()  # he crouches upright
    GIVEN_UP = auto()  # he cannot get up, or is to rest before he has
    HANDED_OVER = auto()  # the skill's share of the torque has reached one
    FLOOR_LOST = auto()  # it has left one, because his feet carry no weight
    REST_DUE = auto()  # he is to rest, and has stood still for a moment or is held by PD alone
    FADED = auto()


# An event that a state does not list changes nothing there.
TRANSITIONS = {
    Event.RELEASED: (tuple(State), State.LIMP),
    Event.ARMED: ((State.LIMP,), State.STANDING_UP),
    Event.RISE_DUE: ((State.LIMP,), State.RISING),
    Event.RISEN: ((State.RISING,), State.STANDING_UP),
    Event.GIVEN_UP: ((State.RISING,), State.LIMP),
    Event.HANDED_OVER: ((State.STANDING_UP, State.LIFTED), State.BALANCING),
    Event.FLOOR_LOST: ((State.BALANCING,), State.LIFTED),
    Event.REST_DUE: ((State.STANDING_UP, State.BALANCING, State.LIFTED), State.SITTING_DOWN),
    Event.FADED: ((State.SITTING_DOWN,), State.SEATED),
}


class Power:
    """A state for each robot of a batch. Each tick: `permit`, then `update`, then `apply`."""

    def __init__(self, character: Character, count: int) -> None:
        self.rest = Rest(character, count)
        self.stand_up = StandUp(character, self.rest, count)
        self.rise = Rise(character, self.rest, count)
        self.state = np.empty(count, dtype=int)
        self.reset()

    def reset(self) -> None:
        """He starts on his feet, as a simulator has him."""
        self.state[:] = State.BALANCING
        self.rest.reset()
        self.stand_up.reset()
        self.rise.reset()
        self._arm, self._resting = False, 0.0  # s since he was told to rest
        self._from_floor = False

    def among(self, *states: State) -> Array:
        """Which robots are in one of these states."""
        return np.asarray((1 << self.state) & sum(1 << state for state in states) > 0)

    @property
    def armed(self) -> Array:
        """From the end of a stand-up until he begins to sit down."""
        return self.among(State.BALANCING, State.LIFTED)

    @property
    def risen(self) -> Array:
        """Whether he is powered, and past any getting up from the floor."""
        return ~self.among(State.LIMP, State.RISING)

    @property
    def lifted(self) -> Array:
        """Also at the end of a stand-up on a gantry, until he is lowered."""
        return self.among(State.LIFTED) | (self.among(State.STANDING_UP) & self.stand_up.hanging)

    @property
    def rested(self) -> Array:
        """Whether a rest has nothing more to do."""
        return self.among(State.SEATED, State.LIMP) if self._resting else self.among(State.SEATED)

    @property
    def commanded(self) -> Array:
        """Which robots follow the operator's command."""
        return self.among(State.BALANCING) & (not self._resting)

    @property
    def may_step(self) -> Array:
        """Which robots a skill may interrupt, to keep their balance."""
        return self.among(State.BALANCING) & (self._resting < _STEPPING_LIMIT)

    def permit(self, drive: bool, arm: bool, rest: bool, rise: bool = False) -> None:
        """`arm` is to be held until he is `armed`. With `rise`, he first gets up from the floor."""
        if not drive or (arm and not self._arm):
            self.stand_up.let_go(self._happen(Event.RELEASED, np.ones(len(self.state), dtype=bool)))
            self.rest.reset()
            self.rise.reset()
        self._arm, self._resting = arm and drive, (self._resting + TICK) * rest
        self._from_floor = rise and self._arm

    def update(self, measured: Measurement, estimator: Estimator) -> None:
        stand_up = self.stand_up
        stand_up.sense(measured, estimator)
        if (self.among(State.BALANCING) & ~stand_up.feet.unloaded).all():
            return  # nearly every tick of a show, and nothing below could change
        self._get_up(measured, estimator.state)
        limp = self.among(State.LIMP)
        fit = stand_up.check(measured, estimator.state, limp | self.among(State.STANDING_UP), limp)
        due = fit & (self._arm and not self._from_floor)
        stand_up.begin(self._happen(Event.ARMED, due), measured.position)
        stand_up.hand_over(estimator.state, self.among(State.LIMP), self.armed)
        self._happen(Event.HANDED_OVER, stand_up.share == 1)
        self._happen(Event.FLOOR_LOST, stand_up.share < 1)

    def apply(self, measured: Measurement, balancing: Targets, stepping: Array) -> Targets:
        """The targets to send, given the skills' own."""
        stand_up, rest = self.stand_up, self.rest
        targets = stand_up.apply(measured, balancing, self.among(State.LIMP))
        if self._from_floor and (rising := self.among(State.RISING)[:, None]).any():
            own = self.rise.targets()
            targets = Targets(
                position=np.where(rising, own.position, targets.set_point),
                kp=np.where(rising, own.kp, targets.kp),
                kd=np.where(rising, own.kd, targets.kd),
            )
        if not (self._resting or rest.time.any()):
            return targets
        asked = bool(self._resting)
        if (held := self._happen(Event.REST_DUE, (stand_up.share == 0) & asked)).any():
            rest.take_from_hold(held, targets, stand_up.depth)
        still = self.among(State.BALANCING) & ~stepping & asked
        rest.advance(still | self.among(State.SITTING_DOWN, State.SEATED))
        self._happen(Event.REST_DUE, rest.due)
        self._happen(Event.FADED, rest.done)
        return rest.apply(self.among(State.SITTING_DOWN, State.SEATED), targets)

    def _get_up(self, measured: Measurement, torso: TorsoState) -> None:
        rise = self.rise
        ready = rise.check(measured, self.among(State.LIMP))
        rise.begin(self._happen(Event.RISE_DUE, ready & self._from_floor), measured.position)
        if (rising := self.among(State.RISING)).any():
            rise.watch(rising, measured)
            risen = rise.advance(rising & ~rise.given_up, torso)
            self.stand_up.begin_crouched(self._happen(Event.RISEN, risen))
            self._happen(Event.GIVEN_UP, rise.given_up | (not self._from_floor))

    def _happen(self, event: Event, robots: Array) -> Array:
        """Returns those of `robots` that the event moved."""
        sources, target = TRANSITIONS[event]
        moved = robots & self.among(*sources)
        self.state[moved] = target
        return moved
