"""What a model's file says about itself, and the noise schedule that it is trained and run on."""

from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from olaf_autonomy import frames

METADATA_KEY = "olaf_autonomy"
INPUTS = ("person", "commands", "mood", "noisy", "level")
OUTPUTS = ("sticks", "clip", "walk")

STICK_SCALE = 3.0  # sticks are diffused at this size, which gives them about unit variance
LEVELS = 8  # of noise
# ᾱ of each level, from the least noisy, on the cosine schedule. The last is pure noise.
SIGNAL = np.cos(np.pi / 2 * np.arange(1, LEVELS + 1) / LEVELS) ** 2

Variant = Literal["whole", "no_diffusion", "no_person"]


class Layout(BaseModel):
    """The meaning of the inputs and outputs. The defaults are this release's."""

    format: int = 1
    frame: float = frames.FRAME
    history: int = frames.HISTORY
    horizon: int = frames.HORIZON
    replan: int = frames.REPLAN
    levels: int = LEVELS
    stick_scale: float = STICK_SCALE
    person: tuple[str, ...] = frames.PERSON_FEATURES
    commands: tuple[str, ...] = frames.COMMAND_FEATURES


class Contract(BaseModel):
    layout: Layout
    variant: Variant
    moods: tuple[str, ...] = Field(min_length=1)
    clips: tuple[str, ...]  # the classes of the output `clip`; the first is empty, for none
    human_minutes: float  # of the recordings that it learnt from
    scripted_minutes: float
    updates: int
    seed: int
    sample: tuple[float, ...]  # PyTorch's first frame for `sample_inputs`, checked at every load


def sample_inputs() -> dict[str, np.ndarray]:
    """One arbitrary but fixed set of `INPUTS`."""

    def waves(*shape: int) -> np.ndarray:
        return np.sin(np.arange(np.prod(shape), dtype=np.float32)).reshape(1, *shape)

    return {
        "person": waves(frames.HISTORY, len(frames.PERSON_FEATURES)),
        "commands": waves(frames.HISTORY, len(frames.COMMAND_FEATURES)),
        "mood": np.zeros(1, dtype=np.int64),
        "noisy": waves(frames.HORIZON, len(frames.STICKS)),
        "level": np.zeros(1, dtype=np.int64),
    }
