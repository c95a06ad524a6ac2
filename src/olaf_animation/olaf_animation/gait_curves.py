"""A gait's curves for the arms and face, fitted to the show functions that one character has."""

from functools import lru_cache

import numpy as np

from olaf_animation.casting import Part, face_parts, within
from olaf_animation.channels import Channels
from olaf_animation.face import FaceRoles
from olaf_animation.head import Head
from olaf_animation.roles import FACE
from olaf_core import Array
from olaf_core.character import Character
from olaf_core.errors import OlafError, unknown_name
from olaf_motion.blending import periodic_curve, sample_weights
from olaf_motion.phase import advance, to_seconds
from olaf_motion.style import SHOW, GaitSample, Style, gait_names, load_style, style_path

_PHASES = np.linspace(0, 1, 61)  # at which the curves are tabulated


class ShowParts:
    """What may have a curve in a gait: a role, or else one of his show functions by its name."""

    def __init__(self, character: Character) -> None:
        self.channels = channels = Channels(character)
        face = FaceRoles(character, channels)
        roles = face_parts(face, Head(character, face))
        own = {name.lower(): {channels.index(name): 1.0} for name in channels.names[channels.face]}
        absent: dict[str, Part] = {role: {} for role in FACE}
        self._parts = absent | own | {role: roles[role] for role in FACE if role in roles}
        # Those that move something.
        self.names = [name for name, part in self._parts.items() if any(part.values())]

    def part(self, name: str) -> Part:
        """A role that he lacks moves nothing."""
        if name not in self._parts:
            raise OlafError(unknown_name("role or show function", name, self._parts))
        return self._parts[name]

    def moves(self, sample: GaitSample) -> Array:
        """[phases, channels] from home, over one cycle."""
        moves = np.zeros((len(_PHASES), len(self.channels)))
        for name in sample.show:
            for index, gain in self.part(name).items():
                moves[:, index] += gain * periodic_curve(sample, SHOW + name, _PHASES)
        return moves


class GaitCurves:
    """Values count from each channel's home, and are scaled down to fit its range and speed."""

    def __init__(self, style: Style, parts: ShowParts) -> None:
        self._style, channels, samples = style, parts.channels, style.samples.values()
        self._durations = np.array([sample.events.durations for sample in samples])
        tables = []
        for name, sample in style.samples.items():
            try:
                tables.append(parts.moves(sample))
            except OlafError as error:
                raise OlafError(f"samples.{name}.show: {error}") from None
        self._table = table = np.array(tables)  # [samples, phases, channels]
        self.moved: Array = np.asarray(table.any((0, 1)))  # whether each channel has a curve
        below, above = channels.lower - channels.home, channels.upper - channels.home
        seconds = np.diff(to_seconds(_PHASES, self._durations[:, None]))
        for index in np.flatnonzero(self.moved):
            curve = within(table[..., index], below[index], above[index])
            too_fast = (np.abs(np.diff(curve)) / seconds).max() / channels.max_speed[index]
            middle = curve[:, :-1].mean(1, keepdims=True)
            table[..., index] = middle + (curve - middle) / max(too_fast, 1)
        self._cycle = lru_cache(1)(self._blend)  # a walk is mostly steady
        # The pose in which he stands is the mean of the walk in place.
        self.standing: Array = self._blend(0, 0, 0)[1][:-1].mean(0)

    def at(self, velocity: Array, phase: Array, lead: float = 0.0) -> Array:
        """[P, channels] of the walk at `velocity` [3], `lead` s after each `phase` [P]."""
        durations, cycle = self._cycle(*velocity.round(3).tolist())
        place = advance(phase, durations, lead) * (len(_PHASES) - 1)
        before = place.astype(int)
        return cycle[before] + (place % 1)[:, None] * (cycle[before + 1] - cycle[before])

    def _blend(self, *velocity: float) -> tuple[Array, Array]:
        """The durations and the table, mixed as the legs' parameters are."""
        weights = sample_weights(self._style, np.array([velocity]))[0]
        return weights @ self._durations, np.tensordot(weights, self._table, 1)


class Gaits:
    """Every gait of a character, as the files were at the start. Many engines may share one."""

    def __init__(self, character: Character) -> None:
        self.names, self.parts = gait_names(character), ShowParts(character)
        self.curves: dict[str, GaitCurves] = {}
        self.broken: dict[str, str] = {}  # why each of the others has no curves
        for name in self.names:
            try:
                self.curves[name] = load_curves(character.with_gait(name), self.parts)
            except OlafError as error:
                self.broken[name] = str(error)

    def number(self, name: str) -> int:
        """As in `Command.gait`. An empty name is the gait that he was started with."""
        if name and name not in self.names:
            raise OlafError(unknown_name("gait", name[:80], self.names))
        return ["", *self.names].index(name)


def load_curves(character: Character, parts: ShowParts) -> GaitCurves:
    """Of the gait that the character walks with."""
    style = load_style(character)
    try:
        return GaitCurves(style, parts)
    except OlafError as error:
        raise OlafError(f"{style_path(character)}: {error}") from None
