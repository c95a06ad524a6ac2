"""A style on a clip."""

from dataclasses import replace
from itertools import product

import numpy as np

from olaf_animation.authoring.editing import retime
from olaf_animation.authoring.keyframes import reduce_motion
from olaf_animation.channels import Channels
from olaf_animation.check import check_clip
from olaf_animation.clip import Clip
from olaf_animation.curves import sample, smoothstep
from olaf_animation.library import Library
from olaf_animation.styles.settings import StyleSettings
from olaf_animation.styles.shaping import gains, lids, terms
from olaf_animation.whole_body import plan_clip
from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_motion.footwork import PELVIS

FADE = 0.4  # s in which a style sets in and ends, so that the first and last poses are kept

# Shares of the style for the pelvis, and for the tempo, in the order in which they are tried.
_SHARES = sorted(product((1, 0.5, 0), repeat=2), key=sum, reverse=True)


def style_clip(
    clip: Clip, style: StyleSettings, character: Character, library: Library
) -> tuple[Clip, list[str]]:
    """The clip in that style and within his limits, and a note for each thing that was held back.

    Raises an `OlafError` if he cannot play the plain clip.
    """
    own = library.fit(clip).clip
    if style.tempo == 1 and not style.shapes:
        return clip, []
    if not own.whole_body:
        return _styled(own, style, character, library)
    for pelvis, tempo in _SHARES:
        try:
            eased = style.model_copy(update={"tempo": style.tempo**tempo})
            styled, notes = _styled(own, eased, character, library, pelvis)
        except OlafError:
            continue
        if not plan_clip(styled, character).problems:
            shares = {"the pelvis": pelvis, "the tempo": tempo}
            held = [(part, share) for part, share in shares.items() if share < 1]
            return styled, notes + [
                f"for his footing, {p} has {s:.0%} of the style" for p, s in held
            ]
    raise OlafError(f"{clip.name}: he cannot keep his footing in that style")


def moves_of(clip: Clip, channels: Channels, times: Array) -> Array:
    """[times, channels], from home."""
    moves = np.zeros((len(times), len(channels)))
    for name, keys in clip.channels.items():
        index = channels.index(name)
        moves[:, index] = sample(keys, times) - channels.home[index]
    return moves


def envelope(times: Array, duration: float) -> Array:
    """[times, 1], the share of the style that is in force."""
    return smoothstep(np.minimum(times, duration - times) / min(FADE, duration / 2))[:, None]


def _styled(
    clip: Clip, style: StyleSettings, character: Character, library: Library, pelvis: float = 1
) -> tuple[Clip, list[str]]:
    channels, clip = library.channels, retime(clip, 1 / style.tempo)
    if not style.shapes and not check_clip(clip, channels):
        return clip, []
    plain = moves_of(clip, channels, clip.times)
    shaped = np.where(lids(character, channels), plain, terms(plain, TICK) @ gains(style))
    change = shaped - plain + style.offsets(character, library)
    change[:, channels.torso] *= pelvis
    values = channels.home + plain + envelope(clip.times, clip.duration) * change
    keyed, limited = reduce_motion(dict(zip(channels.names, values.T, strict=True)), channels)
    # A channel that the clip holds at home keeps its keys, since they silence the background.
    spelling = {name: channels.names[channels.index(name)] for name in clip.channels}
    for name, own in spelling.items():
        keyed.setdefault(
            own, [k._replace(value=channels.home[channels.index(own)]) for k in clip.channels[name]]
        )
    gain = style.at_strength(pelvis).exaggeration
    legs = {
        n: [k._replace(value=gain * k.value) for k in clip.legs[n]]
        for n in PELVIS
        if n in clip.legs
    }
    mask = {spelling[name]: share for name, share in clip.mask.items()}
    styled = replace(clip, channels=keyed, legs={**clip.legs, **legs}, mask=mask, roles=False)
    return styled, list(map(str, limited))
