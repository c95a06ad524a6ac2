"""A style's settings, from a plain and a styled take of one action.

Once the takes are aligned in time, the styled one is linear in the three gains of `shaping` and in
the posture. Clips are aligned by a search for the tempo and the start, and then by a smooth warp,
which takes up a performer's uneven timing. Gaits are aligned by their phase.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.optimize import least_squares, nnls

from olaf_animation.clip import Clip
from olaf_animation.library import Library
from olaf_animation.styles.clips import envelope, moves_of
from olaf_animation.styles.gaits import PHASES, GaitShaper
from olaf_animation.styles.settings import StyleSettings
from olaf_animation.styles.shaping import lids, terms
from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.documents import validate
from olaf_core.errors import OlafError
from olaf_motion.blending import periodic_curve
from olaf_motion.style import Style

LONGEST = 60.0  # s, of a take
LEAST_EXPLAINED = 0.6  # share of the styled motion, below which the takes are different actions

_WAVES = 4  # half waves of a sine, in the warp
_STIFFNESS = 0.02  # a warp of 1 s costs as much as missing by this share of every range
_OUTLIER = 0.02  # share of a range, beyond which a miss counts less, as where a limit held him back
_LEAST_POSTURE = 0.01  # share of a range


@dataclass(frozen=True)
class _Regression:
    gains: Array
    posture: Array  # of each channel, as a share of its range
    misses: Array  # [samples, channels], likewise


def fit_clips(
    plain: Clip, styled: Clip, character: Character, library: Library
) -> tuple[StyleSettings, float]:
    """The settings, and the share of the styled take's variance that they explain."""
    channels = library.channels
    plain, styled = library.fit(plain).clip, library.fit(styled).clip
    if max(plain.duration, styled.duration) > LONGEST:
        raise OlafError(f"a take may last {LONGEST:g} s at most; trim both to one action")
    times, ranges = styled.times, np.maximum(channels.upper - channels.lower, 1e-9)
    seen = moves_of(styled, channels, times)
    # At the end of its range, a channel says only that the style asked for that much or more.
    room = np.minimum(channels.upper - channels.home - seen, seen + channels.home - channels.lower)
    free, seen = (room > 1e-3 * ranges) * 1.0, seen / ranges
    frames = moves_of(plain, channels, plain.times) / ranges
    shaped = ~lids(character, channels)
    waves = np.sin(np.pi * np.outer(times / times[-1], np.arange(1, _WAVES + 1)))

    def regress(timing: Array, weights: Array) -> _Regression:
        tempo, start, *warp = timing
        since = times - start + waves @ warp
        moves = np.column_stack([np.interp(tempo * since, plain.times, x) for x in frames.T])
        share = envelope(since, plain.duration / tempo)
        parts = (share * shaped)[..., None] * terms(moves, TICK)
        return _regress(seen - moves * (1 - share * shaped), parts, share, weights)

    def misses(timing: Array, weights: Array) -> Array:
        bend = _STIFFNESS * np.sqrt(seen.size) * timing[2:]
        return np.append(weights * regress(timing, weights).misses, bend)

    # Either take may begin or end with a pause, so their lengths are only a first guess.
    tempos = plain.duration / styled.duration * np.geomspace(0.5, 2, 15)
    starts = np.linspace(-0.3, 0.3, 9) * styled.duration
    guesses = (np.array([*each, *[0] * _WAVES]) for each in product(tempos, starts))
    timing, weights = min(guesses, key=lambda each: np.square(misses(each, free)).sum()), free
    for _ in range(3):
        lowest = [0.01, *[-np.inf] * (1 + _WAVES)]
        timing = least_squares(
            misses, timing, bounds=(lowest, np.inf), args=(weights,), max_nfev=15
        ).x
        found = regress(timing, weights)
        weights = free / np.hypot(1, found.misses / _OUTLIER)
    posture = dict(zip(channels.names, zip(found.posture, ranges, strict=True), strict=True))
    return _settings(timing[0], found.gains, posture, free * found.misses, seen)


def fit_gaits(
    plain: Style, styled: Style, character: Character, library: Library
) -> tuple[StyleSettings, float]:
    """As `fit_clips`, from the samples that the two gaits have at the same velocities."""
    shaper, channels = GaitShaper(character, library), library.channels
    others = {sample.velocity: sample for sample in styled.samples.values()}
    pairs = [(s, others[s.velocity]) for s in plain.samples.values() if s.velocity in others]
    tempo = np.mean([a.events.right_on / b.events.right_on for a, b in pairs])
    spans = np.maximum(channels.upper - channels.lower, 1e-9)
    ranges = np.array([spans[channels.index(name)] for name in shaper.channels.values()])
    rows = []
    for before, after in pairs:
        split = [shaper.terms(before, name, after.events.right_on) for name in shaper.channels]
        curves = [periodic_curve(after, name, PHASES) for name in shaper.channels]
        rows.append([np.stack(each, 1) for each in (curves, *zip(*split, strict=True))])
    seen, kept, parts = map(np.concatenate, zip(*rows, strict=True))
    seen, kept, parts = seen / ranges, kept / ranges, parts / ranges[:, None]
    found = _regress(seen - kept, parts, np.ones((len(seen), 1)), np.ones_like(seen))
    posture = zip(shaper.channels.values(), zip(found.posture, ranges, strict=True), strict=True)
    return _settings(float(tempo), found.gains, dict(posture), found.misses, seen)


def _regress(seen: Array, parts: Array, share: Array, weights: Array) -> _Regression:
    """Least squares for seen ≈ parts · gains + share · posture, with gains from zero up."""
    squares = weights**2 * share
    mean = squares / np.maximum((squares * share).sum(0), 1e-9)  # fits a posture to a curve
    both = np.dstack([parts, seen])
    centred = weights[..., None] * (both - share[..., None] * (mean[..., None] * both).sum(0))
    rows = centred.reshape(-1, both.shape[-1])
    gains, _ = nnls(rows[:, :-1], rows[:, -1])
    posture = (mean * (left := seen - parts @ gains)).sum(0)
    return _Regression(gains, posture, left - share * posture)


def _settings(
    tempo: float, gains: Array, posture: dict[str, tuple[float, float]], misses: Array, seen: Array
) -> tuple[StyleSettings, float]:
    """`posture` gives each channel's share of its range, and that range."""
    explained = 1 - np.square(misses).sum() / max(np.square(seen - seen.mean(0)).sum(), 1e-12)
    if explained < LEAST_EXPLAINED or gains[0] < 0.05:
        raise OlafError(
            "the two takes are not one action that moves the torso, neck or face: a style explains"
            f" {max(explained, 0) if gains[0] >= 0.05 else 0:.0%} of the second,"
            f" and {LEAST_EXPLAINED:.0%} is the least"
        )
    numbers = np.round([tempo, gains[0], *gains[1:] / gains[0]], 2).tolist()
    keys = dict(
        zip(("tempo", "exaggeration", "anticipation", "follow_through"), numbers, strict=True)
    )
    offsets = {
        n: round(float(x * span), 3) for n, (x, span) in posture.items() if abs(x) > _LEAST_POSTURE
    }
    return validate(keys | {"posture": offsets}, StyleSettings, "the fitted style"), float(
        explained
    )
