"""The contest's measures, and PR-AUC.

Each array is (clips, tags): `truth` and `shown` are boolean, and in `scores` higher fits better.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score, multilabel_confusion_matrix, roc_auc_score

from tunekin.learn.layers import Floats
from tunekin.learn.validation import Mask

RANKS = (3, 6, 9, 12, 15)


def by_tag(truth: Mask, scores: Floats, shown: Mask) -> dict[str, NDArray[np.float64]]:
    """Each measure for each tag. An area is NaN for a tag that is on all clips or none."""
    padded = (np.pad(array, ((0, 0), (0, 1))) for array in (truth, shown))  # 1 tag reads as classes
    tn, fp, fn, tp = multilabel_confusion_matrix(*padded)[:-1].reshape(-1, 4).T
    return {
        "precision": tp / np.maximum(tp + fp, 1),
        "recall": tp / np.maximum(tp + fn, 1),
        "F-score": 2 * tp / np.maximum(2 * tp + fp + fn, 1),
        "accuracy": (tp + tn) / len(truth),
        "negative accuracy": tn / np.maximum(tn + fp, 1),
        "ROC-AUC by tag": _areas(roc_auc_score, truth.T, scores.T),
        "PR-AUC by tag": _areas(average_precision_score, truth.T, scores.T),
    }


def precision_at(truth: Mask, scores: Floats, rank: int) -> float:
    """The true share of each clip's `rank` best tags, on average. Ties share the last places."""
    last = -np.partition(-scores, rank - 1, axis=1)[:, [rank - 1]]
    above, tied = scores > last, scores == last
    places = rank - above.sum(axis=1)
    hits = (truth & above).sum(axis=1) + places * (truth & tied).sum(axis=1) / tied.sum(axis=1)
    return float(hits.mean() / rank)


def summary(truth: Mask, scores: Floats, shown: Mask) -> dict[str, float]:
    """Every measure that is defined, as a mean over tags or clips."""
    found = by_tag(truth, scores, shown)
    found["ROC-AUC by clip"] = _areas(roc_auc_score, truth, scores)
    found["ROC-AUC pooled"] = _areas(roc_auc_score, truth.reshape(1, -1), scores.reshape(1, -1))
    means = {name: float(np.nanmean(v)) for name, v in found.items() if np.isfinite(v).any()}
    ranks = [rank for rank in RANKS if rank <= truth.shape[1]]
    return means | {f"precision at {rank}": precision_at(truth, scores, rank) for rank in ranks}


def _areas(
    measure: Callable[[Mask, Floats], float], truth: Mask, scores: Floats
) -> NDArray[np.float64]:
    """One for each row."""
    pairs = zip(truth, scores, strict=True)
    return np.array([measure(t, s) if t.any() and not t.all() else np.nan for t, s in pairs])
