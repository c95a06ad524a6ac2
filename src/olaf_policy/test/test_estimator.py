import numpy as np
import pytest

from olaf_core import GRAVITY, TICK
from olaf_core.character import load_character
from olaf_core.rotations import from_euler, inverse, to_rotation_vector, turn, unrotate
from olaf_core.signals import Measurement, Pose
from olaf_description import OLAF
from olaf_motion import phase as phases
from olaf_motion.generator import generate_cycles
from olaf_motion.kinematics import Kinematics
from olaf_motion.path_frame import arc
from olaf_motion.standing import neutral_pose
from olaf_motion.style import load_style
from olaf_policy.estimator import Estimator

CHARACTER = load_character(OLAF)


def estimate(pose, torque, bias, north=0.0):
    """Feed a motion through ideal sensors. Returns estimated positions and velocities."""
    rotation = from_euler(pose.attitude)
    imu = pose.position + rotation @ Kinematics(CHARACTER).imu_position
    velocity = np.gradient(imu, TICK, axis=0)
    force = np.diff(velocity, axis=0, prepend=velocity[:1]) / TICK + [0, 0, GRAVITY]
    spin = to_rotation_vector(inverse(rotation) @ np.roll(rotation, -1, 0)) / TICK
    columns = (
        pose.joints,
        0 * torque,
        torque,
        0 * torque,
        from_euler(pose.attitude + np.outer(north, [0, 0, 1])),
        spin,
        unrotate(rotation, force) + bias,
    )
    estimator = Estimator(CHARACTER)
    states = [
        estimator.update(Measurement(*(c[t : t + 1] for c in columns))) for t in range(len(imu) - 1)
    ]
    return np.vstack([s.position for s in states]), np.vstack([s.velocity for s in states])


def test_a_curved_heel_toe_walk_is_followed_despite_accelerometer_bias():
    velocity, ticks = np.array([0.2, 0, 0.8]), np.arange(300)
    style = load_style(CHARACTER)
    durations = generate_cycles(CHARACTER, style, velocity[None], np.arange(20) / 20).durations
    phase = np.array([phases.advance(np.zeros(1), durations, t * TICK)[0] for t in ticks])
    grid = np.arange(1000) / 1000
    cycle, rows = (
        generate_cycles(CHARACTER, style, velocity[None], grid),
        (phase * 1000).astype(int),
    )
    path = arc(velocity, ticks * TICK)
    position = turn(cycle.pose.position[0, rows], path[:, 2]) + path * [1, 1, 0]
    attitude = cycle.pose.attitude[0, rows] + path * [0, 0, 1]
    pose = Pose(position, attitude, cycle.pose.joints[0, rows])
    places, speeds = estimate(pose, cycle.torque[0, rows], bias=[0.2, -0.2, 0.2])
    true_speeds = np.gradient(position, TICK, axis=0)[:-1]
    assert np.sqrt(np.square(speeds - true_speeds)[100:].sum(1).mean()) < 0.025
    assert places[-1] - places[100] == pytest.approx(position[-2] - position[100], abs=0.02)
    north = 2.5 * (ticks >= 150)
    _, turned = estimate(pose, cycle.torque[0, rows], bias=[0.2, -0.2, 0.2], north=north)
    np.testing.assert_allclose(turned, turn(speeds, north[:-1]), atol=0.02)
    assert np.abs(places[:, 2] - position[:-1, 2]).max() < 0.003


def test_standing_still_does_not_drift():
    still = Pose(*(np.repeat(part, 1000, 0) for part in vars(neutral_pose(CHARACTER)).values()))
    torque = np.zeros((1000, 15))
    torque[:, (3, 9)] = -4.5, 4.5
    places, speeds = estimate(still, torque, bias=[0.3, 0.3, 0.3])
    assert np.abs(speeds[200:]).max() < 1e-3
    assert np.ptp(places[200:], axis=0).max() < 1e-3
