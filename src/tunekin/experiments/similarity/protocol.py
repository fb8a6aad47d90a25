"""How the paper scores a learner, and the rules by which one of several models is chosen."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from tunekin.experiments.similarity.data import Dataset
from tunekin.learn.folds import trio_ids
from tunekin.learn.triplets import Deltas, Indices, Reals
from tunekin.learn.weighted import GradientMetric, SVMMetric


class Outcome(NamedTuple):
    """One model's cross-validation."""

    right: NDArray[np.bool_]  # (n_triplets,) each triplet, in the fold that tests it
    train: Reals  # (n_folds,) accuracy on the training triplets
    validation: Reals  # (n_folds,) accuracy on a third of those, when trained on the rest


def cross_validate(learner: Any, features: Reals, data: Dataset) -> Outcome:
    """Fits any triplet learner in each fold, on the triplets and their votes."""

    def agreement(rows: Indices) -> NDArray[np.bool_]:
        model = clone(learner).fit(features, data.triplets[rows], data.weights[rows])
        return np.asarray(model.decision_function(features, data.triplets) > 0)

    return _outcome(agreement, data, validate=False)


def as_published(learner: GradientMetric | SVMMetric, features: Reals, data: Dataset) -> Outcome:
    """Fits one of the paper's learners in each fold. They ignore the votes."""
    precise = isinstance(learner, SVMMetric)
    deltas = Deltas(features.astype(np.float64 if precise else np.float32), data.triplets)
    learner = clone(learner)

    def agreement(rows: Indices) -> NDArray[np.bool_]:
        chosen = np.bincount(rows, minlength=len(data.triplets)).astype(float)
        return deltas.margins(learner.solve(deltas, chosen)) > 0

    return _outcome(agreement, data, validate=True)


def _outcome(
    agreement: Callable[[Indices], NDArray[np.bool_]], data: Dataset, *, validate: bool
) -> Outcome:
    """`agreement` learns from some triplets, and says of every triplet whether it is right."""
    right = np.zeros(len(data.triplets), bool)
    training, validation = np.full((2, len(data.folds)), np.nan)
    for fold, (train, test) in enumerate(data.folds):
        agreed = agreement(train)
        right[test], training[fold] = agreed[test], agreed[train].mean()
        if validate:
            inner, held = data.inner_folds[fold]
            validation[fold] = agreement(inner)[held].mean()
    return Outcome(right, training, validation)


def accuracy(right: NDArray[Any], data: Dataset) -> float:
    """The paper's figure: the mean over the folds of the share of test triplets that are right."""
    return float(np.mean([right[test].mean() for _, test in data.folds]))


def interval(right: NDArray[Any], data: Dataset) -> tuple[float, float]:
    """A 95% bootstrap interval of `accuracy`, drawing whole sets of three clips."""
    trios = trio_ids(data.triplets)
    hits, sizes = np.bincount(trios, right), np.bincount(trios)
    draws = np.random.default_rng(0).integers(len(sizes), size=(2000, len(sizes)))
    spread = hits[draws].sum(axis=1) / sizes[draws].sum(axis=1) - right.mean()
    low, high = accuracy(right, data) + np.quantile(spread, [0.025, 0.975])
    return float(low), float(high)


def best_trained(outcomes: Sequence[Outcome]) -> int:
    """The paper's rule: the best mean training accuracy over all folds.

    Each fold's test triplets are training triplets in the others, so they steer this choice.
    """
    return int(np.argmax([outcome.train.mean() for outcome in outcomes]))


def nested(outcomes: Sequence[Outcome], data: Dataset, *, by_validation: bool) -> NDArray[np.bool_]:
    """Which triplets are right when each fold chooses a model without seeing its test triplets."""
    merits = [outcome.validation if by_validation else outcome.train for outcome in outcomes]
    right = np.zeros(len(data.triplets), bool)
    for chosen, (_, test) in zip(np.argmax(merits, axis=0), data.folds, strict=True):
        right[test] = outcomes[chosen].right[test]
    return right
