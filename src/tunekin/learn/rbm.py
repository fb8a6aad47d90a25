"""The restricted Boltzmann machine of Tran et al. (2014), section 3."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg.blas import saxpy, sgemm
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

Units = NDArray[np.float32]

_ROUNDING = 1e-5  # scalers overshoot [0, 1] by about this much
_LEVELS = 2**16  # a unit is sampled from 16 random bits


class RBM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Bernoulli units trained by contrastive divergence, on inputs in [0, 1].

    Parameters, with the paper's names:
        n_components: hidden units (hidNum).
        learning_rate: rate of the first `early_epochs` epochs (lrate1).
        late_learning_rate: rate of the later epochs (lrate2); None keeps the first.
        momentum: share of the previous step added to each step.
        weight_cost: L2 decay of the weights, not of the biases (cost).
        n_epochs: most passes over the data.
        gibbs_steps: the k of CD-k.
        batch_size: rows a step; None takes them all.
        patience: stop after more rises in a row of the reconstruction error; None never stops.
        warm_start: `fit` goes on from the last fit, up to `n_epochs` in all.

    Attributes:
        components_: (n_components, n_features) weights.
        intercept_hidden_, intercept_visible_: the paper's b and a.
        errors_: mean squared reconstruction error of each epoch.
    """

    def __init__(
        self,
        n_components: int = 500,
        *,
        learning_rate: float = 0.7,
        late_learning_rate: float | None = None,
        momentum: float = 0.05,
        weight_cost: float = 2e-5,
        n_epochs: int = 100,
        early_epochs: int = 50,
        gibbs_steps: int = 1,
        batch_size: int | None = None,
        patience: int | None = 10,
        warm_start: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.learning_rate = learning_rate
        self.late_learning_rate = late_learning_rate
        self.momentum = momentum
        self.weight_cost = weight_cost
        self.n_epochs = n_epochs
        self.early_epochs = early_epochs
        self.gibbs_steps = gibbs_steps
        self.batch_size = batch_size
        self.patience = patience
        self.warm_start = warm_start
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Train on X, (n_samples, n_features)."""
        visible = self._prepare(X, fresh=not (self.warm_start and hasattr(self, "errors_")))
        while len(self.errors_) < self.n_epochs and not self._diverging():
            self._epoch(visible)
        return self

    def partial_fit(self, X: ArrayLike, y: object = None) -> Self:
        """Train one more epoch, on X alone."""
        self._epoch(self._prepare(X, fresh=not hasattr(self, "errors_")))
        return self

    def transform(self, X: ArrayLike) -> Units:
        """The hidden units' probabilities, (n_samples, n_components)."""
        check_is_fitted(self)
        return self._hidden(self._validate(X, reset=False))

    def inverse_transform(self, X: ArrayLike) -> Units:
        """The visible units' probabilities given hidden ones, (n_samples, n_features)."""
        check_is_fitted(self)
        return self._visible(check_array(X, dtype=np.float32))

    def reconstruct(self, X: ArrayLike) -> Units:
        """X as the hidden units describe it."""
        return self._visible(self.transform(X))

    def score(self, X: ArrayLike, y: object = None) -> float:
        """Minus the mean squared reconstruction error, so that higher is better."""
        return -float(np.mean((self.reconstruct(X) - np.asarray(X)) ** 2))

    def free_energy(self, X: ArrayLike) -> Units:
        """F(v) for each row: the ln P(v) of equation 3 is -F(v) - ln Z."""
        check_is_fitted(self)
        visible = self._validate(X, reset=False)
        inputs = visible @ self.components_.T + self.intercept_hidden_
        energy: Units = -visible @ self.intercept_visible_ - np.logaddexp(0, inputs).sum(axis=1)
        return energy

    def _validate(self, X: ArrayLike, *, reset: bool) -> Units:
        visible: Units = validate_data(self, X, dtype=np.float32, order="C", reset=reset)
        if visible.min() < -_ROUNDING or visible.max() > 1 + _ROUNDING:
            raise ValueError("RBM takes values in [0, 1]: put MinMaxScaler(clip=True) before it.")
        return visible

    def _prepare(self, X: ArrayLike, *, fresh: bool) -> Units:
        if min(self.n_components, self.gibbs_steps) < 1 or (self.batch_size or 1) < 1:
            raise ValueError("n_components, gibbs_steps and batch_size must be at least 1.")
        visible = self._validate(X, reset=fresh)
        if fresh:
            self._rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
            shape = (self.n_components, visible.shape[1])
            self.components_ = 0.1 * self._rng.standard_normal(shape, dtype=np.float32)
            self.intercept_hidden_ = np.zeros(shape[0], np.float32)
            self.intercept_visible_ = np.zeros(shape[1], np.float32)
            self.errors_: list[float] = []
            self._steps = [np.zeros(size, np.float32) for size in (shape, *shape)]
            self._n_features_out = self.n_components
        return visible

    def _hidden(self, visible: Units) -> Units:
        """Equation 1."""
        inputs = sgemm(-1.0, self.components_.T, visible.T, trans_a=True).T
        return _logistic(inputs, self.intercept_hidden_)

    def _visible(self, hidden: Units) -> Units:
        """Equation 2."""
        return _logistic(sgemm(-1.0, self.components_.T, hidden.T).T, self.intercept_visible_)

    def _sample(self, probabilities: Units) -> Units:
        bits = self._rng.bit_generator.random_raw(probabilities.size // 4 + 1).view(np.uint16)
        draws: Units = bits[: probabilities.size].reshape(probabilities.shape).astype(np.float32)
        draws *= np.float32(1 / _LEVELS)
        return np.less(draws, probabilities, out=draws)

    def _epoch(self, visible: Units) -> None:
        rate = self.learning_rate
        if len(self.errors_) >= self.early_epochs and self.late_learning_rate is not None:
            rate = self.late_learning_rate
        size = self.batch_size or len(visible)
        if size < len(visible):
            visible = self._rng.permutation(visible)
        batches = (visible[start : start + size] for start in range(0, len(visible), size))
        self.errors_.append(sum(self._step(batch, rate) for batch in batches) / visible.size)

    def _step(self, data: Units, rate: float) -> float:
        """Equation 5 on one batch; returns the batch's squared reconstruction error."""
        hidden = model_hidden = self._hidden(data)
        for _ in range(self.gibbs_steps):
            reconstruction = self._visible(self._sample(model_hidden))
            model = self._sample(reconstruction)
            model_hidden = self._hidden(model)

        # step = rate x (gradient - cost x W) + momentum x previous step, in place through BLAS.
        weights, hidden_bias, visible_bias = self._steps
        scale = rate / len(data)
        sgemm(scale, data.T, hidden.T, self.momentum, weights.T, trans_b=True, overwrite_c=True)
        sgemm(-scale, model.T, model_hidden.T, 1.0, weights.T, trans_b=True, overwrite_c=True)
        saxpy(self.components_.ravel(), weights.ravel(), a=-rate * self.weight_cost)
        self.components_ += weights

        hidden -= model_hidden
        miss = np.subtract(data, reconstruction, out=reconstruction)
        for bias, step, gradient in (
            (self.intercept_hidden_, hidden_bias, hidden),
            (self.intercept_visible_, visible_bias, miss),
        ):
            step *= self.momentum
            step += scale * gradient.sum(axis=0)
            bias += step
        return float(np.einsum("ij,ij", miss, miss))

    def _diverging(self) -> bool:
        if self.patience is None:
            return False
        rises = np.diff(self.errors_[-self.patience - 2 :]) > 0
        return int(rises.sum()) > self.patience

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def _logistic(negated: Units, bias: Units) -> Units:
    """sigma(bias - negated), in place: several times as fast as scipy's expit."""
    negated -= bias
    negated.clip(-40, 40, out=negated)  # smaller probabilities would lead to slow denormals
    np.exp(negated, out=negated)
    negated += 1
    return np.divide(1, negated, out=negated)
