"""What feet on the floor say about the body's velocity, for the estimator.

Each model takes, for the soles' eight corners, the velocity by which the estimate would have to
change if that corner stood still [n, 8, 3]; each corner's weight [n, 8], which add up to one; and
each sole's forward axis [n, 2, 3]. It returns the one change that fits them best [n, 3].
"""

import numpy as np

from olaf_core import Array

# Skates at ±ψ tell the forward speed with a weight of sin²ψ, against this for the old estimate.
# So it is learnt at half the usual rate at 0.22 rad, and not at all while they are parallel.
_PRIOR = 0.05


def sticking(changes: Array, weights: Array, along: Array) -> Array:
    """A corner on the floor stands still."""
    return np.einsum("nc,nck->nk", weights, changes)


def rolling(changes: Array, weights: Array, along: Array) -> Array:
    """A wheel on the floor moves neither sideways nor up, but rolls freely along its skate.

    With t that direction, P = I − t tᵀ keeps what a corner can tell. The least-squares change is
    e = (Σ w P + λI)⁻¹ Σ w P eᵢ. It needs no encoder on any wheel.
    """
    along = along * [1, 1, 0]
    along /= np.linalg.norm(along, axis=-1, keepdims=True) + 1e-9
    told = np.eye(3) - along[..., None] * along[..., None, :]
    by_foot = (weights[..., None] * changes).reshape(-1, 2, 4, 3).sum(2)
    information = np.einsum("nf,nfij->nij", weights.reshape(-1, 2, 4).sum(2), told)
    evidence = np.einsum("nfij,nfj->ni", told, by_foot)
    return np.linalg.solve(information + _PRIOR * np.eye(3), evidence[..., None])[..., 0]
