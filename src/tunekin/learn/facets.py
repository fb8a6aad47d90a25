"""The facets of a fitted `TripletMetric`. Computing them needs NumPy alone."""

from typing import NamedTuple

import numpy as np

from tunekin.learn.triplets import Indices, Reals


class Facets(NamedTuple):
    """Some columns of X; a row's bearing within a subspace; its place along a few axes in it."""

    columns: Indices
    centre: Reals  # (n_features,)
    basis: Reals  # (n_features, rank)
    rotation: Reals  # (rank, rank)
    axes: Reals  # (rank, n_axes)

    def __call__(self, X: Reals) -> Reals:
        centred = X - self.centre
        inside = centred @ self.basis
        parts = centred.take(self.columns, axis=1), unit(inside) @ self.rotation, inside @ self.axes
        return np.hstack(parts, dtype=X.dtype)


def unit(rows: Reals) -> Reals:
    """Each row scaled to a length of 1."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    scaled: Reals = rows / np.maximum(lengths, np.finfo(np.float32).tiny)
    return scaled
