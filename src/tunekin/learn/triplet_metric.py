"""Our own triplet learner. docs/similarity.md describes it."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import eigh
from scipy.optimize import Bounds, minimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from tunekin.learn.facets import Facets
from tunekin.learn.likelihood import Objective, Space
from tunekin.learn.threads import one_thread
from tunekin.learn.triplets import Indices, Reals, net_triplets
from tunekin.learn.weighted import WeightedMetric

_TINY = 1e-12
_MANY = 30_000  # triplets


class TripletMetric(WeightedMetric):
    """A true distance learned from triplets, on raw features, with nothing to tune.

    The squared distance is a sum of three terms, none negative:

    1. Weighted columns: the starting distance, plus any column that the triplets clearly ask for.
    2. The difference in bearing from the centre, within the leading principal components, with a
       learned relevance for each feature. Like an RBM, it lets features that go together stand in
       for one another.
    3. The differences along a few learned axes in that subspace.

    Parameters:
        start: the columns whose plain Euclidean distance to start from; None takes them all.
        rescale: put the columns on a par, and stress what they have in common. False is for
            columns whose scales already say how much they matter.
        regularization: multiplies every penalty; more stays nearer the start.
        rank: principal components kept.
        n_axes: most axes learned.
        max_iter: most iterations; reaching them warns.

    Repeats of a triplet and its `sample_weight` are summed, and its opposite's are subtracted. The
    root of the rest counts, since asking one question again tells less than asking a new one.

    Attributes:
        facets_: maps X to the facets.
        weights_: (n_facets,) the weight of each, zero or more.
        n_iter_: iterations run.
    """

    def __init__(
        self,
        *,
        start: ArrayLike | None = None,
        rescale: bool = True,
        regularization: float = 1.0,
        rank: int = 64,
        n_axes: int = 6,
        max_iter: int = 500,
        random_state: Any = None,
    ) -> None:
        self.start = start
        self.rescale = rescale
        self.regularization = regularization
        self.rank = rank
        self.n_axes = n_axes
        self.max_iter = max_iter
        self.random_state = random_state

    def _fit(self, X: Reals, triplets: Indices, weights: Reals) -> None:
        if self.regularization <= 0 or self.rank < 1 or self.n_axes < 0:
            raise ValueError("regularization and rank must be positive, and n_axes not negative.")
        # The products are small: BLAS's threads gain nothing, and stall while a scan has the cores.
        with one_thread():
            self._learn(X, triplets, weights)

    def _learn(self, X: Reals, triplets: Indices, weights: Reals) -> None:
        centre, ranges = X.mean(axis=0, dtype=np.float64).astype(X.dtype), np.ptp(X, axis=0)
        centred = X - centre
        deviations = np.where(ranges > 0, centred.std(axis=0), np.inf)
        # Dividing by the deviation alone would blow up rare tags, and by the range, mute outliers'
        # columns.
        scales = (deviations * np.where(ranges > 0, ranges, 1)) ** -0.5 if self.rescale else 1.0
        space, basis = self._space(centred, deviations, scales * (ranges > 0))

        triplets, weights = net_triplets(triplets, weights)
        weights = np.sqrt(weights)
        weights *= len(weights) / max(weights.sum(), _TINY)
        objective, parameters = self._search(space, triplets, weights)
        if self.n_iter_ >= self.max_iter:
            warnings.warn("TripletMetric stopped early: raise max_iter.", ConvergenceWarning, 4)

        terms = objective.terms(parameters)
        columns = np.flatnonzero((terms.weights > 0) & (ranges > 0))
        strengths, rotation = np.linalg.eigh(terms.form)
        axes, lengths, _ = np.linalg.svd(terms.axes, full_matrices=False)
        self.facets_ = Facets(columns, centre, basis.astype(X.dtype), rotation, axes)
        self.weights_ = np.concatenate(
            [terms.weights[columns] / deviations[columns] ** 2, strengths.clip(0), lengths**2]
        )

    def _search(self, space: Space, triplets: Indices, weights: Reals) -> tuple[Objective, Reals]:
        """The best parameters. With many triplets it starts from those of an eighth of them."""
        objective = Objective(space, triplets, weights, self.n_axes, self.regularization)
        guess, low, high = objective.first_guess(check_random_state(self.random_state))
        floor = 0
        if len(triplets) > _MANY:
            floor = len(triplets)  # The tolerance is relative: a loss near 0 is polished for ever.
            smaller, found = self._search(space, triplets[::8], weights[::8])
            carried = objective.carried_over(found, smaller)
            guess = carried + 0.01 * guess  # an axis that has shrunk to nothing could not grow
        strides = objective.strides()

        def in_strides(point: Reals) -> tuple[float, Reals]:
            loss, gradient = objective(point * strides)
            return loss + floor, gradient * strides

        result = minimize(
            in_strides,
            guess / strides,
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(low / strides, high / strides),
            options={"maxiter": self.max_iter, "ftol": 1e-5},
        )
        self.n_iter_ = result.nit
        return objective, result.x * strides

    def _space(self, centred: Reals, deviations: Reals, scales: Reals) -> tuple[Space, Reals]:
        """What the objective needs to know of X, and the map from X to the subspace."""
        scaled = (centred * scales).astype(np.float32)
        covariance = scaled.T @ scaled / len(scaled)
        width = len(covariance)
        variances, loadings = eigh(
            covariance, subset_by_index=(max(width - self.rank, 0), width - 1)
        )
        variances = np.maximum(variances, _TINY + 1e-6 * variances.max())

        # Stressing the leading components once more is what an RBM does to its input. Either way,
        # an axis may lean on a component by its variance to the power of 3/4.
        stress = 0.5 if self.rescale else 0.0
        stretch = variances**stress / np.sqrt(np.sum(variances ** (1 + 2 * stress)))
        leeway = variances ** (0.25 - stress)
        leeway /= np.sqrt(variances @ (stretch * leeway) ** 2)

        chosen = np.arange(width) if self.start is None else np.asarray(self.start)
        start = np.zeros(width, np.float32)
        start[chosen] = (covariance.diagonal() if self.start is None else centred.var(axis=0))[
            chosen
        ]
        start /= max(start.sum(), _TINY)
        columns = (centred / deviations).astype(np.float32)
        space = Space(columns, start, scaled @ (loadings * stretch), loadings, leeway)
        return space, scales[:, None] * loadings * stretch

    def _facets(self, X: Reals) -> Reals:
        return self.facets_(X)
