"""Stacked denoising autoencoders: section 2.2 of Bertin-Mahieux, Bengio and Eck (2008)."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from tunekin.learn.layers import (
    Descent,
    Floats,
    Layer,
    Masks,
    batches,
    epochs_for,
    probabilities,
    squash,
)

CHUNK_ROWS = 16384


class DenoisingAutoencoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Layers of logistic units, each trained to restore the one below from a noisy copy.

    Columns may have any scale: they are standardised and squashed into [0, 1].

    Parameters
    ----------
    hidden : units in each layer, from the input up.
    noise : the share of a layer's inputs that is masked.
    learning_rate : at the start. It falls linearly to 0.
    epochs : passes for each layer. None shows each about 100,000 rows, and every row once or more.
    batch_size : rows in each step.
    random_state : seeds the weights, the order and the noise.

    Attributes
    ----------
    mean_, scale_ : (columns,), the standardisation.
    layers_ : the encoders. Each decoder is its encoder transposed, with `decoder_biases_`.
    """

    def __init__(
        self,
        hidden: Sequence[int] = (256, 128),
        *,
        noise: float = 0.3,
        learning_rate: float = 0.005,
        epochs: int | None = None,
        batch_size: int = 128,
        random_state: int | None = None,
    ) -> None:
        self.hidden = hidden
        self.noise = noise
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.batch_size = batch_size
        self.random_state = random_state

    def fit(self, X: Floats, y: None = None) -> Self:
        """Trains on unlabelled rows X (rows, columns)."""
        X = validate_data(self, X, dtype=np.float32)
        count = -(-len(X) // CHUNK_ROWS)
        return self.fit_stream(lambda: (X[start::count] for start in range(count)))

    def fit_stream(self, read: Callable[[], Iterable[Floats]]) -> Self:
        """Trains on more rows than memory holds.

        Each call of `read` starts a pass, and yields chunks (rows, columns). Rows are shuffled
        within a chunk only, so each chunk should hold a mixture of the whole.
        """
        if not 0 <= self.noise < 1:
            raise ValueError(f"noise must be at least 0 and below 1, not {self.noise}.")
        scaler = StandardScaler()
        for chunk in read():
            scaler.partial_fit(np.asarray(chunk, np.float32))
        check_is_fitted(scaler, msg="There are no rows to train on.")
        self.n_features_in_ = scaler.n_features_in_
        self.mean_: Floats = scaler.mean_.astype(np.float32)
        self.scale_: Floats = scaler.scale_.astype(np.float32)
        if not np.isfinite(self.mean_).all() or np.ptp(scaler.n_samples_seen_):
            raise ValueError("The rows hold NaN.")  # which the scaler passes over

        self.layers_: list[Layer] = []
        self.decoder_biases_: list[Floats] = []
        rng = np.random.default_rng(self.random_state)
        for units in self.hidden:
            self._add_layer(units, read, int(scaler.n_samples_seen_), rng)
        return self

    def transform(self, X: Floats) -> Floats:
        """The top layer's activations (rows, hidden[-1]), in [0, 1]."""
        return probabilities(self._inputs(X), self.layers_)

    def score(self, X: Floats, y: None = None) -> float:
        """The mean log-likelihood of a value of X under its reconstruction through all layers."""
        inputs = self._inputs(X)
        decoders = [
            Layer(layer.weights.T, bias)
            for layer, bias in zip(self.layers_, self.decoder_biases_, strict=True)
        ]
        restored = probabilities(inputs, [*self.layers_, *reversed(decoders)])
        return -negative_log_likelihood(probabilities(inputs, []), restored)

    def _inputs(self, X: Floats) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float32, reset=False)
        return squash(X, self.mean_, self.scale_)

    def _add_layer(
        self, units: int, read: Callable[[], Iterable[Floats]], rows: int, rng: np.random.Generator
    ) -> None:
        width = len(self.layers_[-1].bias) if self.layers_ else self.n_features_in_
        encoder = Layer.random(width, units, rng)
        decoder = Layer(encoder.weights.T, np.zeros(width, np.float32))
        descent = Descent([encoder.weights, encoder.bias, decoder.bias])
        masks = Masks(self.noise, self.batch_size * width, rng)
        epochs = epochs_for(rows, 100_000, most=100) if self.epochs is None else self.epochs
        left = total = epochs * rows
        for _ in range(epochs):
            for clean in self._top_batches(read(), rng):
                rate = self.learning_rate * left / total
                noisy = clean * masks.like(clean)
                descent.step(reconstruction_gradients(encoder, decoder, clean, noisy, rate))
                left -= len(clean)
        self.layers_.append(encoder)
        self.decoder_biases_.append(decoder.bias)

    def _top_batches(self, chunks: Iterable[Floats], rng: np.random.Generator) -> Iterator[Floats]:
        """Batches as the layers trained so far represent them."""
        for chunk in chunks:
            for rows in batches(len(chunk), self.batch_size, rng):
                units = squash(chunk[rows], self.mean_, self.scale_)
                for layer in self.layers_:
                    units = layer(units)
                yield units


def reconstruction_gradients(
    encoder: Layer, decoder: Layer, clean: Floats, noisy: Floats, rate: float
) -> list[Floats]:
    """`rate` x the gradient of a row's negative log-likelihood: tied weights, then both biases."""
    code = encoder(noisy)
    error = decoder(code)
    error -= clean
    error *= rate / len(clean)
    back = error @ encoder.weights
    back *= 1 - code * code
    weights = noisy.T @ back
    weights += error.T @ code
    return [weights, back.sum(axis=0), error.sum(axis=0)]


def negative_log_likelihood(targets: Floats, outputs: Floats) -> float:
    """Mean cross-entropy of outputs against targets, both in [0, 1]. NaN targets do not count."""
    outputs = np.clip(outputs, 1e-6, 1 - 1e-6)
    return -float(np.nanmean(targets * np.log(outputs) + (1 - targets) * np.log1p(-outputs)))
