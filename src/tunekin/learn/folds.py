"""Cross-validation over triplets, by hand or inside scikit-learn's searches."""

from collections.abc import Iterator
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import BaseCrossValidator, GroupKFold, GroupShuffleSplit
from sklearn.pipeline import Pipeline
from sklearn.utils import check_random_state

from tunekin.learn.triplets import Indices, check_triplets


def trio_ids(triplets: Indices) -> Indices:
    """A number for each triplet, equal for those over the same three items."""
    return np.unique(np.sort(triplets, axis=1), axis=0, return_inverse=True)[1].ravel()


def hold_out(triplets: Indices, fraction: float, random_state: Any) -> tuple[Indices, Indices]:
    """Row numbers (train, held out). Triplets over the same three items stay together."""
    splitter = GroupShuffleSplit(1, test_size=fraction, random_state=random_state)
    train, held = next(splitter.split(triplets, groups=trio_ids(triplets)))
    return train, held


class TripletKFold(BaseCrossValidator):  # type: ignore[misc]
    """Shuffled folds of triplets; `split(triplets)` yields row numbers (train, test).

    by="triplet": triplets over the same three items never straddle train and test.
    by="clip": besides, triplets that share an item with the test fold are left out of training.
    """

    def __init__(
        self,
        n_splits: int = 10,
        *,
        by: Literal["triplet", "clip"] = "triplet",
        random_state: Any = None,
    ) -> None:
        self.n_splits = n_splits
        self.by = by
        self.random_state = random_state

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        return self.n_splits

    def split(
        self, X: ArrayLike, y: object = None, groups: object = None
    ) -> Iterator[tuple[Indices, Indices]]:
        if self.by not in ("triplet", "clip"):
            raise ValueError(f"Folds are cut by 'triplet' or by 'clip', not by {self.by!r}.")
        triplets = check_triplets(X)
        rng = check_random_state(self.random_state)
        folds = GroupKFold(self.n_splits, shuffle=True, random_state=rng)
        for train, test in folds.split(triplets, groups=trio_ids(triplets)):
            if self.by == "clip":
                train = train[~np.isin(triplets[train], triplets[test]).any(axis=1)]
                if not len(train):
                    raise ValueError("The triplets share too many items to cut folds by clip.")
            yield train, test


class OnFeatures(BaseEstimator):  # type: ignore[misc]
    """A triplet learner, or a pipeline that ends in one, tied to X: its samples are triplets.

    scikit-learn's searches cut folds through their first argument, which must be the triplets:

        GridSearchCV(OnFeatures(SVMMetric(), X), {"estimator__C": [0.1, 1]}, cv=TripletKFold(5))
    """

    def __init__(self, estimator: Any, X: ArrayLike) -> None:
        self.estimator = estimator
        self.X = X

    def fit(
        self, triplets: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        self.estimator_ = clone(self.estimator)
        step = f"{self.estimator.steps[-1][0]}__" if isinstance(self.estimator, Pipeline) else ""
        self.estimator_.fit(self.X, triplets, **{f"{step}sample_weight": sample_weight})
        return self

    def score(
        self, triplets: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> float:
        return float(self.estimator_.score(self.X, triplets, sample_weight=sample_weight))
