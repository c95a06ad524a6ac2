"""The search for a motion from each way in which he comes to lie.

The ways of lying and their motions make a small Markov chain. A way's *worth* is the chance of
getting up from it, discounted for each further motion. A candidate scores by the worth of where it
ends, so a roll from the side onto the back counts once he can get up from his back.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_policy.power.rest import Rest
from olaf_policy.power.rise import NEAR, UPRIGHT, Moves, side_under
from olaf_policy.power.rise_file import Keyframe, Motion
from olaf_training.rise.rollouts import Outcome, Rollouts
from olaf_training.rise.sampler import Sampler, Shape
from olaf_training.trials.rising import TIMESTEP

CANDIDATES = 96  # in a generation

_ROUGH_TIMESTEP = 0.01  # s, good enough to find a motion, and half the cost
_ALIKE = math.cos(math.radians(25))  # between the verticals of two poses of one way
_MOST_WAYS = 12
_DISCOUNT = 0.8
_RELIABLE = 0.95  # share of plays that lead on, at which a way needs no more search
_NEGLIGIBLE = 0.005  # share of all falls
_MAX_OVERLAP = 0.03  # of the standing height; collision shapes are a little larger than the parts
# The families that a way tries in turn. On his side he must roll first, which takes every joint.
_PRONE_SHAPES = Shape(3, True), Shape(4, True), Shape(3, False), Shape(5, True), Shape(4, False)
_SIDE_SHAPES = Shape(2, False), Shape(3, False), Shape(4, False)
_EXPLORING, _STALLED, _POLISHING = 30, 7, 18  # generations
_EXPLORING_ELITE, _POLISHING_ELITE = 0.15, 0.3  # shares of the candidates
_NARROWING = 0.88  # of the deviation, in each generation of polishing
_LEAST_SPREAD = 0.08  # a motion that bears this noise bears other robots too
_FOUND = 0.15  # share of the candidates that lead on, from which a motion is polished


@dataclass
class Way:
    """One way of lying, with the best motion from it so far."""

    up: Array  # the vertical, in the torso's frame
    starts: Array  # rows of `lying_poses`
    share: float  # of the falls that lead to it
    moves: Moves | None = None
    outcome: Outcome | None = None  # of `moves`, on many robots
    worth: float = 0.0
    searches: int = 0
    least_tilt: float = math.pi  # rad, that any candidate reached without overlap

    @property
    def name(self) -> str:
        return side_under(self.up)

    @property
    def on_side(self) -> bool:
        return bool(abs(self.up[1]) > 0.5)


class Search:
    """It starts from gathered landings: rows of `lying_poses`, and their verticals."""

    def __init__(
        self, character: Character, lying: Array, ups: Array, seed: int, threads: int = 1
    ) -> None:
        self._character, self._crouch = character, Rest(character, 1).path[-1]
        self._random = np.random.default_rng([seed, 2])
        self._rough = Rollouts(character, CANDIDATES, _ROUGH_TIMESTEP, 3 * seed + 1, threads)
        self._fine = Rollouts(character, CANDIDATES, TIMESTEP, 3 * seed + 2, threads)
        self.ways: list[Way] = []
        self._add_ways(lying, ups, 1.0)

    @property
    def steps(self) -> int:
        return self._rough.steps + self._fine.steps

    def run(self, spent: Callable[[], bool], tell: Callable[[str], None]) -> None:
        """Search from the neediest way, until all are reliable or the budget is `spent`."""
        while not spent() and (needy := [w for w in self.ways if self._lack(w) > _NEGLIGIBLE]):
            way = max(needy, key=self._need)
            self._search(way, spent)
            tell(self.describe(way))

    def describe(self, way: Way) -> str:
        where = f"On his {way.name} ({way.share:.0%} of falls)"
        if way.outcome is None:
            return f"{where}: no motion; the least tilt was {math.degrees(way.least_tilt):.0f}°"
        risen = self._gets_up(way)
        onward = self._leads_on(way) - risen
        return f"{where}: {risen:.0%} get up, and {onward:.0%} roll to a better place"

    def summary(self) -> list[dict[str, Any]]:
        return [
            {
                "on": way.name,
                "share": round(way.share, 3),
                "searches": way.searches,
                "least_tilt_deg": round(math.degrees(way.least_tilt), 1) if way.searches else None,
                "gets_up": round(self._gets_up(way), 3),
                "leads_on": round(self._leads_on(way), 3),
            }
            for way in self.ways
        ]

    def motions(self) -> list[Motion]:
        """Of the ways from which he can get up."""
        found = []
        for way in self.ways:
            if way.moves is not None:
                *seconds, back = np.diff(way.moves.ends[0], prepend=0).round(3).tolist()
                pairs = zip(seconds, way.moves.poses[0, 1:-1].round(4).tolist(), strict=True)
                keyframes = tuple(Keyframe(seconds=time, angles=pose) for time, pose in pairs)
                up = way.up.round(3).tolist()
                found.append(Motion(name=way.name, up=up, keyframes=keyframes, return_seconds=back))
        return found

    def _need(self, way: Way) -> float:
        """A roll is worth nothing until there is a way to roll to, so the sides come later."""
        waits = way.on_side and not any(other.worth for other in self.ways)
        return math.sqrt(self._lack(way)) * (0.4 if waits else 1) / (1 + way.searches)

    def _lack(self, way: Way) -> float:
        """The share of all falls after which this way's motion fails, if it is not reliable."""
        leads_on = self._leads_on(way)
        return way.share * (1 - leads_on) * (leads_on < _RELIABLE)

    def _search(self, way: Way, spent: Callable[[], bool]) -> None:
        """Explore with a fresh sampler, and polish what it finds."""
        shapes = _SIDE_SHAPES if way.on_side else _PRONE_SHAPES
        sampler = Sampler(self._character, self._crouch, shapes[way.searches % len(shapes)])
        way.searches += 1
        scores: list[float] = []
        found = 0.0
        while len(scores) < _EXPLORING and found < _FOUND and not spent():
            score, found = self._generation(way, sampler, self._rough, _EXPLORING_ELITE)
            scores.append(score)
            if len(scores) > _STALLED and not found and score < scores[-1 - _STALLED] + 0.02:
                break
        if not found:
            return
        for generation in range(1, _POLISHING + 1):
            sampler.narrow(_NARROWING, _LEAST_SPREAD)
            rollouts = self._rough if generation <= _POLISHING // 3 else self._fine
            self._generation(way, sampler, rollouts, _POLISHING_ELITE)
            if (last := spent()) or (rollouts is self._fine and generation % 3 == 0):
                self._try_out(way, sampler.moves(sampler.mean[None]))
                if last or self._leads_on(way) >= _RELIABLE:
                    break

    def _generation(
        self, way: Way, sampler: Sampler, rollouts: Rollouts, elite: float
    ) -> tuple[float, float]:
        """Returns the best candidates' mean score, and the share of all that led on."""
        candidates = sampler.draw(CANDIDATES, self._random)
        outcome = rollouts.play(self._starts(way), sampler.moves(candidates))
        clear = outcome.overlap < _MAX_OVERLAP
        way.least_tilt = outcome.least_tilt[clear].min(initial=way.least_tilt)
        gain = self._worth_of(outcome, leaving=way)
        roughness = 2 * outcome.effort + 0.2 * outcome.spin
        scores = outcome.closeness + gain * (2 - roughness) - outcome.overlap
        sampler.refit(candidates, scores, elite)
        return float(np.sort(scores)[-CANDIDATES // 8 :].mean()), float(np.mean(gain > 0))

    def _try_out(self, way: Way, moves: Moves) -> None:
        """Play one motion on every robot, and keep it if it is the best yet."""
        copies = Moves(*(np.repeat(part, CANDIDATES, 0) for part in moves))
        outcome = self._fine.play(self._starts(way), copies)
        so_far = self._worth_of(way.outcome, leaving=way).mean() if way.outcome else 0.0
        if self._worth_of(outcome, leaving=way).mean() > so_far:
            way.moves, way.outcome = moves, outcome
            self._add_ways(outcome.lying, outcome.up, way.share)
            for _ in range(20):  # value iteration
                for each in self.ways:
                    each.worth = self._worth_of(each.outcome).mean() if each.outcome else 0.0

    def _starts(self, way: Way) -> Array:
        return self._random.choice(way.starts, CANDIDATES)

    def _worth_of(self, outcome: Outcome, leaving: Way | None = None) -> Array:
        """Of where each robot ends. Ending as he lay, if he is `leaving` that way, is worth 0."""
        nearness = outcome.up @ np.array([way.up for way in self.ways]).T
        worths = np.array([way.worth * (way is not leaving) for way in self.ways])
        lying = _DISCOUNT * worths[nearness.argmax(1)] * (nearness.max(1) > math.cos(NEAR))
        return np.where(outcome.risen, 1.0, lying) * (outcome.overlap < _MAX_OVERLAP)

    def _gets_up(self, way: Way) -> float:
        return float(np.mean(self._worth_of(way.outcome) == 1)) if way.outcome else 0.0

    def _leads_on(self, way: Way) -> float:
        """The share of its motion's plays that end upright, or in a way of more worth."""
        if way.outcome is None:
            return 0.0
        return float(np.mean(self._worth_of(way.outcome, leaving=way) > _DISCOUNT * way.worth))

    def _add_ways(self, lying: Array, ups: Array, share: float) -> None:
        """Cluster those poses that are unlike every known way, the densest cluster first."""
        left = ups[:, 2] < math.cos(2 * UPRIGHT)
        for way in self.ways:
            left &= ups @ way.up < _ALIKE
        alike = ups @ ups.T >= _ALIKE
        while left.any() and len(self.ways) < _MOST_WAYS:
            members = left & alike[((alike & left).sum(1) * left).argmax()]
            up = ups[members].mean(0)
            self.ways.append(Way(up / np.linalg.norm(up), lying[members], share * members.mean()))
            left &= ~members
