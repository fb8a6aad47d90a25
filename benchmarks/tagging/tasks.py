"""The tagging tasks, and how a tagger's predictions on them are scored."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from benchmarks.datasets import EMOTIONS, analyses, rows
from benchmarks.ranking import resampled
from tunekin.learn.validation import mean_auc

SEEDS = (0, 1, 2)
COMPARISON = ("Task", "Model", "ROC-AUC", "F-score", "Our lead, ROC-AUC", "Our lead, F-score")
FEWEST_CLIPS = 30


@dataclass(frozen=True)
class Task:
    name: str
    dataset: str
    Y: np.ndarray  # (clips, tags), in [0, 1]
    artists: np.ndarray
    train: np.ndarray  # indices of clips
    test: np.ndarray


class Prediction(NamedTuple):
    scores: np.ndarray  # (clips, tags)
    shown: np.ndarray


def tasks() -> list[Task]:
    """An emotion's target is twice the share of listeners who felt it: present from a quarter."""
    shares = [[float(row[emotion]) for emotion in EMOTIONS.split()] for row in rows("emotify")]
    emotify = np.hstack([_listed("emotify", "genre"), np.minimum(2 * np.float32(shares), 1)])
    return [
        _task("4Q genres", "4q", _listed("4q", "genres")),
        _task("4Q moods", "4q", _listed("4q", "moods")),
        _task("Emotify", "emotify", emotify),
    ]


def _listed(dataset: str, column: str) -> np.ndarray:
    listed = [row[column].split(";") for row in rows(dataset)]
    tags = sorted({tag for tags in listed for tag in tags})
    Y = np.float32([[tag in given for tag in tags] for given in listed])
    return Y[:, Y.sum(axis=0) >= FEWEST_CLIPS]


def _task(name: str, dataset: str, Y: np.ndarray) -> Task:
    artists, split = (np.array([row[key] for row in rows(dataset)]) for key in ("artist", "split"))
    train, test = (np.flatnonzero(split == part) for part in ("train", "validation"))
    return Task(name, dataset, Y, artists, train, test)


def take(X, indices) -> list:
    return [X[index] for index in indices]


def predict(tagger, X) -> Prediction:
    return Prediction(tagger.predict_proba(X), tagger.predict(X))


def measure(Y: np.ndarray, prediction: Prediction) -> np.ndarray:
    """ROC-AUC and F-score, each a mean over the tags that are present in Y."""
    truth, shown = Y >= 0.5, prediction.shown
    f = 2 * (truth & shown).sum(axis=0) / np.maximum(truth.sum(axis=0) + shown.sum(axis=0), 1)
    return np.array([mean_auc(Y, prediction.scores), f[truth.any(axis=0)].mean()])


def spread(values) -> list[str]:
    """(runs, measures) -> mean ± standard deviation of each measure."""
    return [f"{v.mean():.3f} ± {v.std(ddof=1):.3f}" for v in np.transpose(values)]


def lead(Y, artists, ours: list[Prediction], theirs: list[Prediction], draws=200) -> list[str]:
    """Each measure's mean difference, with its 95% interval by a paired bootstrap over artists."""

    def difference(clips):
        sides = [
            [measure(Y[clips], Prediction(scores[clips], shown[clips])) for scores, shown in side]
            for side in (ours, theirs)
        ]
        return np.mean(sides[0], axis=0) - np.mean(sides[1], axis=0)

    bounds = np.percentile(resampled(artists, difference, draws), [2.5, 97.5], axis=0)
    return intervals(difference(np.arange(len(Y))), *bounds)


def intervals(means, lows, highs) -> list[str]:
    found = zip(means, lows, highs, strict=True)
    return [f"{mean:+.3f} ({low:+.3f} to {high:+.3f})" for mean, low, high in found]


@cache
def aggregates(dataset: str) -> list[np.ndarray]:
    """Each clip's segments, as the paper's 466 values."""
    return [analysis.segments["aggregate"] for analysis in analyses(dataset)]


def compare(name: str, Y, artists, runs: dict[str, list[Prediction]]) -> list[list[str]]:
    """Rows under COMPARISON: each model over its seeds, and the first one's lead over it."""
    (first, ours), *others = runs.items()

    def row(model, leads):
        return [name, model, *spread([measure(Y, run) for run in runs[model]]), *leads]

    rest = [row(model, lead(Y, artists, ours, theirs)) for model, theirs in others]
    return [row(first, ["", ""]), *rest]
