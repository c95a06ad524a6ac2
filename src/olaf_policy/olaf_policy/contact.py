"""What feet on the floor say about the body's velocity, for the estimator.

Each model takes, for the soles' eight corners, the velocity by which the estimate would have to
change if that corner stood still [n, 8, 3]; each corner's weight [n, 8], which add up to one; and
each sole's forward axis [n, 2, 3]. It returns the one change that fits them best [n, 3].
"""

import numpy as np

from olaf_core import Array
from olaf_core.rotations import cross

# Skates at ±ψ tell the forward speed with a weight of sin²ψ, against this for the old estimate.
# So it is learnt at half the usual rate at 0.14 rad, and not at all while they are parallel.
_PRIOR = 0.02
_SKID = 0.02  # m/s sideways, at which a wheel counts a quarter as much as one that grips


def sticking(changes: Array, weights: Array, along: Array) -> Array:
    """A corner on the floor stands still."""
    return np.einsum("nc,nck->nk", weights, changes)


def rolling(changes: Array, weights: Array, along: Array) -> Array:
    """A wheel on the floor moves neither sideways nor up, but rolls freely along its skate.

    With t that direction, P = I − t tᵀ keeps what a corner can tell. The least-squares change is
    e = (Σ w P + λI)⁻¹ Σ w P eᵢ. It needs no encoder on any wheel.

    A skate that turns pivots on one wheel, and the other skids. The one that grips is taken to be
    the one that agrees better with the estimate so far, and gets most of its foot's weight.
    """
    along = along * [1, 1, 0]
    along /= np.linalg.norm(along, axis=-1, keepdims=True) + 1e-9
    told = np.eye(3) - along[..., None] * along[..., None, :]
    changes, weights = changes.reshape(-1, 2, 4, 3), weights.reshape(-1, 2, 4)
    of_foot, skid = weights.sum(2), cross(along[:, :, None], changes)[..., 2]
    gripping = weights / (1 + np.square(skid / _SKID)) ** 2
    gripping *= (of_foot / (gripping.sum(2) + 1e-30))[..., None]
    by_foot = np.einsum("nfc,nfck->nfk", gripping, changes)
    information = np.einsum("nf,nfij->nij", of_foot, told)
    evidence = np.einsum("nfij,nfj->ni", told, by_foot)
    return np.linalg.solve(information + _PRIOR * np.eye(3), evidence[..., None])[..., 0]
