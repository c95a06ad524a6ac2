import numpy as np
import pytest

from olaf_motion import path_frame


def test_walking_and_turning_follows_a_circle():
    frame, velocity = np.zeros((1, 3)), np.array([[0.3, 0, 0.5]])
    for _ in range(10):
        frame = path_frame.integrate(frame, velocity, np.pi / 10)
    assert frame[0] == pytest.approx([0.6, 0.6, np.pi / 2])


def test_standing_drifts_to_the_feet_the_short_way_round():
    frame, feet = np.array([[0.1, 0, 3.1]]), np.array([[0, 0.05, -3.1]])
    assert path_frame.drift(frame, feet, 0.02)[0, 2] > 3.1
    assert path_frame.relative(path_frame.drift(frame, feet, 9), feet)[0] == pytest.approx(
        0, abs=1e-9
    )


def test_the_frame_stays_near_the_torso():
    frames, torso = np.array([[4.0, 5, 1], [1.01, 1, 0.1]]), np.array([1.0, 1, 0])
    np.testing.assert_allclose(path_frame.keep_near(frames, torso), [[1.06, 1.08, 0.4], frames[1]])
