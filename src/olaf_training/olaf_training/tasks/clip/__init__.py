"""Training the tracker of whole-body clips, on the character's own and on improvised footwork."""

from typing import ClassVar

import numpy as np

from olaf_animation.library import Library
from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.errors import OlafError, unknown_name
from olaf_core.signals import Command, Pose
from olaf_motion.footwork.routine import Routine
from olaf_training.sampling import training_commands
from olaf_training.starts import Starts
from olaf_training.tasks.clip.improvise import improvise
from olaf_training.tasks.clip.repertoire import Repertoire
from olaf_training.tasks.task import Findings, Task
from olaf_training.tasks.walk import WalkTask
from olaf_training.trials.plays import play
from olaf_training.trials.trial import Series

_NECK = 0.7  # of its range at most, in most episodes; a clip seldom holds the head at a corner
_PLAYS, _UNSEEN = 16, 40  # of each own clip, and improvised ones, in the acceptance test


class ClipTask(Task):
    skill = "clip"
    episode = 10.0
    pass_mark = ("completed", "unseen_completed", "contact_match")
    weights: ClassVar = WalkTask.weights | {
        "torso_position": 4,
        "torso_orientation": 6,
        "leg_position": 40,
        "contact": 3,
        "swing_height": 3,
        "landing": 0,
    }

    @classmethod
    def check_focus(cls, character: Character, focus: str) -> None:
        library = Library(character)
        library.track(focus)  # says what is wrong with it
        if focus.lower() not in library.routines:
            raise OlafError(unknown_name("whole-body clip", focus, library.routines))

    def prepare(self, robots: int, random: np.random.Generator) -> None:
        own = self._own_clips()
        focus = list(own).index(self.focus.lower()) if self.focus else None
        self._repertoire = Repertoire(
            self.character, [each.frames for each in own.values()], focus, robots, random
        )

    def commands(self, walking: Array, random: np.random.Generator) -> Command:
        command = training_commands(self.character, False, len(walking), random)
        command.neck *= np.where(random.random((len(walking), 1)) < 0.7, _NECK, 1)
        command.velocity[:], command.torso[:] = 0, 0
        return command

    def begin(self, ids: Array, fell: Array, random: np.random.Generator) -> Starts:
        """On the reference, and moving as it does."""
        command, legs = self.commands(fell, random), len(self.character.legs)
        command.footwork, after = self._repertoire.begin(ids, fell)
        now, later = (
            np.hstack([each["position"], each["attitude"], each["legs"][:, :legs], command.neck])
            for each in (command.footwork, after)
        )
        velocity = (later - now) / TICK
        velocity[:, (0, 1, 5)] += after["velocity"]
        pose = Pose(now[:, :3], now[:, 3:6], now[:, 6:])
        return Starts(pose, velocity, command, np.zeros(len(ids)))

    def direct(self, command: Command) -> Array:
        command.footwork, last = self._repertoire.advance()
        return last

    def trials(self, series: Series) -> Findings:
        """Falls count against the shares, and no step may save him."""
        series.kinds, series.step_out = ("stand", "clip"), False
        if own := list(self._own_clips().values()):
            plays = play(series, own * _PLAYS)
            worst = plays.completed.reshape(_PLAYS, -1).mean(0).min()
            yield {"completed": float(worst)}, 0
        random = np.random.default_rng([series.seed, series.stream, series.trials])
        plays = play(series, [improvise(self.character, random) for _ in range(_UNSEEN)])
        contact = float(plays.contact_match.mean())
        yield {"unseen_completed": float(plays.completed.mean()), "contact_match": contact}, 0

    def _own_clips(self) -> dict[str, Routine]:
        return Library(self.character).routines


TASK = ClipTask
