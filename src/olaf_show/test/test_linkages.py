"""The closed forms, against the mechanisms built from plain rotations."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_show.four_bar import FourBar
from olaf_show.mechanisms import load_mechanisms
from olaf_show.transmission import Transmission

CHARACTER = load_character(OLAF)
SHOW, MECHANISMS = CHARACTER.show, load_mechanisms(CHARACTER)
TRANSMISSION = Transmission(MECHANISMS)
POSES = np.random.default_rng(0).uniform(SHOW.lower, SHOW.upper, (200, len(SHOW)))
MOTORS = dict(zip(SHOW.names, TRANSMISSION.to_actuators(POSES)[0].T, strict=True))
JOINTS = dict(zip(SHOW.names, POSES.T, strict=True))


def unit(vector):
    return np.array(vector) / np.linalg.norm(vector)


def turn(axis, angles):
    return Rotation.from_rotvec(angles[:, None] * unit(axis))


@pytest.mark.parametrize(("name", "bar"), MECHANISMS.file.four_bars.items())
def test_a_four_bar_s_coupler_keeps_its_length(name, bar):
    pivot, crank, rocker = (complex(*point) for point in (bar.pivot, bar.crank, bar.rocker))
    pin = pivot + (crank - pivot) * np.exp(1j * MOTORS[name])
    np.testing.assert_allclose(abs(pin - rocker * np.exp(1j * JOINTS[name])), abs(crank - rocker))


@pytest.mark.parametrize(("name", "bar"), MECHANISMS.file.five_bars.items())
def test_a_five_bar_s_coupler_keeps_its_arc(name, bar):
    arm = turn([0, 0, 1], MOTORS[bar.swing]) * turn([1, 0, 0], JOINTS[name])
    crank, rocker = unit(bar.crank), unit(bar.rocker)
    cosines = (turn(bar.motor, MOTORS[name]).apply(crank) * arm.apply(rocker)).sum(axis=1)
    np.testing.assert_allclose(cosines, crank @ rocker)
    np.testing.assert_array_equal(MOTORS[bar.swing], JOINTS[bar.swing])


def test_forward_kinematics_undo_the_inverse_on_the_branch_that_is_assembled():
    actuators, _ = TRANSMISSION.to_actuators(POSES)
    np.testing.assert_allclose(TRANSMISSION.to_joints(actuators), POSES, atol=1e-9)
    np.testing.assert_allclose(TRANSMISSION.to_joints(0 * POSES), 0, atol=1e-9)
    assert np.abs(actuators - POSES).max() > 0.3


def test_the_jacobian_agrees_with_finite_differences():
    step = np.random.default_rng(1).normal(0, 1e-6, POSES.shape)
    ahead, behind = (TRANSMISSION.to_actuators(POSES + sign * step)[0] for sign in (1, -1))
    predicted = np.einsum("naj,nj->na", TRANSMISSION.to_actuators(POSES)[1], step)
    np.testing.assert_allclose(predicted, (ahead - behind) / 2, atol=1e-12)


def test_a_parallelogram_copies_the_angle_and_flattens_at_a_quarter_turn():
    loop = FourBar(pivot=(-5, 0), crank=(-5, 1), rocker=(0, 1)).loop()
    angles = np.linspace(-1.5, 1.5, 7)
    np.testing.assert_allclose(loop.joint(0 * angles, angles), angles, atol=1e-9)
    np.testing.assert_allclose(loop.transmission(0 * angles, angles), np.pi / 2 - abs(angles))


def test_a_joint_forced_past_its_stop_gives_finite_numbers():
    wild = np.random.default_rng(2).uniform(-4, 4, (500, len(SHOW)))
    assert all(np.isfinite(values).all() for values in TRANSMISSION.to_actuators(wild))
