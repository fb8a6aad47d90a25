"""Kernel ridge regression on tags, which needs fewer examples than a network."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from tunekin.learn.layers import Floats, squash
from tunekin.learn.scorers import KernelScorer, directions, kernel
from tunekin.learn.segments import Segments, Tracks
from tunekin.learn.threads import one_thread
from tunekin.learn.validation import (
    BaseTagger,
    Groups,
    Mask,
    assign_folds,
    check_labels,
    checkable,
    commonness,
    mean_auc,
)

SEARCH_LANDMARKS = 768
LUCK = 0.15
"""About what chance alone puts between two mean ROC-AUCs, times the root of the examples."""


class KernelTagger(BaseTagger):
    """Learns tags from each track's mean segment. X and Y are as for `Tagger`.

    Every combination of the first three parameters is tried in five folds, and the one with the
    highest mean ROC-AUC is refitted on all tracks. The sharing is chosen after it. Scores are
    calibrated as if each tag were on half of the tracks, so that rare tags and common ones compare.

    Parameters
    ----------
    weightings : (candidates, columns), ways to weight the columns. None weights them equally.
        The first is kept unless another beats it by more than luck.
    sharpnesses : of the kernel exp(sharpness x cosine). Near 0 it is linear.
    penalties : ridge penalties, relative to the kernel's range, for a tag on half of the tracks.
        A rarer tag's is higher.
    sharings : how much a tag borrows from the scores of the tags that it occurs with.
    landmarks : the kernel is exact up to this many tracks, and a Nyström approximation beyond.
    random_state : seeds the folds and the landmarks.

    Attributes
    ----------
    validation_aucs_ : {(index of the weighting, sharpness, penalty): mean ROC-AUC}.
    weighting_, sharpness_, penalty_, sharing_ : the best of each.
    folds_, held_out_scores_, thresholds_, scorer_ : as for `Tagger`.
    """

    def __init__(
        self,
        weightings: Floats | None = None,
        *,
        sharpnesses: Sequence[float] = (0.5, 2.0),
        penalties: Sequence[float] = (0.5, 1.5, 4.5),
        sharings: Sequence[float] = (0.0, 0.1, 0.3),
        landmarks: int = 2048,
        random_state: int | None = None,
    ) -> None:
        self.weightings = weightings
        self.sharpnesses = sharpnesses
        self.penalties = penalties
        self.sharings = sharings
        self.landmarks = landmarks
        self.random_state = random_state

    def fit(
        self,
        X: Tracks,
        Y: Floats,
        groups: Groups | None = None,
        *,
        presumed: Mask | None = None,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> Self:
        """The arguments are those of `Tagger.fit`. `progress` counts kernels."""
        values = Segments.of(X).means()
        Y = check_labels(Y, len(values))
        rng = np.random.default_rng(self.random_state)
        self.folds_ = assign_folds(Y, groups, rng)
        self.n_features_in_ = values.shape[1]
        scaler = StandardScaler().fit(values)
        mean, scale = scaler.mean_.astype(np.float32), scaler.scale_.astype(np.float32)
        labelled = self.folds_ >= 0
        units, labels = squash(values[labelled], mean, scale), Y[labelled]
        folds = self.folds_[labelled]
        weightings = np.ones((1, len(mean))) if self.weightings is None else self.weightings
        gains = np.sqrt(weightings, dtype=np.float32)
        common = commonness(map(np.flatnonzero, labels.T >= 0.5), len(labels))
        order = np.argsort(rng.random(len(labels)) * common)[: self.landmarks]
        checked = checkable(labels, folds)

        self.validation_aucs_ = {}
        kernels = list(product(range(len(gains)), self.sharpnesses))
        for done, (index, sharpness) in enumerate(kernels, 1):
            used = gains[index] > 0
            points = directions(units[:, used], gains[index, used])
            features, _ = _nystrom(points, points[order[:SEARCH_LANDMARKS]], sharpness)
            _, held_out = _ridge(features, labels, folds, self.penalties)
            for penalty, scores in zip(self.penalties, held_out, strict=True):
                area = mean_auc(labels[:, checked], scores[:, checked])
                self.validation_aucs_[index, sharpness, penalty] = area
            progress(done, len(kernels) + 1)
        luck = LUCK / np.sqrt(np.count_nonzero(labels[:, checked] >= 0.5) + 1)
        best, _ = max(self.validation_aucs_.items(), key=lambda x: x[1] + luck * (x[0][0] == 0))
        self.weighting_, self.sharpness_, self.penalty_ = best

        points = directions(units, gains[self.weighting_])
        features, basis = _nystrom(points, points[order], self.sharpness_)
        (weights,), (scores,) = _ridge(features, labels, folds, [self.penalty_])
        borrowed = np.zeros_like(scores)
        for fold in np.unique(folds):
            borrowed[folds == fold] = scores[folds == fold] @ _kinship(labels[folds != fold])
        self.sharing_ = max(
            self.sharings,
            key=lambda share: mean_auc(labels[:, checked], (scores + share * borrowed)[:, checked]),
        )
        scores += self.sharing_ * borrowed
        weights += self.sharing_ * weights @ _kinship(labels)
        scores[:, ~checked] = features @ weights[:-1, ~checked] + weights[-1, ~checked]
        slopes, bias = _calibrate(labels, scores)
        self.scorer_ = KernelScorer(
            mean,
            scale,
            gains[self.weighting_],
            points[order] * np.float32(self.sharpness_),
            coefficients=basis @ weights[:-1] * slopes,
            bias=weights[-1] * slopes + bias,
        )
        self.held_out_scores_ = np.full_like(Y, np.nan)
        self.held_out_scores_[labelled] = (np.tanh(scores * slopes + bias) + 1) / 2
        self._set_thresholds(values, Y, presumed)
        progress(len(kernels) + 1, len(kernels) + 1)
        return self


def _nystrom(points: Floats, landmarks: Floats, sharpness: float) -> tuple[Floats, Floats]:
    """Features whose products approximate the kernel, and the basis: features = kernel @ basis."""
    span = float(np.expm1(sharpness))  # between a point's kernel with itself and with a stranger
    scaled = landmarks * np.float32(sharpness)
    inner = kernel(landmarks, scaled).astype(np.float64) / span
    identity = np.eye(len(inner))
    with one_thread():  # SciPy has a BLAS of its own, whose threads fight NumPy's for the cores.
        factor = cholesky(inner + 1e-3 * identity, check_finite=False)  # the jitter allows copies
        basis = (solve_triangular(factor, identity, check_finite=False) / span).astype(np.float32)
    return kernel(points, scaled) @ basis, basis


def _ridge(
    features: Floats, Y: Floats, folds: NDArray[np.int64], penalties: Sequence[float]
) -> tuple[Floats, Floats]:
    """Weights (penalties, features + 1, tags), and held-out scores (penalties, tracks, tags).

    The last weight is the intercept. A score is the rise over the tag's mean, because that mean
    differs between folds, and in the direction that ranks held-out examples last.
    """
    weights = np.zeros((len(penalties), features.shape[1] + 1, Y.shape[1]), np.float32)
    scores = np.zeros((len(penalties), *Y.shape), np.float32)
    identity = np.eye(features.shape[1], dtype=np.float32)
    by_tag = np.outer(penalties, _rarity(Y))
    for rows, tags in _known_together(Y):
        centre = features[rows].mean(axis=0)
        centred, labels = features[rows] - centre, Y[np.ix_(rows, tags)]
        gram = centred.T @ centred
        for fold in [*np.unique(folds), None]:
            held = folds[rows] == fold
            targets = _deviations(np.where(held[:, None], np.nan, labels))
            kept_gram, moments = gram - centred[held].T @ centred[held], centred.T @ targets
            scored = np.flatnonzero(folds == fold)
            unseen = features[scored] - centre
            for penalty in np.unique(by_tag[:, tags]):
                settings, places = np.nonzero(by_tag[:, tags] == penalty)
                with one_thread():
                    factor = cho_factor(kept_gram + float(penalty) * identity, check_finite=False)
                    solution = cho_solve(factor, moments[:, places], check_finite=False)
                scores[settings, scored[:, None], tags[places]] = unseen @ solution
                if fold is None:
                    weights[settings, :, tags[places]] = np.vstack([solution, -centre @ solution]).T
    return weights, scores


def _rarity(Y: Floats) -> NDArray[np.float64]:
    """The factor on each tag's penalty, as a power of 3 so that tags share their solves.

    For a tag on a share p of the tracks, noise grows with p and signal with p squared.
    """
    shares = ((Y >= 0.5).sum(axis=0) + 1) / (np.isfinite(Y).sum(axis=0) + 2)
    return np.asarray(3 ** np.round(np.log(4 * shares * (1 - shares)) / -np.log(3)))


def _deviations(Y: Floats) -> Floats:
    """Labels less their tag's mean; 0 where unknown."""
    means = np.nansum(Y, axis=0) / np.maximum(np.isfinite(Y).sum(axis=0), 1)
    return np.asarray(np.nan_to_num(Y - means), np.float32)


def _kinship(Y: Floats) -> Floats:
    """(tags, tags): the slope of each column's tag on each row's tag, and 0 on itself."""
    deviations = _deviations(Y)
    products = deviations.T @ deviations
    slopes: Floats = products / (products.diagonal()[:, None] + 1)  # 1 tempers the rarest tags
    np.fill_diagonal(slopes, 0)
    return slopes


def _known_together(Y: Floats) -> list[tuple[NDArray[np.int64], NDArray[np.int64]]]:
    """(tracks, tags) for each set of tags known on nearly the same tracks, to share one solve."""
    sets: list[tuple[NDArray[np.bool_], list[int]]] = []
    for tag, known in enumerate(np.isfinite(Y).T):
        for rows, tags in sets:
            if (rows & known).sum() >= 0.9 * (rows | known).sum():
                rows |= known
                tags.append(tag)
                break
        else:
            sets.append((known.copy(), [tag]))
    return [(np.flatnonzero(rows), np.array(tags)) for rows, tags in sets]


def _calibrate(Y: Floats, scores: Floats) -> tuple[Floats, Floats]:
    """Platt scaling: for each tag the slope and bias of an output unit. The order is kept."""
    slopes, bias = np.ones(Y.shape[1], np.float32), np.zeros(Y.shape[1], np.float32)
    for tag, known in enumerate(np.isfinite(Y).T):
        present, column = Y[known, tag] >= 0.5, scores[known, tag]
        if 0 < present.sum() < len(present) and (spread := column.std()) > 0:
            weights = 5 / np.where(present, present.sum(), (~present).sum())  # five a side
            fit = LogisticRegression().fit(column[:, None] / spread, present, weights)
            slopes[tag] = max(fit.coef_[0, 0], 0.1) / spread / 2
            bias[tag] = fit.intercept_[0] / 2
    return slopes, bias
