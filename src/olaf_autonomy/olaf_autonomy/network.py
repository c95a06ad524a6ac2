"""The transformer of arXiv 2504.02724: diffusion for the sticks, classifiers for clip and mode."""

import torch
from torch import Tensor, nn

from olaf_autonomy.contract import LEVELS, STICK_SCALE, Variant
from olaf_autonomy.frames import COMMAND_FEATURES, HISTORY, HORIZON, PERSON_FEATURES, STICKS

WIDTH, FEED_FORWARD, LAYERS, HEADS = 64, 128, 2, 2  # half of the paper's width
PATCH = 5  # frames in a token; the paper has one, which costs four times as much

_PAST, _FUTURE = HISTORY // PATCH, HORIZON // PATCH  # tokens


class Network(nn.Module):
    """One denoising pass. Its tokens are the person, the commands, the sticks, clip and mode."""

    clip_weights: Tensor
    walk_weights: Tensor

    def __init__(self, moods: int, clips: int, variant: Variant) -> None:
        super().__init__()
        self.sees_person = float(variant != "no_person")
        self.diffuses = int(variant != "no_diffusion")
        self.person = nn.Linear(PATCH * len(PERSON_FEATURES), WIDTH)
        self.commands = nn.Linear(PATCH * len(COMMAND_FEATURES), WIDTH)
        self.noisy = nn.Linear(PATCH * len(STICKS), WIDTH)
        self.mood, self.level = nn.Embedding(moods, WIDTH), nn.Embedding(LEVELS, WIDTH)
        self.position = nn.Parameter(torch.empty(2 * _PAST + _FUTURE + 2, WIDTH))
        for table in (self.mood.weight, self.level.weight, self.position):
            nn.init.normal_(table, std=0.3)
        self.layers = nn.Sequential(
            *(
                nn.TransformerEncoderLayer(
                    WIDTH, HEADS, FEED_FORWARD, dropout=0, batch_first=True, norm_first=True
                )
                for _ in range(LAYERS)
            ),
            nn.LayerNorm(WIDTH),
        )
        self.sticks = nn.Linear(WIDTH, PATCH * len(STICKS))
        self.skip = nn.Embedding(LEVELS, len(STICKS))  # the share of a noisy stick that is kept
        nn.init.zeros_(self.skip.weight)
        self.clip, self.walk = nn.Linear(WIDTH, clips), nn.Linear(WIDTH, 2)
        # Of the classes in the loss, which favours the rare ones.
        self.register_buffer("clip_weights", torch.ones(clips))
        self.register_buffer("walk_weights", torch.ones(2))

    def forward(
        self,
        person: Tensor,
        commands: Tensor,
        mood: Tensor,
        noisy: Tensor,
        level: Tensor,
        remembers: Tensor | None = None,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The clean sticks, at `STICK_SCALE`, and the logits of the clip and of walking.

        The logits have the classes' weights taken out, so that sampling them plays a rare clip
        as seldom as the operator did. `remembers` is 0 to mask the commands. Inputs are masked
        after they are encoded, since a zero is itself a value.
        """
        past = [
            self.person(_patches(person)) * self.sees_person,
            self.commands(_patches(commands * STICK_SCALE))
            * (1 if remembers is None else remembers),
        ]
        future = self.noisy(_patches(noisy)) * self.diffuses
        tokens = torch.cat([*past, future, torch.zeros_like(future[:, :2])], dim=1)
        condition = self.mood(mood) + self.level(level * self.diffuses)
        tokens = self.layers(tokens + self.position + condition[:, None])
        sticks = self.sticks(tokens[:, 2 * _PAST : -2]).reshape(-1, HORIZON, len(STICKS))
        return (
            sticks + self.skip(level)[:, None] * noisy * self.diffuses,
            self.clip(tokens[:, -2]) - self.clip_weights.log(),
            self.walk(tokens[:, -1]) - self.walk_weights.log(),
        )


def _patches(frames: Tensor) -> Tensor:
    return frames.reshape(-1, frames.shape[1] // PATCH, PATCH * frames.shape[2])
