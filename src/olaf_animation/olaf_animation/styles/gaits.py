"""A style on a gait."""

from typing import Any

import numpy as np

from olaf_animation.channels import TORSO
from olaf_animation.library import Library
from olaf_animation.roles import EYELID, FACE
from olaf_animation.styles.settings import StyleSettings
from olaf_animation.styles.shaping import gains, lids, terms
from olaf_core import Array
from olaf_core.character import Character
from olaf_core.documents import validate
from olaf_core.errors import OlafError
from olaf_motion.blending import periodic_curve
from olaf_motion.feasibility import check
from olaf_motion.footwork import PELVIS
from olaf_motion.style import SHOW, GaitSample, Style

PHASES = np.arange(60) / 60

_SHARES = (1, 0.75, 0.5, 0.25, 0)  # of the style for legs and neck, in the order they are tried


class GaitShaper:
    """How the curves of one character's gaits answer to a style."""

    def __init__(self, character: Character, library: Library) -> None:
        self._character, self._library, channels = character, library, library.channels
        # The channel that each curve moves. A gait leans the torso by its pelvis.
        self.channels = dict(zip(PELVIS, TORSO, strict=True))
        self.channels |= {f"neck.{name}": name for name in character.neck.names}
        self.channels |= {SHOW + name.lower(): name for name in channels.names[channels.face]}
        shut = np.array(channels.names)[lids(character, channels)]
        self.lids = {SHOW + name.lower() for name in (EYELID, *shut)}

    def posture(self, style: StyleSettings) -> dict[str, float]:
        """By curve. A role of the arms or face stays one, since a gait's curves may name roles."""
        face = {n.lower(): value for n, value in style.posture.items() if n.lower() in FACE}
        rest = {n: value for n, value in style.posture.items() if n.lower() not in FACE}
        offsets = style.model_copy(update={"posture": rest}).offsets(self._character, self._library)
        index = self._library.channels.index
        posture = {curve: float(offsets[index(name)]) for curve, name in self.channels.items()}
        return posture | {SHOW + role: value for role, value in face.items()}

    def terms(self, sample: GaitSample, name: str, cycle: float) -> tuple[Array, Array]:
        """A curve at `PHASES` of a `cycle` in s: the part that no gain changes, and its `terms`.

        The pelvis is only exaggerated, since shifting it in time would spoil the balance.
        """
        curve = periodic_curve(sample, name, PHASES)
        if name.lower() in self.lids:
            return curve, np.zeros((len(PHASES), 3))
        parts = terms(curve - curve.mean(), cycle / len(PHASES), periodic=True)
        return np.full(len(PHASES), curve.mean()), parts * [1, *[name not in PELVIS] * 2]

    def sample(self, plain: GaitSample, body: StyleSettings, face: StyleSettings) -> dict[str, Any]:
        """The keys of a styled sample. `face` is for the show functions, and `body` the rest."""
        keys = plain.model_dump(exclude_defaults=True)
        keys["events"] = {name: round(time / body.tempo, 4) for name, time in plain.events}
        for name in keys.keys() & {"swing_height", "toe_off", "heel_strike"}:
            # Feet that rose much less would catch on the floor.
            gain = max(body.exaggeration, 0.75) if name == "swing_height" else body.exaggeration
            keys[name] = np.round(np.multiply(keys[name], gain), 4).tolist()
        spelt = {name.lower(): name for name in plain.curves if name != "swing_height"}
        for style, is_show in ((body, False), (face, True)):
            offsets = {name.lower(): (name, x) for name, x in self.posture(style).items() if x}
            for key in sorted(spelt.keys() | offsets.keys()):
                name, offset = offsets.get(key, (key, 0.0))
                if (name := spelt.get(key, name)).startswith(SHOW) == is_show:
                    kept, parts = self.terms(plain, name, keys["events"]["right_on"])
                    change = kept + parts @ gains(style) - periodic_curve(plain, name, PHASES)
                    knots = np.array(plain.curves.get(name, (0.0,)))
                    places = plain.phases.get(name, np.arange(len(knots)) / len(knots))
                    knots += offset + np.interp(places, PHASES, change, period=1)
                    *group, last = name.split(".", 1)
                    into = keys.setdefault(group[0], {}) if group else keys
                    into[last] = (knots.round(4) + 0.0).tolist()
        return keys


def style_gait(
    gait: Style, style: StyleSettings, character: Character, library: Library
) -> tuple[Style, list[str]]:
    """The gait in that style, and a note if his legs could take only part of it."""
    if style.tempo == 1 and not style.shapes:
        return gait, []
    shaper, reason = GaitShaper(character, library), ""
    shaper.posture(style)  # a misspelt channel is refused, and not taken for too much style
    allowed = len(check(character, gait).walking.problems)
    for share in _SHARES:
        body = style.at_strength(share)
        samples = {name: shaper.sample(each, body, style) for name, each in gait.samples.items()}
        try:
            styled = validate({**gait.model_dump(), "samples": samples}, Style, "the gait")
            problems = check(character, styled).walking.problems if share else []
        except OlafError as error:
            problems = [str(error)] * (allowed + 1)
        if len(problems) <= allowed:
            break
        reason = problems[0]
    note = f"legs and neck have {share:.0%} of the style; with more, {reason}"
    return styled, [note] if reason else []
