"""That the trials measure what they say. `olaf eval robustness` judges the policies."""

import os

import numpy as np
import pytest

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_eval.suites.jobs import run_jobs
from olaf_eval.suites.limits import Ladder, climb
from olaf_eval.suites.robustness import by_side
from olaf_policy.reference import Motions
from olaf_sim.surroundings import box_at
from olaf_training.trials import mishaps
from olaf_training.trials.trial import Series


@pytest.fixture(scope="module")
def series():
    return Series(Motions(load_character(OLAF)))


def test_jobs_draw_different_robots_and_the_same_on_any_number_of_cores(series, monkeypatch):
    def frictions(own):
        trial = own.trial(8)
        trial.run(0.04)
        return [*trial.robot.engine.friction, *trial.robot.position[0]]

    found = []
    for cores in ({0}, {0, 1, 2}):
        monkeypatch.setattr(os, "sched_getaffinity", lambda _, cores=cores: cores)
        found.append(run_jobs(series, dict.fromkeys("abc", frictions)))
    assert found[0] == found[1] and found[0]["a"] != found[0]["b"]
    drawn = np.array(list(found[0].values()))[:, :8]
    assert 0.5 <= drawn.min() < 0.65 and 0.95 < drawn.max() <= 1.1


def test_a_job_s_error_reaches_the_caller(series):
    def refuse(_):
        raise OlafError("no such policy")

    with pytest.raises(OlafError, match="no such policy"):
        run_jobs(series, {"a": refuse})


def test_each_robot_gets_one_kick_from_its_own_side(series, monkeypatch):
    monkeypatch.setattr(mishaps, "AFTER_KICK", 1.0)
    assert mishaps.kicked(series, 4, np.array([0, 5, 0.05, 5]), 0).tolist() == [1, 0, 1, 0]


def test_only_a_sill_that_is_crossed_counts(series, monkeypatch):
    monkeypatch.setattr(mishaps, "SILL_TIME", 6.0)
    assert mishaps.over_sill(series, 2, np.array([0.002, 0.2])).tolist() == [True, False]


def test_an_outing_tells_a_walk_from_a_robot_that_is_only_up(series):
    wall = box_at(np.array([0.15, 50]), 1.2, 1.0)
    outing = mishaps.walk_and_stop(mishaps.start(series, 2, box=wall))
    assert outing.up.all() and outing.standing[1]
    assert outing.progress[0] < 0.3 and outing.progress[1] == pytest.approx(0.95, abs=0.15)


def test_shares_go_to_the_nearest_side():
    up = np.sin(mishaps.all_round(16)) < 0.7
    shares = {"at the front": 1, "at the left": 0, "at the back": 1, "at the right": 1}
    assert by_side(up, "at") == {"all": 0.75} | shares


def test_a_limit_is_the_last_size_before_the_first_that_is_too_much():
    def trial(_, count, size):
        return np.arange(count) >= {1: 0, 2: 1, 3: 2}[size]

    found = climb(None, Ladder("", trial, (1, 2, 3, 4)), 20)
    assert found == {"copes": 2, "fails": 3, "shares": {"1": 1, "2": 0.95, "3": 0.9}}
