"""Fitting a linkage's map to uniform samples of its forward kinematics, and testing it."""

import numpy as np
from scipy.optimize import linprog

from olaf_core import Array
from olaf_core.character import JointGroup
from olaf_core.errors import OlafError
from olaf_show.maps import Map, Maps
from olaf_show.mechanisms import Linkage
from olaf_show.transmission import Transmission

SWINGS, MOTOR_ANGLES = 25, 33  # samples along each motor's travel
TESTED = 20_000  # poses


def sample(linkage: Linkage) -> tuple[Array, Array, Array]:
    """Swing, motor and joint angles: at each swing, even steps of the motor through the range."""
    swing, joint = linkage.grid(SWINGS)
    first, last = (linkage.loop.motor(swing[:, end], joint[:, end]) for end in (0, -1))
    motor = np.linspace(first, last, MOTOR_ANGLES, axis=1)
    swing = np.broadcast_to(swing[:, :1], motor.shape)
    return swing.ravel(), motor.ravel(), linkage.loop.joint(swing, motor).ravel()


def fit_map(linkage: Linkage) -> Map:
    """The polynomial with the least worst error at the joint.

    Least squares would leave a larger one at the ends of the range, which is where an
    eyelid must shut.
    """
    swing, motor, joint = sample(linkage)
    swings = range(1 if linkage.swing is None else linkage.degree + 1)
    powers = [(i, j) for i in swings for j in range(linkage.degree + 1 - i)]
    _, by_motor, by_joint = linkage.loop.slopes(swing, motor, joint)
    gearing = np.abs(by_motor / by_joint)  # rad of the joint for each of the motor
    basis = np.column_stack([swing**i * joint**j * gearing for i, j in powers])
    # The unknowns are the coefficients and, last, a bound on the error, which is minimised.
    bound = -np.ones((len(basis), 1))
    solution = linprog(
        c=np.eye(len(powers) + 1)[-1],
        A_ub=np.block([[basis, bound], [-basis, bound]]),
        b_ub=np.concatenate([motor * gearing, -motor * gearing]),
        bounds=(None, None),
    )
    if not solution.success:
        raise OlafError(f"{linkage.name}: no map of degree {linkage.degree}: {solution.message}")
    terms = [(i, j, float(f"{c:.9g}")) for (i, j), c in zip(powers, solution.x[:-1], strict=True)]
    return Map(fingerprint=linkage.fingerprint, terms=tuple(terms))


def worst_errors(maps: Maps, transmission: Transmission, show: JointGroup, seed: int = 0) -> Array:
    """rad for each show function, through map and exact linkage, on random poses in its range."""
    shares = np.random.default_rng(seed).beta(0.5, 0.5, (TESTED, len(show)))  # dense at the ends
    poses = show.lower + shares * (show.upper - show.lower)
    return np.abs(transmission.to_joints(maps.actuators(poses)) - poses).max(axis=0)
