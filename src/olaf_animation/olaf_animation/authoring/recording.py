"""A puppeteer's performance, kept as a clip."""

import numpy as np

from olaf_animation.authoring.keyframes import Limited, reduce_motion
from olaf_animation.clip import Clip, Cue
from olaf_animation.clip_file import MAX_CUES, MAX_DURATION
from olaf_animation.curves import Key
from olaf_animation.engine import Engine
from olaf_animation.inputs import Puppet
from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.errors import OlafError

_STILL = 1e-3  # share of a channel's range that counts as no change
# A pad that reports more slowly than he ticks makes a staircase, of which each step would be keyed.
_SMOOTHING = np.array([1, 4, 6, 4, 1]) / 16


def _smooth(values: Array) -> Array:
    """With no lag, and the same ends."""
    padded = np.pad(values, len(_SMOOTHING) // 2, mode="reflect", reflect_type="odd")
    return np.convolve(padded, _SMOOTHING, mode="valid")


class ClipRecorder:
    """Plays the input through an engine that has no background.

    So the clip holds what the puppeteer did, and he still blinks and breathes when it plays.
    """

    def __init__(self, character: Character) -> None:
        self._engine = engine = Engine(character)
        engine.face.background = engine.face.lids = None
        engine.face.eyes = engine.face.eyes and engine.face.eyes.model_copy(update={"saccade": 0})
        engine.reset()
        self._times: list[float] = []
        self._poses: list[Array] = []
        self._cues: list[Cue] = []
        self._presses: int | None = None
        self.walked = False

    @property
    def end(self) -> float:
        """s, the time of the newest tick."""
        return self._times[-1] if self._times else 0.0

    @property
    def length(self) -> float:
        return self.end - self._times[0] if self._times else 0.0

    @property
    def full(self) -> bool:
        return self.length > MAX_DURATION - TICK / 2

    def add(self, time: float, puppet: Puppet, presses: int = 0, clip: str = "") -> None:
        """One tick, with the count of clip buttons pressed, and the newest one's clip."""
        if self.full or (self._times and time <= self.end):
            return
        if self._presses is not None and presses > self._presses:
            if not clip:
                self._engine.cancel()
            elif clip.strip().lower() in self._engine.library.names:
                self._engine.play(clip)
        self._presses, self.walked = presses, self.walked or puppet.walking
        performance = self._engine.step(time, puppet)
        for cue in performance.cues:
            kept = self._cues if cue.sound else [c for c in self._cues if c.time < cue.time]
            self._cues = [*kept, cue] if cue.sound else kept
        command = performance.command
        self._times.append(time)
        self._poses.append(np.hstack([command.torso, command.neck, [performance.pose]])[0])

    def clip(self, name: str) -> tuple[Clip, list[Limited]]:
        """Without the stillness before and after. Also returns where it was held back."""
        channels = self._engine.channels
        poses = np.array(self._poses).reshape(-1, len(channels))
        still = _STILL * (channels.upper - channels.lower)
        away = np.flatnonzero((np.abs(poses - channels.home) > still).any(axis=1))
        keyframes: dict[str, list[Key]] = {}
        if len(away):
            start = self._times[max(away[0] - 1, 0)]
            length = min(self._times[min(away[-1] + 1, len(poses) - 1)] - start, MAX_DURATION)
            # By the stamps, so that a lost message leaves the timing as it was.
            times = start + np.arange(max(round(length / TICK), 1) + 1) * TICK
            curves = (_smooth(np.interp(times, self._times, values)) for values in poses.T)
            keyframes, limited = reduce_motion(
                dict(zip(channels.names, curves, strict=True)), channels
            )
        if not keyframes:
            raise OlafError("no stick or clip button moved him, so there is no clip to save")
        cues = [Cue(round(max(time - start, 0), 2), sound) for time, sound in self._cues]
        cues = [cue for cue in cues if cue.time <= length][:MAX_CUES]
        return Clip(name, keyframes, sounds=cues, description="Recorded from the gamepad"), limited
