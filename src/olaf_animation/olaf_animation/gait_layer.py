"""The gait's layer: arms and face that keep time with the steps, and are at ease in between."""

import numpy as np

from olaf_animation.curves import smoothstep
from olaf_animation.gait_curves import Gaits
from olaf_animation.inputs import Stride
from olaf_animation.roles import ARMS
from olaf_animation.triggered import SHOW_BLEND, ClipPlayback
from olaf_core import TICK, Array
from olaf_core.character import Character

_FREQUENCY = 7.5  # rad/s, of the spring
_ARM_DAMPING = 0.4  # ratio; the face's is 1, so only the arms swing past their place
# rad/s that each arm's swing gains while he goes from rest to his top speed forwards, or turning
# left. The arms are left behind, and swing on when he stops.
_INERTIA = {"left_arm_swing": (-6.0, 0.0, 3.0), "right_arm_swing": (-6.0, 0.0, -3.0)}
_HAND_OVER = 0.45  # s, in which a clip leaves the gait's pose, or returns to it
_AT_HOME = 1e-3  # share of a channel's range


class GaitLayer:
    """An offset on every channel: the gait's curves, plus the deflection x of a damped spring.

    With ω its frequency and ζ its damping ratio, ẍ = −ω² x − 2ζω ẋ + k v̇, where v is his
    velocity. When he starts, stops or changes gait, x takes up the jump in the curves.
    """

    def __init__(self, character: Character, gaits: Gaits) -> None:
        self._gaits, self._channels = gaits, gaits.parts.channels
        count = len(self._channels)
        # The stride is a tick old, and the drives follow late.
        self._lead = TICK + float(np.mean(character.show.delay)) if len(character.show) else TICK
        self._damping, self._inertia = np.ones(count), np.zeros((count, 3))
        top_speed = np.abs(character.commands.velocity).max(1).clip(min=1e-6)
        for role in ARMS:
            for index, gain in gaits.parts.part(role).items():
                self._damping[index] = _ARM_DAMPING
                self._inertia[index] += gain * np.array(_INERTIA.get(role, 0.0)) / top_speed
        self._offset, self._rate, self._spring, self._spring_rate = np.zeros((4, count))
        self._taken = np.zeros(count)  # from 0 to 1, how far a clip has each channel
        self._stride = Stride()

    def step(self, elapsed: float, stride: Stride | None, playing: ClipPlayback | None) -> Array:
        """Without a `stride`, he stands at ease in the last gait."""
        if elapsed:
            self._follow(min(elapsed, TICK), stride or Stride(gait=self._stride.gait))
            self._give_way(elapsed, playing)
        return self._offset * (1 - smoothstep(self._taken))

    def _follow(self, elapsed: float, stride: Stride) -> None:
        last, self._stride = self._stride, stride
        target = np.zeros_like(self._offset)
        if curves := self._gaits.curves.get(stride.gait):
            target = curves.standing
            if stride.in_gait:
                target = curves.at(stride.velocity, np.array([stride.phase]), self._lead)[0]
        if (stride.gait, stride.in_gait) != (last.gait, last.in_gait):
            self._spring, self._spring_rate = self._offset - target, self._rate
        elif curves:
            kick = self._inertia @ (stride.velocity - last.velocity)
            self._spring_rate = self._spring_rate + curves.moved * kick
        pull = _FREQUENCY * (_FREQUENCY * self._spring + 2 * self._damping * self._spring_rate)
        self._spring_rate = self._spring_rate - pull * elapsed
        self._spring = self._spring + self._spring_rate * elapsed
        offset = target + self._spring
        self._offset, self._rate = offset, (offset - self._offset) / elapsed

    def _give_way(self, elapsed: float, playing: ClipPlayback | None) -> None:
        """A clip's channel that begins or ends at home does so in the gait's pose instead."""
        wanted, quickest = np.zeros_like(self._taken), np.full_like(self._taken, _HAND_OVER)
        if playing:
            channels, track = self._channels, playing.track
            ends = np.array([track.at(0), track.at(track.duration)]) - channels.home
            begins_home, ends_home = np.abs(ends) <= _AT_HOME * (channels.upper - channels.lower)
            ending = 1 - playing.progress < min(_HAND_OVER / track.duration, 1 / 3)
            wanted = track.mask * ~(ends_home & ending)
            quickest[~begins_home] = SHOW_BLEND
        self._taken += np.clip(wanted - self._taken, -elapsed / _HAND_OVER, elapsed / quickest)
