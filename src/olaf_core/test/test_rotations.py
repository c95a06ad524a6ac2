import numpy as np
from scipy.spatial.transform import Rotation

from olaf_core import rotations

SOME = Rotation.concatenate([Rotation.random(200, 0), Rotation.identity()])


def test_conversions_agree_with_scipy():
    matrix, quaternion = SOME.as_matrix(), SOME.as_quat(canonical=True)[:, (3, 0, 1, 2)]
    np.testing.assert_allclose(rotations.from_quaternion(3 * quaternion), matrix, atol=1e-12)
    np.testing.assert_allclose(rotations.to_quaternion(matrix), quaternion, atol=1e-12)
    np.testing.assert_allclose(rotations.from_euler(SOME.as_euler("xyz")), matrix, atol=1e-12)
    np.testing.assert_allclose(rotations.from_rotation_vector(SOME.as_rotvec()), matrix, atol=1e-12)
    np.testing.assert_allclose(rotations.to_euler(matrix), SOME.as_euler("xyz"), atol=1e-9)
    np.testing.assert_allclose(rotations.to_rotation_vector(matrix), SOME.as_rotvec(), atol=1e-9)


def test_a_half_turn_has_a_quaternion():
    np.testing.assert_allclose(rotations.to_quaternion(np.diag([-1.0, -1, 1])), [0, 0, 0, 1])


def test_vectors_turn_as_in_scipy():
    a, b = np.random.default_rng(0).normal(size=(2, len(SOME), 3))
    np.testing.assert_allclose(rotations.rotate(SOME.as_matrix(), a), SOME.apply(a))
    np.testing.assert_allclose(rotations.unrotate(SOME.as_matrix(), a), SOME.inv().apply(a))
    np.testing.assert_allclose(
        rotations.turn(a, b[:, 2]), Rotation.from_rotvec(b * [0, 0, 1]).apply(a)
    )
    np.testing.assert_allclose(rotations.cross(a, b), np.cross(a, b))
