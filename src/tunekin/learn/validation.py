"""What the taggers share: folds, thresholds, and prediction once fitted.

Labels Y are (tracks, tags), in [0, 1] or NaN for unknown. From 0.5 up a label counts as present.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_is_fitted

from tunekin.learn.layers import Floats
from tunekin.learn.scorers import Scorer
from tunekin.learn.segments import Tracks

FOLDS = 5

Groups = Sequence[str] | Sequence[int] | NDArray[np.generic]
Mask = NDArray[np.bool_]


class BaseTagger(BaseEstimator):  # type: ignore[misc]
    scorer_: Scorer
    thresholds_: Floats
    folds_: NDArray[np.int64]
    held_out_scores_: Floats

    def predict_proba(self, X: Tracks) -> Floats:
        """Scores (tracks, tags) in [0, 1]."""
        check_is_fitted(self)
        return self.scorer_(X)

    def predict(self, X: Tracks) -> Mask:
        """Whether each score (tracks, tags) reaches its tag's threshold."""
        return self.predict_proba(X) >= self.thresholds_

    def score(self, X: Tracks, Y: Floats) -> float:
        """The mean ROC-AUC of the tags."""
        return mean_auc(np.asarray(Y, np.float32), self.predict_proba(X))

    def _set_thresholds(self, X: Tracks, Y: Floats, presumed: Mask | None) -> None:
        """From the held-out scores; for a tag that has none, from the training scores."""
        scores = self.held_out_scores_
        unchecked = ~checkable(Y, self.folds_) | np.isnan(auc_by_tag(Y, scores))
        scores[:, unchecked] = np.nan
        if unchecked.any():
            scores = np.where(unchecked, self.scorer_(X), scores)
        self.thresholds_ = best_thresholds(Y, scores, presumed)


def check_labels(Y: Floats, tracks: int) -> Floats:
    Y = check_array(Y, dtype=np.float32, ensure_all_finite="allow-nan", input_name="Y")
    if len(Y) != tracks:
        raise ValueError(f"Y has {len(Y)} rows for {tracks} tracks.")
    if ((Y < 0) | (Y > 1)).any():
        raise ValueError("Y must lie in [0, 1], with NaN for unknown.")
    if np.isnan(Y).all(axis=0).any():
        raise ValueError("Y has a tag that is unknown for every track.")
    return Y


def assign_folds(Y: Floats, groups: Groups | None, rng: np.random.Generator) -> NDArray[np.int64]:
    """A fold for each track, -1 if it has no label. No group is split, and each tag is spread.

    scikit-learn stratifies groups by one class only. Here the groups that hold most of some tag
    go first, each to the fold that has least of its tags.
    """
    if groups is not None and len(groups) != len(Y):
        raise ValueError(f"groups has {len(groups)} entries for {len(Y)} tracks.")
    labelled = np.flatnonzero(np.isfinite(Y).any(axis=1))
    names = labelled if groups is None else np.asarray(groups)[labelled]
    distinct, group = np.unique(names, return_inverse=True)
    if len(distinct) < 2:
        raise ValueError("Validation needs labelled tracks from at least two groups.")
    shares = np.zeros((len(distinct), Y.shape[1] + 1))
    np.add.at(shares, group, np.column_stack([Y[labelled] >= 0.5, np.ones(len(labelled))]))
    shares /= np.maximum(shares.sum(axis=0), 1)

    order = rng.permutation(len(distinct))
    order = order[np.argsort(-shares[order].max(axis=1), kind="stable")]
    filled = np.zeros((FOLDS, shares.shape[1]))
    fold_of_group = np.empty(len(distinct), np.int64)
    for index in order:
        fold_of_group[index] = fold = np.argmin(filled @ shares[index])
        filled[fold] += shares[index]
    folds = np.full(len(Y), -1)
    folds[labelled] = fold_of_group[group]
    return folds


def commonness(examples: Iterable[NDArray[np.int64]], tracks: int) -> NDArray[np.float64]:
    """For each track, the root of the number of `examples` of its rarest tag.

    Ordered by this times a uniform draw, a rare tag's examples tend to come early.
    """
    rarest: NDArray[np.float64] = np.full(tracks, float(tracks))
    for rows in examples:
        rarest[rows] = np.minimum(rarest[rows], len(rows))
    return np.sqrt(rarest, out=rarest)


def checkable(Y: Floats, folds: NDArray[np.int64]) -> Mask:
    """The tags that keep both present and absent labels to learn from, whichever fold is out."""
    members = (folds == np.arange(FOLDS)[:, None]).astype(np.float32)
    present, absent = (np.count_nonzero(members @ kind, axis=0) for kind in (Y >= 0.5, Y < 0.5))
    return np.asarray((present > 1) & (absent > 1))


def best_thresholds(
    Y: Floats, scores: Floats, presumed: Mask | None = None, weights: Floats | None = None
) -> Floats:
    """For each tag, the threshold at which `scores >= threshold` has the highest F-score.

    NaN scores do not count, and a tag with no example gets 0.5. Where `presumed` (tags,) says that
    a tag's negatives hide more positives, precision x recall is maximised instead, since that
    choice does not depend on how many are hidden (Lee and Liu, 2003). `weights` (tracks,) say how
    many tracks each one stands for.
    """
    weights = np.ones(len(Y), np.float32) if weights is None else weights
    thresholds = np.full(Y.shape[1], 0.5, np.float32)
    for tag in range(Y.shape[1]):
        known = np.isfinite(Y[:, tag] + scores[:, tag])
        present = Y[known, tag] >= 0.5
        if not present.any():
            continue
        levels, level = np.unique(-scores[known, tag], return_inverse=True)
        hits, shown = (np.bincount(level, weights[known] * each).cumsum() for each in (present, 1))
        if presumed is not None and presumed[tag] and hits[-1] > 1:
            best = np.argmax(hits * (hits - 1) / shown)  # hits squared would favour a lucky first
        else:
            best = np.argmax(hits / (shown + hits[-1]))
        lowest_in, highest_out = -levels[best], -levels[min(int(best) + 1, len(levels) - 1)]
        middle = (lowest_in + highest_out) / 2
        thresholds[tag] = middle if middle > highest_out else lowest_in
    return thresholds


def auc_by_tag(Y: Floats, scores: Floats) -> NDArray[np.float64]:
    """ROC-AUC of each tag over its known labels and scores, NaN where they are of one kind.

    This is the rank-sum form. A search calls it thousands of times, too often for roc_auc_score.
    """
    areas = np.full(Y.shape[1], np.nan)
    for tag, (labels, column) in enumerate(zip(Y.T, scores.T, strict=True)):
        scored = np.isfinite(column)
        present, absent = column[scored & (labels >= 0.5)], np.sort(column[scored & (labels < 0.5)])
        if len(present) and len(absent):
            below = absent.searchsorted(present, "left") + absent.searchsorted(present, "right")
            areas[tag] = below.mean() / 2 / len(absent)
    return areas


def mean_auc(Y: Floats, scores: Floats) -> float:
    """Over the tags that have one; chance if none has."""
    areas = auc_by_tag(Y, scores)
    return float(np.nanmean(areas)) if np.isfinite(areas).any() else 0.5
