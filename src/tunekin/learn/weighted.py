"""The two learners of a weighted Euclidean distance in Tran et al. (2014), section 4."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import Bounds, OptimizeResult, minimize
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from tunekin.learn.folds import hold_out
from tunekin.learn.triplets import Deltas, Indices, Reals, check_triplets, check_weights


class WeightedMetric(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Equation 6: a squared distance as a weighted sum over facets. Subclasses set `weights_`."""

    weights_: Reals

    def fit(
        self, X: ArrayLike, triplets: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Learn from triplets: rows of indices into X, (anchor, closer, farther)."""
        features = validate_data(self, X, dtype=[np.float64, np.float32], order="C")
        rows = check_triplets(triplets, len(features))
        weights = check_weights(sample_weight, len(rows))
        self._fit(features, rows[weights > 0], weights[weights > 0])
        return self

    def decision_function(self, X: ArrayLike, triplets: ArrayLike) -> Reals:
        """Equation 9 for each triplet: positive where the distance agrees with it."""
        facets = self.facets(X)
        return Deltas(facets, check_triplets(triplets, len(facets))).margins(self.weights_)

    def score(
        self, X: ArrayLike, triplets: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """The share of the triplets that the distance agrees with. Ties count as wrong."""
        right = self.decision_function(X, triplets) > 0
        return float(np.average(right, weights=check_weights(sample_weight, len(right))))

    def transform(self, X: ArrayLike) -> Reals:
        """Vectors whose Euclidean distance is the learned distance."""
        facets = self.facets(X)
        if self.weights_.min() < 0:
            raise ValueError("Negative weights make no distance: fit with non_negative=True.")
        return facets * np.sqrt(self.weights_).astype(facets.dtype)

    def facets(self, X: ArrayLike) -> Reals:
        """The values that `weights_` apply to, (n_samples, n_weights)."""
        check_is_fitted(self)
        return self._facets(
            validate_data(self, X, dtype=[np.float64, np.float32], order="C", reset=False)
        )

    def _facets(self, X: Reals) -> Reals:
        return X

    def _fit(self, X: Reals, triplets: Indices, weights: Reals) -> None:
        raise NotImplementedError


class GradientMetric(WeightedMetric):
    """Section 4.2: gradient ascent on the mean margin, from the plain Euclidean distance.

    Parameters:
        learning_rate, regularization: the paper's eta and gamma.
        max_iter: steps taken.
        early_stopping: keep the first step with the best accuracy, instead of the last.
        validation_fraction: share of the triplets held out to judge that; None judges on the
            training triplets.
        non_negative: hold the weights at zero or more. The paper leaves them free.

    Attributes:
        weights_: (n_features,) the paper's a.
        n_iter_: the step that was kept.
    """

    def __init__(
        self,
        *,
        learning_rate: float = 1.0,
        regularization: float = 0.1,
        max_iter: int = 100,
        early_stopping: bool = True,
        validation_fraction: float | None = None,
        non_negative: bool = False,
        random_state: Any = None,
    ) -> None:
        self.learning_rate = learning_rate
        self.regularization = regularization
        self.max_iter = max_iter
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.non_negative = non_negative
        self.random_state = random_state

    def _fit(self, X: Reals, triplets: Indices, weights: Reals) -> None:
        watched = weights
        if self.early_stopping and self.validation_fraction:
            _, held = hold_out(triplets, self.validation_fraction, self.random_state)
            watched = weights * np.isin(np.arange(len(weights)), held)
            weights = weights - watched
        self.solve(Deltas(X, triplets), weights, watched)

    def solve(self, deltas: Deltas, weights: Reals, watched: Reals | None = None) -> Reals:
        """Sets and returns `weights_`, given each triplet's weight in training and in stopping.

        Equation 10 is linear, so its gradient is constant, and after each step of
        a += eta (gradient - gamma a) the weights are a known blend of their start and the gradient.
        Each weight moves one way only, so clipping that path equals clipping after every step.
        """
        if self.learning_rate <= 0 or not 0 <= self.learning_rate * self.regularization <= 1:
            raise ValueError("learning_rate must be positive, and times regularization in [0, 1].")
        gradient = deltas.total(weights / weights.sum())
        ends = np.column_stack([np.ones_like(gradient), gradient])
        decay = (1 - self.learning_rate * self.regularization) ** np.arange(self.max_iter + 1)
        blends = np.array([decay, self.learning_rate * (decay.cumsum() - decay)])
        floor = 0 if self.non_negative else -np.inf

        self.n_iter_ = self.max_iter
        if self.early_stopping:
            watched = weights if watched is None else watched
            if self.non_negative:
                ends, blends = np.maximum(ends @ blends, 0), np.eye(len(decay))
            cast = ends.astype(deltas.X.dtype)
            right = sum(watched[part] @ (rows @ cast @ blends > 0) for part, rows in deltas)
            self.n_iter_ = int(np.argmax(right))
        self.weights_ = np.asarray(np.maximum(ends @ blends[:, self.n_iter_], floor))
        return self.weights_


class SVMMetric(WeightedMetric):
    """Section 4.3: the support vector machine of equation 13, with non-negative weights.

    Parameters:
        C: the paper's c, the cost of a violated triplet; `sample_weight` multiplies it.
        tol: the gap between equation 13 and its dual, relative to the first, that ends the search.
        max_iter: most iterations; reaching them warns.

    Attributes:
        weights_: (n_features,) the paper's a.
        n_iter_: iterations run.
    """

    def __init__(self, *, C: float = 1.0, tol: float = 1e-3, max_iter: int = 5000) -> None:
        self.C = C
        self.tol = tol
        self.max_iter = max_iter

    def _fit(self, X: Reals, triplets: Indices, weights: Reals) -> None:
        self.solve(Deltas(X.astype(np.float64, copy=False), triplets), weights)

    def solve(self, deltas: Deltas, weights: Reals) -> Reals:
        """Sets and returns `weights_`, given each triplet's weight.

        The dual maximises sum(alpha) - |a|^2 / 2 over 0 <= alpha <= c. The multipliers of a >= 0
        drop out of it, leaving a = max(0, sum of alpha x delta).
        """
        if self.C <= 0:
            raise ValueError("C must be positive.")
        costs, gap = self.C * weights, np.inf

        def negative_dual(alpha: Reals) -> tuple[float, Reals]:
            nonlocal gap
            a = self.weights_ = np.maximum(deltas.total(alpha), 0)
            slack = 1 - deltas.margins(a)
            dual, primal = alpha.sum() - a @ a / 2, a @ a / 2 + costs @ np.maximum(slack, 0)
            gap = 1 - dual / primal
            return -dual, -slack

        def stop_when_close(intermediate_result: OptimizeResult) -> None:
            if gap <= self.tol:
                raise StopIteration

        self.n_iter_ = minimize(
            negative_dual,
            np.zeros(len(costs)),
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(0, costs),
            callback=stop_when_close,
            options={"maxiter": self.max_iter, "maxfun": 20 * self.max_iter, "ftol": 0, "gtol": 0},
        ).nit
        if gap > self.tol:
            message = f"SVMMetric stopped at a gap of {gap:.2g}: scale X or raise max_iter."
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
        return self.weights_
