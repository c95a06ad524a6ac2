"""`olaf eval show`: the linkages, lip sync, gaze, and whether puppeteering can fell him."""

import math
import sys
from pathlib import Path
from typing import Any

import numpy as np

from olaf_animation.face import FaceRoles
from olaf_animation.library import Library
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_eval.suites import linkages
from olaf_eval.suites.expression import babble, gaze_errors, lip_sync_lags
from olaf_eval.suites.puppeteering import clip_falls, random_play
from olaf_policy.policy import load_policies
from olaf_policy.reference import Motions
from olaf_training.trials.bars import Bar
from olaf_training.trials.trial import Series
from olaf_voice.library import character_sound, list_sounds
from olaf_voice.sound import RATE

BARS = linkages.BARS | {
    "lip_sync_lag_ms": Bar("≤", 40),
    "needless_steps": Bar("≤", 0),
    "gaze_error_deg": Bar("≤", 4),
    "falls": Bar("≤", 0),
}
SPEECH = 6.0  # s of each sound, at most


def measure_show(
    character: Character,
    policies: Path | None,
    seed: int,
    gaze_seconds: float = 8.0,
    play_seconds: float = 600.0,
) -> dict[str, Any]:
    """A figure is left out if the character lacks the part that it measures."""
    loaded, library = load_policies(character, policies), Library(character)
    if library.broken:  # or "every clip" would pass without it
        raise OlafError("; ".join(library.broken.values()))
    series, face = (
        Series(Motions(character), policies, seed),
        FaceRoles(character, library.channels),
    )
    print("Moving the linkages...", file=sys.stderr)
    figures: dict[str, Any] = dict(linkages.measure_linkages(character, seed))
    if (
        face.jaw and face.channels.index(face.jaw.joint) < face.channels.topics.start
    ):  # it has a joint
        print("Speaking...", file=sys.stderr)
        figures |= _lip_sync(character, series, face.jaw.joint)
    gaze_falls = 0
    if character.file.gaze:
        print("Walking with his eyes on a target...", file=sys.stderr)
        errors, gaze_falls = gaze_errors(series, gaze_seconds)
        figures["gaze_error_deg"] = math.degrees(errors.mean())
        figures["gaze_errors_deg"] = np.degrees(errors).tolist()
    print("Playing every clip...", file=sys.stderr)
    felled, unsettled = clip_falls(series, library, library.names)
    print(f"Handling the gamepad at random for {play_seconds:g} s...", file=sys.stderr)
    play = random_play(series, library, play_seconds)
    return figures | {
        "falls": len(felled) + len(play.falls_at) + gaze_falls,
        "needless_steps": len(unsettled),
        "clips": library.names,
        "clip_falls": felled,
        "clip_steps": unsettled,
        "gaze_falls": gaze_falls,
        "random_play": {"seconds": play_seconds} | vars(play),
        "policies": {
            kind: policy.metadata.provenance.model_dump() for kind, policy in loaded.items()
        },
    }


def _lip_sync(character: Character, series: Series, jaw: str) -> dict[str, Any]:
    """The worst of the character's own sounds, and of speech that it has never heard."""
    sounds = {"(babble)": babble(SPEECH, np.random.default_rng(series.seed))}
    for name in list_sounds(character.folder):
        sounds[name] = character_sound(character.folder, name)[: round(SPEECH * RATE)]
    lags = np.round(1000 * lip_sync_lags(series, list(sounds.values()), jaw), 1)
    return {
        "lip_sync_lag_ms": float(np.abs(lags).max()),
        "lip_sync_lags_ms": dict(zip(sounds, lags.tolist(), strict=True)),
    }
