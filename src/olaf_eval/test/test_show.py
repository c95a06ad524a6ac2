import numpy as np
import pytest

from olaf_animation.library import Library
from olaf_core.character import load_character
from olaf_core.rotations import from_euler
from olaf_description import OLAF
from olaf_eval.suites.expression import Sight, babble, lag_behind, lip_sync_lags
from olaf_eval.suites.puppeteering import random_play
from olaf_eval.suites.show import BARS
from olaf_policy.reference import Motions
from olaf_sim.puppeteered import Rehearsal
from olaf_training.trials.trial import Series

CHARACTER = load_character(OLAF)
SPEECH = babble(1.5, np.random.default_rng(0))


@pytest.fixture(scope="module")
def series():
    return Series(Motions(CHARACTER))


@pytest.mark.parametrize("steps", [-15, 0, 35])
def test_a_known_lag_is_measured(steps):
    audio = np.pad(SPEECH[:36000], 12000)
    jaw = np.roll(audio.reshape(-1, 48).std(axis=1), steps)
    assert lag_behind(jaw, audio) == pytest.approx(steps * 0.002, abs=0.003)


def test_a_jaw_that_does_not_follow_has_no_lag():
    noise = np.random.default_rng(0).random(750)
    assert np.isnan([lag_behind(jaw, SPEECH[:36000]) for jaw in (noise, 0 * noise)]).all()


def test_the_gaze_is_that_of_the_eyes_on_the_turned_body():
    sight = Sight(CHARACTER, ("left_eye_yaw", "right_eye_yaw", "eye_pitch"))
    turns = {"neck_yaw": 0.3, "left_eye_yaw": 0.1, "right_eye_yaw": 0.1}
    angles = np.array([turns.get(name, 0.0) for name in CHARACTER.joints.names])
    torso, far = from_euler(np.array([0, 0, 0.2])), 1e5 * np.array([np.cos(0.5), np.sin(0.5), 0])
    assert sight.error(np.zeros(3), torso, angles, far) == pytest.approx(0.1, abs=1e-4)


def test_the_simulated_jaw_keeps_to_the_voice(series):
    (lag,) = lip_sync_lags(series, [SPEECH], "jaw")
    assert BARS["lip_sync_lag_ms"].met_by(1000 * abs(lag))


def test_a_velocity_takes_the_nodes_two_ticks_to_reach_the_policy(series):
    rehearsal = series.rehearsal()
    rehearsal.performers[0].drive(np.array([0.2, 0, 0]))
    rehearsal.step()
    assert not rehearsal.loop.command.walk[0]
    rehearsal.step()  # which ends with the policy's decision for the third tick
    assert rehearsal.loop.command.velocity[0, 0] == 0.2


def test_random_play_counts_a_fall_and_goes_on(series, monkeypatch):
    step = Rehearsal.step

    def shove(rehearsal):
        rehearsal.loop.robot.push(np.array([0, 3.0 * (rehearsal.time == 0), 0]))
        step(rehearsal)

    monkeypatch.setattr(Rehearsal, "step", shove)
    assert len(random_play(series, Library(CHARACTER), 1.0).falls_at) >= 2
