"""Giving a clip's roles to the channels that one character has, within their limits."""

from dataclasses import dataclass, replace
from difflib import get_close_matches

import numpy as np

from olaf_animation import roles
from olaf_animation.channels import TORSO
from olaf_animation.check import Problem, check_clip
from olaf_animation.clip import Clip
from olaf_animation.curves import Key, sample
from olaf_animation.face import FaceRoles
from olaf_animation.head import Head
from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.errors import unknown_name
from olaf_motion.footwork import LEG_CHANNELS, is_angle
from olaf_motion.size import length_scale

_MISSPELT = 0.85  # likeness to one of his channels, as of jaws to jaw

Part = dict[int, float]  # how far each channel moves from its home, for one unit of a role


@dataclass(frozen=True)
class Cast:
    clip: Clip  # in the character's own channels
    skipped: list[str]  # those that he lacks
    problems: list[Problem]  # with any, it cannot be played


class Casting:
    def __init__(self, character: Character, face: FaceRoles) -> None:
        self._channels = channels = face.channels
        self._own = {name.lower(): i for i, name in enumerate(channels.names)}
        self._size = length_scale(character)
        self._legs = {name.lower() for name in character.legs.names}
        self._neck_names = {name.lower() for name in character.neck.names}
        head = Head(character, face)
        self._neck, self.parts = head.neck, face_parts(face, head)
        for axis, role in enumerate(roles.NECK):
            if head.neck.turns[axis]:
                self.parts[role] = dict(enumerate(head.neck.shares[:, axis], channels.neck.start))

    def cast(self, clip: Clip) -> Cast:
        names = {name.lower(): name for name in clip.channels}
        by_role = self._by_role(set(names)) if clip.roles is None else clip.roles
        parts = {n: part for n in names if by_role and (part := self._part(n, set(names)))}
        rest = [n for n in names if n not in parts]
        kept = [n for n in rest if n in self._own and not (by_role and n in roles.NECK + TORSO)]
        missing = [n for n in rest if n not in kept]
        own = replace(clip, channels={names[n]: clip.channels[names[n]] for n in kept})
        problems = check_clip(own, self._channels)
        unused = [n for n in (*self._own, *LEG_CHANNELS) if n not in names and n not in clip.legs]
        for name in missing:
            if not (parts or kept or clip.whole_body) or self._is_mistake(name, unused):
                message = unknown_name(
                    "channel", names[name], (*self._channels.names, *LEG_CHANNELS)
                )
                if by_role and name in roles.NECK + TORSO:
                    message = "he cannot move that way"
                problems.append(Problem(names[name], clip.channels[names[name]][0].time, message))
        if by_role and clip.whole_body:
            clip = _to_size(clip, self._size)
        if problems or not (parts or missing):
            return Cast(clip, [], problems)
        fitted = self._fit(clip, {names[n]: part for n, part in parts.items()}, own)
        return Cast(fitted, [names[name] for name in missing], [])

    def _by_role(self, names: set[str]) -> bool:
        """A clip was made for another if it has a role that is no channel of his."""
        if (names & self._neck_names).difference(roles.NECK):
            return False  # it knows his neck, in which a role's name may be just one joint's
        return bool(names.intersection(roles.ROLES).difference(self._own))

    def _is_mistake(self, name: str, unused: list[str]) -> bool:
        if name in roles.ROLES + TORSO:
            return False
        return name in self._legs or bool(get_close_matches(name, unused, 1, _MISSPELT))

    def _part(self, name: str, beside: set[str]) -> Part:
        part = self.parts.get(name, {})
        if name in roles.NECK and not part:  # the torso stands in, unless the clip moves it so
            name = TORSO[roles.NECK.index(name)]
            if name in beside:
                return {}
        if name in TORSO:
            part = {TORSO.index(name): 1.0}
        room = self._channels.upper - self._channels.lower
        return {index: gain for index, gain in part.items() if gain and room[index] > 0}

    def _fit(self, clip: Clip, parts: dict[str, Part], own: Clip) -> Clip:
        """A key at every tick for each channel with a part, beside the clip's `own` keys."""
        channels, times = self._channels, clip.times
        below, above = channels.lower - channels.home, channels.upper - channels.home
        moves: dict[int, Array] = {}
        masks: dict[int, float] = {}
        for name, part in parts.items():
            curve = sample(clip.channels[name], times)
            if name.lower() in roles.NECK and not self._neck.redundant:
                # Joints that make one turn between them shrink alike, or it would go askew.
                ends = np.sort([(below[i] / gain, above[i] / gain) for i, gain in part.items()])
                curve = within(curve, ends[:, 0].max(), ends[:, 1].min())
            for index, gain in part.items():
                moves[index] = moves.get(index, 0) + gain * curve
                masks[index] = max(masks.get(index, 0), clip.mask.get(name, 1.0))
        keys, mask = dict(own.channels), {n: m for n, m in clip.mask.items() if n in own.channels}
        for index in moves.keys() - {channels.index(name) for name in own.channels}:
            move = within(moves[index], below[index], above[index])
            move /= max(np.abs(np.diff(move)).max() / TICK / channels.max_speed[index], 1)
            values = (channels.home[index] + move).tolist()
            keys[channels.names[index]] = tuple(map(Key, times.tolist(), values))
            mask[channels.names[index]] = masks[index]
        # It lasts as long as it did, even if its last key was on a channel that he lacks.
        for name, last in list(keys.items())[:1]:
            if last[-1].time < clip.duration - TICK:
                keys[name] = (*last, Key(clip.duration, last[-1].value))
        return replace(clip, channels=keys, mask=mask, roles=False)


def _to_size(clip: Clip, size: float) -> Clip:
    """The distances of a role are in Olaf's metres. `size` is the character's height over his."""
    steps = [
        step._replace(
            to=step.to and (size * step.to[0], size * step.to[1]),
            lift=step.lift and size * step.lift,
        )
        for step in clip.steps
    ]
    legs = {
        name: [key._replace(value=key.value * (1 if is_angle(name) else size)) for key in keys]
        for name, keys in clip.legs.items()
    }
    return replace(clip, steps=steps, legs=legs)


def face_parts(face: FaceRoles, head: Head) -> dict[str, Part]:
    """By `roles`, else by the sections for eyes, lids and jaw, else by a show function's name."""
    channels, home = face.channels, face.channels.home
    named = [name.lower() for name in channels.names[channels.face]]
    parts = {role: {channels.index(role): 1.0} for role in roles.FACE if role in named}
    if face.eyes:
        pitch, left, right = roles.EYES
        parts |= {pitch: {}, left: {}, right: {}}
        for index, (_, down, leftward), side in zip(
            head.eyes, head.to_eyes, head.sides, strict=True
        ):
            # A joint between the eyes turns both, and takes the mean of the two.
            gains = {pitch: down, left: leftward * (1 + side) / 2, right: leftward * (1 - side) / 2}
            for role, gain in gains.items():
                parts[role][index] = round(gain, 3)
    if face.lids:
        closed = {channels.index(name): angle for name, angle in face.lids.closed.items()}
        parts[roles.EYELID] = {i: (angle - home[i]) / roles.SHUT for i, angle in closed.items()}
    if face.jaw:
        index = channels.index(face.jaw.joint)
        parts[roles.JAW] = {index: (face.jaw.open - home[index]) / roles.LOUDEST}
    for role, gains in face.roles.items():
        parts[role] = {channels.index(name): gain for name, gain in gains.items()}
    return parts


def within(curve: Array, lowest: float, highest: float) -> Array:
    """Each side of zero shrunk to fit, which keeps the shape that clamping would flatten."""
    up = highest / curve.max() if curve.max() > highest else 1
    down = lowest / curve.min() if curve.min() < lowest else 1
    return curve * np.where(curve > 0, up, down)
