"""The animation engine: four layers, that become a policy command and a show pose."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from olaf_animation.background import Background
from olaf_animation.clip import Clip, Cue
from olaf_animation.curves import smoothstep
from olaf_animation.face import FaceRoles
from olaf_animation.gait_curves import Gaits
from olaf_animation.gait_layer import GaitLayer
from olaf_animation.gaze import Gaze
from olaf_animation.head import Head
from olaf_animation.inputs import Body, Puppet, Stride
from olaf_animation.joystick import Joystick
from olaf_animation.library import Library
from olaf_animation.lip_sync import LipSync
from olaf_animation.triggered import BODY_BLEND, ClipPlayback, Triggered
from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_core.signals import Command
from olaf_motion.footwork.routine import Routine

AWAKE = ("standing", "walking")  # the modes in which he performs

_TAKE_OVER = 0.2  # share of the gaze stick's travel that lets go of a target
_HELD_GLANCE = 0.15  # share of an idle glance that is left while he looks at something
# The fade waits 0.1 s, so that a run does not depend on the tick at which the first mode arrives.
_WIDE_AWAKE = 1 + 0.1 / BODY_BLEND
_LONGEST_STEP = 5 * TICK  # s; after a longer gap he goes on from where he was


@dataclass(frozen=True)
class Performance:
    """One tick's result. The arrays have a leading axis of one robot."""

    command: Command  # for the policies
    show: Array  # rad, of the show functions that are joints
    cues: list[Cue]  # on the clock of `step`; one with no sound withdraws those before it
    values: Array = field(default_factory=lambda: np.zeros((1, 0)))  # of the topic functions
    refused_gait: str = ""  # why he keeps his gait, in spite of the one that is asked for

    @property
    def pose(self) -> list[float]:
        """Every show function, as `show_pose` carries them."""
        return self.show[0].tolist() + self.values[0].tolist()


class Engine:
    """Call `step` once a tick. What the other methods ask for begins at the next one."""

    def __init__(
        self,
        character: Character,
        seed: int = 0,
        library: Library | None = None,
        gaits: Gaits | None = None,
    ) -> None:
        self.character, self._seed = character, seed
        self.library = library or Library(character)
        self.channels = self.library.channels
        self.pose_names = self.channels.names[self.channels.face]
        self.face = FaceRoles(character, self.channels)
        self.gaits = gaits or Gaits(character)
        self._head = Head(character, self.face)
        self._clips = Triggered(self.channels)
        # Raises an `OlafError` for a whole-body clip that the robot is not to try.
        self.vet: Callable[[str, Routine], None] | None = None
        self._mode = AWAKE[0]
        self.reset()

    def reset(self) -> None:
        """Forget the past, and start the same life again from home."""
        self.cancel("the robot was reset")
        self._background = Background(self.face, self._seed)
        self._clips = Triggered(self.channels)
        self._gait, self._gait_layer = 0, GaitLayer(self.character, self.gaits)
        self._joystick = Joystick(self.character, self._head)
        self._gaze = Gaze(self.character, self._head)
        self._lips = LipSync(self.character, self.face)
        self._show = self.channels.home[self.channels.face]
        self._time: float | None = None
        self._age = 0.0  # s
        self._walked = True  # whether he was asked to, in the last tick
        self._awake = _WIDE_AWAKE  # up to 1, the share of the motion that is let through

    @property
    def playing(self) -> ClipPlayback | None:
        return self._clips.playing

    @property
    def looking(self) -> bool:
        """Whether his gaze is held on a point."""
        return self._gaze.held

    def set_mode(self, mode: str) -> None:
        """The robot's mode, as in `status`. Unless it is one of `AWAKE`, he eases to stillness."""
        self._mode = mode
        if mode not in AWAKE:
            self.cancel(self.refusal)
            self.look_ahead()

    @property
    def refusal(self) -> str:
        """Why nothing can play now; empty if it can."""
        if self._mode in AWAKE:
            return ""
        return f"his mode is '{self._mode}', and he performs only while {' or '.join(AWAKE)}"

    def play(self, clip: str | Clip) -> ClipPlayback:
        """Interrupt what is playing. If this raises an `OlafError`, that one plays on."""
        track = self.library.track(clip) if isinstance(clip, str) else self.library.fit(clip)
        if self.refusal:
            raise OlafError(self.refusal)
        if track.routine and self.vet:
            self.vet(track.clip.name, track.routine)
        return self._clips.play(track)

    def cancel(self, reason: str = "cancelled") -> None:
        self._clips.cancel(reason)

    def look_at(self, point: ArrayLike, frame: str = "odom") -> None:
        """Hold the gaze on a point. One in `base_link` stays where it is now when he moves on."""
        if self.refusal:
            raise OlafError(self.refusal)
        self._gaze.look_at(np.array(point, dtype=float), frame)

    def look_ahead(self) -> None:
        self._gaze.release()

    def speak(self, start: float, openness: ArrayLike) -> None:
        """Move the jaw by one value from 0 to 1 a tick, in place of any speech before."""
        self._lips.speak(start, np.asarray(openness, dtype=float))

    def step(
        self,
        time: float,
        puppet: Puppet | None = None,
        body: Body | None = None,
        stride: Stride | None = None,
    ) -> Performance:
        """The tick at `time`, in s.

        Only looking at a point needs `body`. The gait's arms and face need `stride`, and so does
        looking into a turn.
        """
        elapsed = TICK if self._time is None else min(max(time - self._time, 0), _LONGEST_STEP)
        self._time, self._age = time, self._age + elapsed
        awake, channels = self._mode in AWAKE, self.channels
        waking = (1 if awake else -1) * elapsed / BODY_BLEND
        self._awake = min(max(self._awake + waking, 0), _WIDE_AWAKE)
        refused_gait = self._choose_gait(puppet.gait) if puppet else ""
        puppet = puppet if puppet and awake else Puppet()

        if puppet.walking and not self._walked and self.playing and self.playing.track.routine:
            self.cancel("the operator took over")
        if stride and stride.lifted and self._clips.legs.waiting:
            self.cancel("he is lifted")  # or it would begin in the hands that put him down
        cues, legs = self._clips.advance(time, stride.skill if stride else None), self._clips.legs
        self._walked = puppet.walking
        pose = self._layers(time, elapsed, puppet, body, stride)
        if self._awake < 1:
            pose = channels.home + smoothstep(np.array(self._awake)) * (pose - channels.home)
        pose = np.clip(pose, channels.lower, channels.upper)
        # A blend from far away, or a new gaze target, can ask for more than the drives allow.
        most = channels.max_speed[channels.face] * elapsed
        self._show = np.clip(pose[channels.face], self._show - most, self._show + most)
        command = Command(
            walk=np.array([puppet.walking and not legs.busy]),
            velocity=np.array([puppet.velocity], dtype=float),
            neck=pose[None, channels.neck],
            torso=pose[None, channels.torso],
            gait=np.array([self._gait]),
            footwork=legs.frame,
        )
        face, joints = self._show[None].copy(), len(self.character.show)
        return Performance(command, face[:, :joints], cues, face[:, joints:], refused_gait)

    def _choose_gait(self, name: str) -> str:
        """Returns why not, if he cannot."""
        try:
            self._gait = self.gaits.number(name)
        except OlafError as error:
            return str(error)
        return ""

    def _layers(
        self, time: float, elapsed: float, puppet: Puppet, body: Body | None, stride: Stride | None
    ) -> Array:
        head, gaze, sticks = self._head, self._gaze, self._joystick
        if steered := max(map(abs, puppet.gaze)) > _TAKE_OVER:
            gaze.release()
        gaze.step(elapsed, body)
        leads = stride and stride.in_gait and not (steered or gaze.held)
        turning = np.clip(puppet.velocity[2], *self.character.commands.velocity[2]) if leads else 0
        sticks.step(elapsed, puppet, gaze.held, turning * self.face.turn_lead)

        pose = self._background.step(self._age)
        # Under the clips, so that one which moves the eyes takes them off the target.
        glance = self._background.glance * (_HELD_GLANCE if gaze.held else 1)
        pose[head.eyes] += gaze.eyes + head.to_eyes @ glance
        pose = self._clips.over(pose, time)
        gait = self._gait_layer.step(elapsed, stride, self.playing)
        gait[head.eyes] *= not gaze.held
        pose += gait * (1 - self._background.blinking)
        # Over the clips, so that he nods towards whatever he is facing.
        pose[head.eyes] += head.to_eyes @ sticks.eyes
        turn = np.clip(gaze.turn + sticks.turn, head.lower, head.upper)
        pose[self.channels.neck] += head.neck.angles(turn)
        pose[self.channels.torso] += sticks.torso
        pose[:3] += gaze.torso
        self._lips.apply(pose, time)
        return pose
