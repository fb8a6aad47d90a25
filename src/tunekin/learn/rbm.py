"""The restricted Boltzmann machine of Tran et al. (2014), section 3."""

from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from tunekin.learn import units
from tunekin.learn.units import Units

_ROUNDING = 1e-5  # scalers overshoot [0, 1] by about this much
_BLOCK = 128  # rows of a batch taken at a time: their units stay in the processor's cache


class Setting(NamedTuple):
    """The parameters that the paper searches: hidNum, lrate1, lrate2, momentum and cost."""

    n_components: int
    learning_rate: float
    late_learning_rate: float
    momentum: float
    weight_cost: float


TABLE_2 = {"GRAD": Setting(500, 0.7, 0.7, 0.05, 2e-5), "SVM": Setting(1000, 0.05, 0.1, 0.1, 2e-5)}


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
        return self._visible(check_array(X, dtype=np.float32, order="C"))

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
        if min(self.n_components, self.gibbs_steps) < 1 or (self.batch_size or 0) < 0:
            raise ValueError("n_components, gibbs_steps and batch_size must be at least 1.")
        visible = self._validate(X, reset=fresh)
        if fresh:
            seed = check_random_state(self.random_state).randint(2**31 - 1)
            self._rng = np.random.Generator(np.random.SFC64(seed))
            shape = (visible.shape[1], self.n_components)
            self.components_ = (0.1 * self._rng.standard_normal(shape, dtype=np.float32)).T
            self.intercept_visible_ = np.zeros(shape[0], np.float32)
            self.intercept_hidden_ = np.zeros(shape[1], np.float32)
            self.errors_: list[float] = []
            self._steps = [np.zeros(size, np.float32) for size in (shape, *shape)]
            self._n_features_out = self.n_components
        return visible

    def _hidden(self, visible: Units) -> Units:
        """Equation 1."""
        return units.logistic(units.product(visible, self.components_.T), self.intercept_hidden_)

    def _visible(self, hidden: Units, by_unit: Units | None = None) -> Units:
        """Equation 2. `by_unit`, a row-major copy of the weights, is for units mostly off."""
        inputs = hidden @ self.components_ if by_unit is None else units.product(hidden, by_unit)
        return units.logistic(inputs, self.intercept_visible_)

    def _sample(self, probabilities: Units) -> Units:
        bits = self._rng.bit_generator.random_raw(probabilities.size // 4 + 1).view(np.uint16)
        return units.sample(probabilities, bits)

    def _epoch(self, visible: Units) -> None:
        rate = self.learning_rate
        if len(self.errors_) >= self.early_epochs and self.late_learning_rate is not None:
            rate = self.late_learning_rate
        size = self.batch_size or len(visible)
        if size < len(visible):
            visible = self._rng.permutation(visible)
        batches = (visible[start : start + size] for start in range(0, len(visible), size))
        self.errors_.append(sum(self._step(batch, rate) for batch in batches) / visible.size)

    def _step(self, batch: Units, rate: float) -> float:
        """Equation 5, with step = rate x (gradient - cost x W) + momentum x previous step.

        Returns the batch's squared reconstruction error.
        """
        weight_step, visible_step, hidden_step = self._steps
        scale, error = rate / len(batch), 0.0
        by_unit = cache(self.components_.copy)
        for start in range(0, len(batch), _BLOCK):
            data = batch[start : start + _BLOCK]
            hidden = model_hidden = self._hidden(data)
            for _ in range(self.gibbs_steps):
                states = self._sample(model_hidden)
                few = len(batch) >= _BLOCK and units.density(states) < units.DENSE / 2
                reconstruction = self._visible(states, by_unit() if few else None)
                model = self._sample(reconstruction)
                model_hidden = self._hidden(model)

            units.add_outer(weight_step, scale, data, hidden)
            units.add_outer(weight_step, -scale, model, model_hidden)
            units.add_difference(hidden_step, scale, hidden, model_hidden)
            error += units.add_difference(visible_step, scale, data, reconstruction)

        momentum, decay = float(self.momentum), float(rate * self.weight_cost)
        units.advance(self.components_.T.ravel(), weight_step.ravel(), momentum, decay)
        units.advance(self.intercept_visible_, visible_step, momentum, 0.0)
        units.advance(self.intercept_hidden_, hidden_step, momentum, 0.0)
        return error

    def _diverging(self) -> bool:
        if self.patience is None:
            return False
        rises = np.diff(self.errors_[-self.patience - 2 :]) > 0
        return int(rises.sum()) > self.patience

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags
