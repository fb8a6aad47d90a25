"""The tagger of Bertin-Mahieux, Bengio and Eck (2008): sections 2.3 to 2.5."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from typing import Self

import numpy as np

from tunekin.learn.autoencoder import DenoisingAutoencoder, negative_log_likelihood
from tunekin.learn.finetuning import Examples, Schedule, fine_tune
from tunekin.learn.layers import Floats, Layer, epochs_for, probabilities, squash
from tunekin.learn.scorers import NetworkScorer
from tunekin.learn.segments import Segments, Tracks
from tunekin.learn.validation import (
    BaseTagger,
    Groups,
    Mask,
    assign_folds,
    check_labels,
)


class Tagger(BaseTagger):
    """A network that is pretrained as autoencoders, then fine-tuned to predict tags.

    X has an entry for each track: a vector, or a matrix of its segments. Y is (tracks, tags), in
    [0, 1], with NaN for unknown. Tracks without any label serve pretraining only. A track's score
    is the mean over its segments.

    Parameters
    ----------
    hidden : units in each hidden layer.
    pretrain : False starts from random weights.
    learning_rates : the rates to search. Each falls linearly to 0.
    auxiliary_shares : the shares of a batch to search for the auxiliary task, if `fit` gets one.
    epochs : None shows the network about 150,000 of the task's segments.
    batch_size : segments in each step.
    noise, dropout : the shares of the inputs and of the hidden units left out of each batch.
    threshold_folds : how many of five folds are held out in turn to set the thresholds. The paper
        has one. More cost a network each, and steady the thresholds of a small set.
    random_state : seeds the folds, the weights, the order and the noise.

    Attributes
    ----------
    validation_errors_ : {(learning rate, auxiliary share): error on the first fold}.
    learning_rate_, auxiliary_share_ : the pair with the lowest error.
    folds_ : (tracks,), the fold of each training track.
    held_out_scores_ : (tracks, tags), from networks that did not learn that track; else NaN.
    thresholds_ : (tags,).
    scorer_ : the network, retrained on all tracks, without its auxiliary outputs.
    """

    def __init__(
        self,
        hidden: Sequence[int] = (256, 128),
        *,
        pretrain: bool = True,
        learning_rates: Sequence[float] = (0.03, 0.1, 0.3),
        auxiliary_shares: Sequence[float] = (0.25, 0.5),
        epochs: int | None = None,
        batch_size: int = 128,
        noise: float = 0.6,
        dropout: float = 0.7,
        threshold_folds: int = 1,
        random_state: int | None = None,
    ) -> None:
        self.hidden = hidden
        self.pretrain = pretrain
        self.learning_rates = learning_rates
        self.auxiliary_shares = auxiliary_shares
        self.epochs = epochs
        self.batch_size = batch_size
        self.noise = noise
        self.dropout = dropout
        self.threshold_folds = threshold_folds
        self.random_state = random_state

    def fit(
        self,
        X: Tracks,
        Y: Floats,
        groups: Groups | None = None,
        *,
        auxiliary: tuple[Tracks, Floats] | None = None,
        autoencoder: DenoisingAutoencoder | None = None,
        presumed: Mask | None = None,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> Self:
        """Pretrains, searches, sets the thresholds, and retrains on every labelled track.

        `groups` (tracks,) names artists, which validation never splits. `auxiliary` is the X and Y
        of a second collection with its own tags. A fitted `autoencoder` replaces `hidden` and
        pretraining on the segments given here. `presumed` (tags,) marks tags whose absent labels
        are only presumed. `progress` counts networks.
        """
        self._check_settings()
        segments = Segments.of(X)
        Y = check_labels(Y, len(segments.counts))
        rng = np.random.default_rng(self.random_state)
        self.folds_ = assign_folds(Y, groups, rng)
        seed = int(rng.integers(2**32))  # shared, so that settings differ by nothing else
        examples = _examples(segments, Y, auxiliary)
        grid = list(product(self.learning_rates, self.auxiliary_shares if auxiliary else [0.0]))
        folds = min(self.threshold_folds, int(self.folds_.max()) + 1)
        steps, total = iter(range(1, len(grid) + folds + 2)), len(grid) + folds + 1

        if autoencoder is None:
            epochs = None if self.pretrain else 0
            autoencoder = DenoisingAutoencoder(self.hidden, epochs=epochs, random_state=seed)
            autoencoder.fit(examples.inputs)
        mean, scale = autoencoder.mean_, autoencoder.scale_
        self.n_features_in_ = len(mean)
        examples = replace(examples, inputs=squash(examples.inputs, mean, scale))
        progress(next(steps), total)
        labelled = self.folds_ >= 0
        epochs = self.epochs or epochs_for(len(segments.rows(labelled)), 150_000, most=400)

        def train(setting: tuple[float, float], tracks: Mask) -> list[Layer]:
            schedule = Schedule(*setting, epochs, self.batch_size, self.noise, self.dropout)
            chosen = replace(examples, rows=segments.rows(tracks))
            *hidden, last = fine_tune(
                autoencoder.layers_, chosen, schedule, np.random.default_rng(seed)
            )
            progress(next(steps), total)
            return [*hidden, Layer(last.weights[:, : Y.shape[1]], last.bias[: Y.shape[1]])]

        def held_out(setting: tuple[float, float], fold: int) -> Floats:
            held = self.folds_ == fold
            part = Segments(examples.inputs[segments.rows(held)], segments.counts[held])
            return part.pool(probabilities(part.values, train(setting, labelled & ~held)))

        scores = {setting: held_out(setting, 0) for setting in grid}
        self.validation_errors_ = {
            setting: negative_log_likelihood(Y[self.folds_ == 0], scores[setting])
            for setting in grid
        }
        best = min(grid, key=self.validation_errors_.__getitem__)
        self.learning_rate_, self.auxiliary_share_ = best
        self.held_out_scores_ = np.full_like(Y, np.nan)
        for fold in range(folds):
            self.held_out_scores_[self.folds_ == fold] = (
                held_out(best, fold) if fold else scores[best]
            )
        self.scorer_ = NetworkScorer(mean, scale, train(best, labelled))
        self._set_thresholds(X, Y, presumed)
        return self

    def _check_settings(self) -> None:
        if not all(0 <= share < 1 for share in (self.noise, self.dropout, *self.auxiliary_shares)):
            raise ValueError("noise, dropout and auxiliary_shares must be at least 0 and below 1.")
        if min(self.learning_rates, default=0) <= 0 or self.threshold_folds < 1:
            raise ValueError("learning_rates and threshold_folds must be positive.")


def _examples(segments: Segments, Y: Floats, auxiliary: tuple[Tracks, Floats] | None) -> Examples:
    values, counts, rows = segments.values, segments.counts, np.arange(len(segments.values))
    if auxiliary:
        other = Segments.of(auxiliary[0])
        other_labels = check_labels(auxiliary[1], len(other.counts))
        values = np.concatenate([values, other.values])
        counts = np.concatenate([counts, other.counts])
        joint = np.full(np.add(Y.shape, other_labels.shape), np.nan, np.float32)
        joint[: len(Y), : Y.shape[1]], joint[len(Y) :, Y.shape[1] :] = Y, other_labels
        Y = joint
    tracks = np.repeat(np.arange(len(counts)), counts)
    return Examples(values, Y, tracks, rows, np.arange(len(rows), len(values)))
