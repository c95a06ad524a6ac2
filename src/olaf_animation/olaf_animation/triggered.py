"""The second layer: clips, each blended in over the background and over the one it interrupts."""

import math
from dataclasses import dataclass

import numpy as np

from olaf_animation.channels import Channels
from olaf_animation.clip import Cue, Track
from olaf_animation.curves import smoothstep
from olaf_animation.legs import Legs
from olaf_core import TICK, Array
from olaf_motion.footwork.planner import LEAD_IN

SHOW_BLEND, BODY_BLEND = 0.1, 0.35  # s


@dataclass(eq=False)
class ClipPlayback:
    """One playing of a clip, which the engine keeps up to date."""

    track: Track
    progress: float = 0.0  # from 0 to 1
    done: bool = False
    reason: str = ""  # why it was cut short; empty if it was not
    start: float = math.inf  # s, of the first tick after it was asked for
    end: float = math.inf  # s, from when it fades out

    @property
    def name(self) -> str:
        return self.track.clip.name


class Triggered:
    def __init__(self, channels: Channels) -> None:
        self.playing: ClipPlayback | None = None
        self._active: list[ClipPlayback] = []  # the one that plays, and those that still fade out
        self._blend = np.full(len(channels), BODY_BLEND)
        self._blend[channels.face] = SHOW_BLEND
        self._withdraw = False
        self.legs = Legs()

    def play(self, track: Track) -> ClipPlayback:
        self.cancel(f"interrupted by '{track.clip.name}'")
        self.playing = ClipPlayback(track)
        if track.routine:
            self.legs.request(track.routine)
        return self.playing

    def cancel(self, reason: str) -> None:
        if playback := self.playing:
            playback.done, playback.reason, self.playing = True, reason, None
            self.legs.cancel()
            self._withdraw |= playback in self._active and bool(playback.track.clip.sounds)

    def advance(self, time: float, skill: str | None = None) -> list[Cue]:
        """Start and end clips. Returns the cues to announce; one with no sound withdraws.

        A whole-body clip begins once the clip `skill` has him, and ends when he stands again.
        """
        if failure := self.legs.advance(time, skill):
            self.cancel(failure)
        cues = [Cue(time, "")] if self._withdraw else []
        self._withdraw = False
        if (playback := self.playing) and not self.legs.waiting:
            whole_body = playback.track.routine is not None
            if playback not in self._active:
                playback.start = start = time + whole_body * LEAD_IN * TICK
                self._active.append(playback)
                cues += [Cue(start + cue.time, cue.sound) for cue in playback.track.clip.sounds]
            playback.progress = min(
                max((time - playback.start) / playback.track.duration, 0.0), 1.0
            )
            if playback.progress > 1 - 1e-6 and not (whole_body and self.legs.busy):
                playback.progress, playback.done, self.playing = 1.0, True, None
        for playback in self._active:
            if playback.done:
                playback.end = min(playback.end, time)
        self._active = [playback for playback in self._active if time < playback.end + BODY_BLEND]
        return cues

    def over(self, pose: Array, time: float) -> Array:
        """The clips, on top of a pose."""
        if not self._active:
            return pose
        total, moved = np.zeros_like(pose), np.zeros_like(pose)
        for playback in self._active:
            age, track = time - playback.start, playback.track
            rise, fall = smoothstep(np.array([[age], [time - playback.end]]) / self._blend)
            weight = track.mask * rise * (1 - fall)
            total += weight
            moved += weight * (track.at(age) - pose)
        # Summed and not stacked, so that the background does not show through a cross-fade.
        return pose + moved / np.maximum(total, 1)
