"""Says how well each tag was learned, from tracks that the model had not heard."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tunekin.learn.validation import BaseTagger, auc_by_tag, best_thresholds
from tunekin.library.tagging.labels import Labels

Trust = Literal["good", "fair", "unsure", "poor"]

ADVICE: dict[Trust, str] = {
    "good": "can be trusted",
    "fair": "useful for browsing, but expect mistakes",
    "unsure": "too few examples or artists to tell; add some",
    "poor": "little better than guessing, so not shown on tracks",
}


@dataclass(frozen=True)
class TagResult:
    """Held-out scores; None where they could not be measured."""

    tag: str
    examples: int
    auc: float | None
    precision: float | None
    recall: float | None
    f: float | None
    trust: Trust
    advice: str


@dataclass(frozen=True)
class TagReport:
    model: str
    """What was chosen, in words."""
    tracks: int
    by_artist: bool
    """Whether validation held out whole artists. It cannot if few are named, or only one."""
    tags: list[TagResult]
    left_out: dict[str, str]
    """Why each other tag was not learned."""
    compared: dict[str, float]
    """The mean held-out ROC-AUC of everything that was tried."""


def judge(labels: Labels, tagger: BaseTagger, groups: NDArray[np.int64]) -> list[TagResult]:
    Y, weights, scores = labels.matrix, labels.weights, tagger.held_out_scores_
    shown = np.zeros(Y.shape, bool)
    for fold in np.unique(tagger.folds_):  # a threshold is not scored where it was set
        held = tagger.folds_ == fold
        limits = best_thresholds(Y[~held], scores[~held], labels.presumed, weights[~held])
        shown[held] = scores[held] >= limits

    results = []
    for column, auc in enumerate(auc_by_tag(Y, scores).tolist()):
        name, present, absent = labels.tags[column], Y[:, column] >= 0.5, Y[:, column] < 0.5
        count = round(float(weights @ present))
        if np.isnan(auc):
            advice = "cannot be checked with one artist on either side; add others"
            results.append(TagResult(name, count, None, None, None, None, "unsure", advice))
            continue
        hits, wrong = (round(float(weights @ (s & shown[:, column]))) for s in (present, absent))
        precision, f = hits / max(hits + wrong, 1), 2 * hits / (count + hits + wrong)
        artists = min(len(np.unique(groups[side])) for side in (present, absent))
        if labels.presumed[column]:  # a track shown beyond the examples may well be right
            trust = _trust(auc, artists, hits / count)
            measured: tuple[float | None, float, float | None] = None, hits / count, None
        else:
            trust = _trust(auc, artists, f)
            measured = precision, hits / count, f
        results.append(TagResult(name, count, auc, *measured, trust, ADVICE[trust]))
    return results


def _trust(auc: float, artists: int, at_threshold: float) -> Trust:
    """An artist counts as one case. The variance is Birnbaum and Klose's bound for an AUC."""
    tempered = (auc * artists + 0.25) / (artists + 0.5)  # a perfect score on few proves little
    least = tempered - np.sqrt(tempered * (1 - tempered) / artists)
    if auc < 0.65:
        return "poor" if artists >= 3 else "unsure"
    if least >= 0.8 and at_threshold >= 0.6:
        return "good"
    return "fair" if least >= 0.6 else "unsure"
