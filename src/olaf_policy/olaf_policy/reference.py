"""The motion to imitate. It owns the phase and the path frame, and switches between the skills."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.rotations import heading, turn
from olaf_core.signals import Command, Pose
from olaf_motion import path_frame
from olaf_motion.gait import Gait
from olaf_motion.size import small_scale
from olaf_motion.standing import StandingPoses
from olaf_motion.style import Style, load_style, style_path
from olaf_policy.estimator import Estimator
from olaf_policy.skills import Situation, Skill, skill_named, travelling_skill
from olaf_policy.skills.skill import LEAD
from olaf_policy.skills.walk import Walk, with_own_gait
from olaf_policy.smoothing import SmoothCommand

_FADE = 0.1  # s


class Motions:
    """A character's gait and standing poses, which skills share. They take seconds to build."""

    def __init__(
        self,
        character: Character,
        standing: StandingPoses | None = None,
        style: Style | None = None,
    ) -> None:
        """A `style` takes the place of the character's gait file, and is not cached."""
        self.character, self.style = character, style or load_style(character)
        self._keep = style is None
        self.standing = standing or StandingPoses(character)
        self._others: dict[str, Motions] = {}
        # s by which a moving set point leads, since a PD drive also lags by kd / kp.
        self.lead = LEAD + float(np.mean(character.body.kd / character.body.kp))
        # s, of one stride or swizzle. This builds a walker's gait now, before any worker is forked.
        self.cycle = travelling_skill(character).period(self)

    def __deepcopy__(self, memo: object) -> "Motions":
        return self  # they never change

    @cached_property
    def gait(self) -> Gait:
        return Gait(self.character, self.style, self._keep)

    @cached_property
    def own(self) -> "Motions":
        """Those of the gait that the character's file names."""
        character = with_own_gait(self.character)
        return self if character is self.character else self.of(style_path(character).stem)

    def of(self, gait: str) -> "Motions":
        """Those of another of the character's gaits."""
        if gait not in self._others:
            self._others[gait] = Motions(self.character.with_gait(gait), self.standing)
        return self._others[gait]


class Reference:
    """For a batch of robots, each under one of those `skills` that suit the character.

    The first skill is the hub. Any other hands over to the hub, and the hub to the skill that is
    asked for. A skill that interrupts takes over from any, and hands back to the one asked for.
    `gaits` adds a walk for each further `Command.gait`, and one walk hands straight to another.
    """

    def __init__(
        self,
        motions: Motions,
        count: int = 1,
        skills: Sequence[str] = ("stand", "walk"),
        gaits: Mapping[int, Motions] | None = None,
    ) -> None:
        character = motions.character
        self.skills = [
            kind(motions, count) for kind in map(skill_named, skills) if kind.suits(character)
        ]
        self.skills += [Walk(each, count, gait) for gait, each in (gaits or {}).items()]
        self._names = np.array([skill.name for skill in self.skills])
        self._follows_feet = np.array([s.follows_feet or not s.steps for s in self.skills])
        self._steps = np.array([skill.steps for skill in self.skills])
        self._interrupts = np.array([skill.interrupts for skill in self.skills])
        self.active = np.zeros(count, dtype=int)  # the place in `skills` of the one in charge
        self.command: SmoothCommand = SmoothCommand(character, count)
        self.began = np.ones(count, dtype=bool)  # whether this is the first tick of that skill
        self.phase = np.zeros(count)
        self.path = np.zeros((count, 3))  # x, y and heading of the path frame, in `odom`
        self.path_velocity = np.zeros((count, 3))  # forward, left and turn
        self.pose: Pose = Pose(*(np.zeros((count, n)) for n in (3, 3, len(character.body))))
        self.rate: Pose = self.pose  # of the pose, over the last tick
        self.set_points = self.pose.joints  # what the targets are before the policy's residual
        self._offset = _flat(self.pose)  # from the skill's own pose, which fades
        self._fresh = np.ones(count, dtype=bool)
        self._reach = path_frame.MAX_DISTANCE * small_scale(character)

    @property
    def walking(self) -> Array:
        """Whether the skill in charge takes steps."""
        return self._steps[self.active]

    @property
    def interrupted(self) -> Array:
        """Whether the skill in charge took over without being asked."""
        return self._interrupts[self.active]

    @property
    def contact(self) -> Array:
        """[n, 2], whether each foot should be on the floor."""
        contact = np.empty((len(self.phase), 2), dtype=bool)
        for skill, robots in self.in_charge():
            contact[robots] = skill.contact(self.phase)[robots]
        return contact

    @property
    def fading(self) -> Array:
        """What `pose` still differs by from its skill's own: position, attitude and joints."""
        return self._offset

    def in_charge(self) -> Iterator[tuple[Skill, Array]]:
        """Each skill that has any robots, with a mask of them."""
        for place, skill in enumerate(self.skills):
            if (robots := self.active == place).any():
                yield skill, robots

    def reset(self, ids: Array, command: Command, phase: Array | float = 0.0) -> None:
        """Start with `command`, which has a row for each of `ids`, already in force."""
        self.active[ids] = self._asked(command)
        steps = self.walking[ids, None]
        self.command.reset(ids, command.velocity * steps, command.torso * ~steps, command.neck)
        self.path_velocity[ids] = self.command.velocity[ids]
        self.phase[ids], self._fresh[ids] = phase, True
        for skill in self.skills:
            skill.reset(ids)

    def update(
        self, command: Command, estimator: Estimator, interruptible: Array | bool = True
    ) -> None:
        """Advance one tick. No skill interrupts a robot that is not `interruptible`."""
        phase, asked = self.phase, self._asked(command)
        now = Situation(
            command,
            self.command,
            estimator,
            phase,
            phase,
            self.pose,
            self.rate,
            self.walking,
            self.path_velocity,
            troubled=np.zeros(len(phase), dtype=bool),
        )
        for skill in self.skills:
            skill.sense(now)
        self._follow(now, staying=asked == self.active)
        before = self.active
        self._switch(now, asked, interruptible)
        self._pose(now, self.active != before)
        self._move_path(now)
        self._fresh[:] = False

    def _asked(self, command: Command) -> Array:
        asked = np.zeros(len(command.walk), dtype=int)
        for place, skill in enumerate(self.skills[1:], start=1):
            asked[skill.asked(command)] = place
        return asked

    def _follow(self, now: Situation, staying: Array) -> None:
        """Move the smoothed command and the phase as each skill in charge says."""
        velocity, torso = np.zeros_like(now.command.velocity), np.zeros_like(now.command.torso)
        phase = now.phase
        for skill, robots in self.in_charge():
            for whole, own in zip((velocity, torso), skill.goal(now, staying), strict=True):
                np.copyto(whole, own, where=robots[:, None])
            phase = np.where(robots & ~self._fresh, skill.next_phase(now), phase)
        self.command.follow(velocity, torso, now.command.neck)
        now.phase = phase

    def _switch(self, now: Situation, asked: Array, interruptible: Array | bool) -> None:
        before, after = self.active, self.active.copy()
        if (leaving := asked != before).any():
            for place, skill in enumerate(self.skills[1:], start=1):
                asked = np.where((asked == place) & ~skill.may_enter(now), 0, asked)
            for skill, robots in self.in_charge():
                direct = (self._names[asked] == skill.name) | skill.interrupts | (before == 0)
                np.copyto(after, asked * direct, where=robots & leaving & skill.may_leave(now))
        if self._interrupts.any():
            for skill, robots in self.in_charge():
                now.troubled |= robots & skill.in_trouble(now)
        for place, skill in enumerate(self.skills[1:], start=1):
            if skill.interrupts:
                after[skill.needed(now, before == place) & interruptible] = place
        self.active, self.began = after, (after != before) | self._fresh
        self.phase = now.phase
        if (changed := after != before).any():
            for skill, robots in self.in_charge():
                if (entering := robots & changed).any():
                    self.phase = np.where(entering, skill.enter(now, entering), self.phase)
        # From one skill that steps to another, the stride goes on.
        self.began &= ~(now.stepping & self.walking) | self._fresh
        now.phase = self.phase

    def _pose(self, now: Situation, switched: Array) -> None:
        flat = np.empty((len(self.phase), 6 + self.set_points.shape[1]))
        self.set_points = np.empty_like(self.set_points)
        for skill, robots in self.in_charge():
            pose, self.set_points[robots] = skill.pose(now, robots)
            flat[robots] = _flat(pose)
        self._fade(flat, switched & ~self.began & ~self.interrupted)
        rate = (flat - _flat(self.pose)) / TICK
        # Two skills' poses are of different motions, so their difference is no speed.
        rate = np.where(switched[:, None], _flat(self.rate), rate) * ~self.began[:, None]
        self.pose = Pose(flat[:, :3], flat[:, 3:6], flat[:, 6:])
        self.rate = Pose(rate[:, :3], rate[:, 3:6], rate[:, 6:])

    def _fade(self, flat: Array, handed_back: Array) -> None:
        """In mid-stride, a skill that is handed a robot starts from the last one's pose."""
        self._offset[self.began | self.interrupted] = 0
        if handed_back.any():
            expected = _flat(self.pose) + _flat(self.rate) * TICK
            self._offset[handed_back] = (expected - flat)[handed_back]
        flat += self._offset
        self.set_points += self._offset[:, 6:]
        self._offset *= 1 - TICK / _FADE

    def _move_path(self, now: Situation) -> None:
        """It moves on while he steps, and drifts to between his feet where the skill says so."""
        torso, feet, fresh = now.estimator.state, now.estimator.feet, self._fresh
        planar = np.column_stack([torso.position[:, :2], heading(torso.rotation)])
        drifts, path = self._follows_feet[self.active, None], self.path
        self.path_velocity = np.zeros_like(path)
        for skill, robots in self.in_charge():
            if skill.steps:
                self.path_velocity[robots] = skill.path_velocity(now)[robots]
        if self.walking.any():
            path = path_frame.integrate(path, self.path_velocity, TICK)
        if drifts.any():
            path = np.where(drifts, path_frame.drift(path, feet, TICK), path)
        if fresh.any():
            under_torso = planar - turn(self.pose.position * [1, 1, 0], planar[:, 2])
            path[fresh] = np.where(drifts, feet, under_torso)[fresh]
        self.path = path_frame.keep_near(path, planar, self._reach)


def _flat(pose: Pose) -> Array:
    return np.concatenate([pose.position, pose.attitude, pose.joints], 1)
