"""Triplets: rows of indices (anchor, closer, farther), and the arithmetic that learners share."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Indices = NDArray[np.intp]
Reals = NDArray[np.floating[Any]]

_CHUNK = 2**18  # values made at a time: they stay in the processor's cache
_KEPT = 2**23  # most values kept between passes


def check_triplets(triplets: ArrayLike, n_items: int | None = None) -> Indices:
    """The triplets as an (n, 3) array of indices, or a ValueError that says what is wrong."""
    rows = np.asarray(triplets)
    if rows.ndim != 2 or rows.shape[1] != 3 or not len(rows):
        raise ValueError(f"Triplets must have shape (n, 3) with n > 0, not {rows.shape}.")
    if rows.dtype.kind not in "iuf" or (rows.dtype.kind == "f" and (rows % 1 != 0).any()):
        raise ValueError("Triplets must be whole numbers: rows of X.")
    if rows.min() < 0 or (n_items is not None and rows.max() >= n_items):
        raise ValueError(f"Triplets hold indices from {rows.min()} to {rows.max()}, outside X.")
    return rows.astype(np.intp, copy=False)


def check_weights(sample_weight: ArrayLike | None, n_triplets: int) -> Reals:
    """One non-negative weight a triplet; ones if there are none."""
    if sample_weight is None:
        return np.ones(n_triplets)
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.shape != (n_triplets,):
        raise ValueError(f"There are {n_triplets} triplets, but weights of shape {weights.shape}.")
    if not np.isfinite(weights).all() or weights.min() < 0 or not weights.any():
        raise ValueError("Weights must be finite, not negative, and not all zero.")
    return weights


def votes_to_triplets(trios: ArrayLike, votes: ArrayLike) -> tuple[Indices, Reals]:
    """Turn odd-one-out votes into triplets and their weights.

    `trios` and `votes` are (n, 3): three items, and how often each was called the odd one. A vote
    for k among (i, j, k) gives (i, j, k) and (j, i, k).
    """
    items, counts = check_triplets(trios), np.asarray(votes, dtype=np.float64)
    if counts.shape != items.shape or not (counts >= 0).all():
        raise ValueError("Votes must be one count, zero or more, for each item of each trio.")
    orders = np.array([(1, 2, 0), (2, 1, 0), (0, 2, 1), (2, 0, 1), (0, 1, 2), (1, 0, 2)])
    return net_triplets(items[:, orders].reshape(-1, 3), counts[:, orders[:, 2]].ravel())


def answers_to_triplets(answers: Indices) -> Indices:
    """Two triplets for each answer (first, second, odd one out), one after the other."""
    return answers[:, [0, 1, 2, 1, 0, 2]].reshape(-1, 3)


def net_triplets(triplets: Indices, weights: Reals) -> tuple[Indices, Reals]:
    """Sum the weights of repeats, subtract the opposite triplet's, and keep what is positive."""
    sign = np.sign(triplets[:, 2] - triplets[:, 1])
    ordered = np.column_stack([triplets[:, 0], np.sort(triplets[:, 1:], axis=1)])
    distinct, index = np.unique(ordered, axis=0, return_inverse=True)
    net = np.bincount(index.ravel(), sign * weights)
    distinct[net < 0] = distinct[net < 0][:, [0, 2, 1]]
    kept = np.abs(net) > 1e-12 * np.bincount(index.ravel(), weights)
    return distinct[kept], np.abs(net[kept])


def fits_in_memory(n_triplets: int, width: int) -> bool:
    """Whether so many values for each triplet are worth keeping between passes."""
    return n_triplets * width <= _KEPT


def chunks(n_triplets: int, width: int) -> Iterator[slice]:
    size = _CHUNK // (width + 1) + 1
    return (slice(start, start + size) for start in range(0, n_triplets, size))


def sides(X: Reals, triplets: Indices) -> tuple[Reals, Reals]:
    """The two factors of equation 12: farther - closer, and their sum as seen from the anchor."""
    anchor, closer, farther = (X.take(column, axis=0) for column in triplets.T)
    closer -= anchor
    farther -= anchor
    return np.subtract(farther, closer, out=anchor), np.add(farther, closer, out=closer)


class Deltas:
    """Equation 12: delta = (anchor - farther)^2 - (anchor - closer)^2, a row for each triplet.

    The triplets-by-features matrix is kept only while it is small. Iterating gives (slice of the
    triplets, their rows).
    """

    def __init__(self, X: Reals, triplets: Indices) -> None:
        self.X, self.triplets = X, triplets
        self._kept: Reals | None = None
        if fits_in_memory(len(triplets), X.shape[1]):
            self._kept = np.concatenate([rows for _, rows in self])

    def __iter__(self) -> Iterator[tuple[slice, Reals]]:
        if self._kept is not None:
            yield slice(None), self._kept
            return
        for part in chunks(len(self.triplets), 3 * self.X.shape[1]):
            gaps, sums = sides(self.X, self.triplets[part])
            yield part, np.multiply(gaps, sums, out=gaps)

    def margins(self, weights: Reals) -> Reals:
        """The left side of equation 9 for each triplet; `weights` is (n_features, ...)."""
        weights = weights.astype(self.X.dtype, copy=False)
        return np.concatenate([rows @ weights for _, rows in self])

    def total(self, coefficients: Reals) -> Reals:
        """The rows' sum, each times its coefficient: (n_features,)."""
        coefficients = coefficients.astype(self.X.dtype, copy=False)
        return sum((coefficients[part] @ rows for part, rows in self), np.zeros(self.X.shape[1]))


def agrees(X: Reals, triplets: Indices) -> NDArray[np.bool_]:
    """Whether plain Euclidean distance satisfies each triplet. Ties count as wrong."""
    return Deltas(X, triplets).margins(np.ones(X.shape[1])) > 0
