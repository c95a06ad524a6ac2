"""The evaluation's trials, on Gazebo."""

import pytest

from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_policy.reference import Motions
from olaf_training.trials.steps import find_steps, record_strides
from olaf_training.trials.trial import Series


@pytest.mark.slow
def test_his_steps_in_gazebo_are_like_those_in_mujoco_without_being_them(gazebo):
    motions = Motions(load_character(OLAF))
    ours, theirs = (
        record_strides(Series(motions, sim=sim), 1, 1.2) for sim in ("mujoco", "gazebo")
    )
    assert theirs.falls == 0
    assert (ours.down == theirs.down).mean() > 0.9
    assert 1e-4 < abs(ours.heights - theirs.heights).max() < 0.015
    lifts = [find_steps(walk.down, walk.heights, walk.timestep).lift for walk in (ours, theirs)]
    assert lifts[1].mean() > 0.02
    assert abs(lifts[1].min() - lifts[0].min()) < 0.003
