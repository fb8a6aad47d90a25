"""Which odd-one-out question to ask next. Needs NumPy alone."""

import numpy as np

from tunekin.learn.facets import unit
from tunekin.learn.triplets import Indices, Reals

_COMPONENTS = 10
_CANDIDATES = 1000
_PRIOR = 0.3  # the deviation, before any answer, of each entry of the listener's quadratic form
_REUSE = 0.15  # an item's quirks come back in each question about it, so that these teach less


def rank_trios(X: Reals, asked: Indices, pool: Indices, rng: np.random.Generator) -> Indices:
    """Trios of `pool`, (n, 3) rows of X, the most instructive first, after the trios `asked`.

    The listener is taken to be a quadratic form on the leading principal components, who pairs two
    of three by a softmax. A trio's merit is how far its answer would shrink the doubt about all
    other trios' answers: large where the three differ in common ways that are not yet probed.
    """
    points = _leading(X, rng)
    trios = pool[rng.integers(len(pool), size=(_CANDIDATES, 3))]
    trios = trios[(trios != np.roll(trios, 1, axis=1)).all(axis=1)]
    known, offered = _information(points, asked), _information(points, trios)
    precision = known.T @ known + np.eye(known.shape[1], dtype=np.float32) / _PRIOR**2
    doubt = np.linalg.inv(precision)
    merits = np.einsum("ij,ij->i", offered @ (doubt @ (offered.T @ offered) @ doubt), offered)
    uses = np.bincount(asked.ravel(), minlength=len(X))[trios].sum(axis=1)
    ranked: Indices = trios[np.argsort(-merits.reshape(3, -1).sum(axis=0) / (1 + _REUSE * uses))]
    return ranked


def _leading(X: Reals, rng: np.random.Generator) -> Reals:
    """Each row's bearing in the leading components, which a few rounds of iteration find."""
    centred = (X - X.mean(axis=0)).astype(np.float32, copy=False)
    basis = rng.standard_normal((X.shape[1], _COMPONENTS), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(centred.T @ (centred @ basis)).Q
    return unit(centred) @ basis


def _information(points: Reals, trios: Indices) -> Reals:
    """Three rows a trio, (3 n, entries), whose outer products sum to its Fisher information."""
    gaps = points[trios.T] - points[np.roll(trios.T, 1, axis=0)]
    first, second = np.triu_indices(points.shape[1])
    slopes = gaps[..., first] * gaps[..., second]
    slopes *= np.where(first == second, 1, 2**0.5).astype(np.float32)
    rows: Reals = ((slopes - slopes.mean(axis=0)) / 3**0.5).reshape(-1, len(first))
    return rows
