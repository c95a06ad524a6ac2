"""Recordings as batches for the network."""

import hashlib
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from olaf_autonomy.frames import (
    FRAME,
    HISTORY,
    HORIZON,
    PERSON_FEATURES,
    REPLAN,
    STICKS,
    command_features,
    person_features,
)
from olaf_autonomy.recordings import Recording
from olaf_core import Array

HEIGHT_VARIATION = 0.3  # m either way, as in the paper

_NO_ORIENTATION = 0.3  # share of examples as from a tracker that cannot tell where people face
_SEEN, _HEIGHT, _FACES = map(PERSON_FEATURES.index, ("seen", "height", "faces"))


class Batch(NamedTuple):
    person: Tensor  # [batch, HISTORY, PERSON_FEATURES], up to and with the present frame
    commands: Tensor  # [batch, HISTORY, COMMAND_FEATURES], before it
    mood: Tensor
    sticks: Tensor  # [batch, HORIZON, STICKS], from it on
    clip: Tensor  # the class of one that begins within `REPLAN` frames
    walk: Tensor


class Examples:
    """Every recording end to end, on `device`. Each mood is drawn as often as any other."""

    def __init__(self, moods: dict[str, list[Recording]], device: str) -> None:
        self.moods = tuple(moods)
        recordings = [each for of_mood in moods.values() for each in of_mood]
        names = np.concatenate([[""], *(each.clip for each in recordings)])
        classes, clips = np.unique(names, return_inverse=True)
        self.clips = tuple(classes.tolist())
        starts = np.cumsum([0, *(len(each.take) for each in recordings)])
        mood = np.repeat(np.arange(len(moods)), [len(each) for each in moods.values()])
        arrays = (
            np.concatenate([person_features(each.person.astype(float)) for each in recordings]),
            np.concatenate([_commands(each) for each in recordings]),
            np.repeat(mood, np.diff(starts)),
            clips[1:],
            np.concatenate([each.examples() + starts[i] for i, each in enumerate(recordings)]),
        )
        content = b"".join(np.asarray(v).tobytes() for r in recordings for v in vars(r).values())
        self.digest = hashlib.sha256(repr(self.moods).encode() + content).hexdigest()
        self._person, self._commands, self._mood, self._clip, self._frames = (
            torch.from_numpy(array).to(device) for array in arrays
        )
        self._counts = self._mood[self._frames].bincount()
        self._firsts = self._counts.cumsum(0) - self._counts

    def class_weights(self) -> tuple[Tensor, Tensor]:
        """Of clips and of modes: the inverse square root of how often each occurs, with mean 1."""
        labels = (self._clip, self._commands[:, len(STICKS)].long())
        weights = []
        for label, classes in zip(labels, (len(self.clips), 2), strict=True):
            weight = label.bincount(minlength=classes).clamp(min=1).rsqrt()
            weights.append(weight / weight[label].mean())
        return weights[0], weights[1]

    def draw(self, size: int) -> Batch:
        """With PyTorch's own generator."""
        device = self._frames.device
        mood = torch.randint(len(self.moods), (size,), device=device)
        nth = torch.randint(2**31, (size,), device=device) % self._counts[mood]
        now = self._frames[self._firsts[mood] + nth, None]
        past, future = (
            now + torch.arange(-HISTORY, 0, device=device),
            now + torch.arange(HORIZON, device=device),
        )
        person, ahead = self._person[past + 1], self._commands[future]
        taller, knows = torch.rand(2, size, 1, device=device)
        person[..., _HEIGHT] += (2 * taller - 1) * HEIGHT_VARIATION * person[..., _SEEN]
        person[..., _FACES:] *= (knows > _NO_ORIENTATION)[..., None]
        clip = self._clip[future[:, :REPLAN]].amax(dim=1)
        walk = ahead[:, REPLAN - 1, len(STICKS)].long()
        return Batch(person, self._commands[past], mood, ahead[..., : len(STICKS)], clip, walk)


def _commands(recording: Recording) -> Array:
    time = np.arange(len(recording.take)) * FRAME
    pressed = np.maximum.accumulate(np.where(recording.clip != "", time, -np.inf))
    return command_features(recording.sticks, recording.walk, time - pressed)
