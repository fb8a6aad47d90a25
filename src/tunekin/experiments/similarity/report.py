"""The paper's tables and curves, computed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA

from tunekin.experiments.similarity import protocol
from tunekin.experiments.similarity.data import Dataset
from tunekin.experiments.similarity.grid import (
    HIDDEN,
    LEARNERS,
    Trial,
    grid_trials,
    run_trials,
)
from tunekin.experiments.similarity.protocol import Outcome
from tunekin.learn.rbm import TABLE_2, Setting
from tunekin.learn.triplet_metric import TripletMetric
from tunekin.learn.triplets import agrees
from tunekin.library.records import Progress, quiet

SVM_RUNS = 5  # the paper has one; the others give the spread
TABLE_3 = {  # test and training accuracy
    ("GRAD", "original"): (70.47, 71.68),
    ("GRAD", "PCA"): (70.54, 70.52),
    ("GRAD", "RBM"): (73.14, 73.28),
    ("SVM", "original"): (71.20, 83.54),
    ("SVM", "PCA"): (70.17, 75.29),
    ("SVM", "RBM"): (72.18, 80.17),
}


@dataclass(frozen=True)
class Result:
    """Accuracies in percent. Of several runs or settings, the one that the paper's rule picks."""

    learner: str
    features: str
    test: float
    interval: tuple[float, float]
    train: float
    paper: tuple[float, float] | None
    setting: Setting | None = None
    runs: int = 1
    mean: float | None = None  # of the setting's runs' test accuracies
    deviation: float | None = None
    nested: float | None = None  # each fold picks by its own training accuracy
    validated: float | None = None  # each fold picks by its own validation set


@dataclass(frozen=True)
class Report:
    table_3: list[Result]
    curves: list[Result]  # figures 3 and 4: Table 2's settings at each number of hidden units
    table_2: list[Result]  # what the grid picks, if it was searched


def reproduce(
    data: Dataset,
    folder: Path,
    *,
    runs: int = 20,
    grid_runs: int = 0,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Progress = quiet,
) -> Report:
    """Run what `folder` does not hold yet. `grid_runs` is the runs of each setting of Table 1."""
    curves = [
        [Trial(learner, setting._replace(n_components=hidden), run) for run in range(count)]
        for learner, setting in TABLE_2.items()
        for count in [runs if learner == "GRAD" else min(runs, SVM_RUNS)]
        for hidden in HIDDEN
    ]
    grid = grid_trials(grid_runs)
    trials = [*(trial for curve in curves for trial in curve), *grid]
    outcomes = run_trials(trials, data, folder, jobs=jobs, cluster=cluster, progress=progress)
    points = [_pick(curve, outcomes, data) for curve in curves]
    searches = [[trial for trial in grid if trial.learner == learner] for learner in LEARNERS]
    picks = [_pick(search, outcomes, data) for search in searches if search]
    return Report(list(_table_3(data, points)), points, picks)


def _table_3(data: Dataset, points: Sequence[Result]) -> Iterator[Result]:
    right = agrees(data.features, data.triplets)
    train = np.array([right[rows].mean() for rows, _ in data.folds])
    yield _result("Euclidean", "original", Outcome(right, train, train), data)
    spaces = {"original": data.features, "PCA": PCA().fit_transform(data.features)}
    for name, learner in LEARNERS.items():
        for space, features in spaces.items():
            yield _result(name, space, protocol.as_published(learner, features, data), data)
        yield next(
            point for point in points if (point.learner, point.setting) == (name, TABLE_2[name])
        )
    ours = protocol.cross_validate(TripletMetric(random_state=0), data.features, data)
    yield _result("TripletMetric", "original", ours, data)


def _result(learner: str, features: str, outcome: Outcome, data: Dataset) -> Result:
    low, high = protocol.interval(outcome.right, data)
    test, train = protocol.accuracy(outcome.right, data), float(outcome.train.mean())
    paper = TABLE_3.get((learner, features))
    return Result(learner, features, 100 * test, (100 * low, 100 * high), 100 * train, paper)


def _pick(trials: Sequence[Trial], outcomes: Mapping[Trial, Outcome], data: Dataset) -> Result:
    learner = trials[0].learner
    rivals = [trial for trial in trials if learner == "GRAD" or trial.run == 0]
    scored = [outcomes[trial] for trial in rivals]
    best = rivals[protocol.best_trained(scored)]
    runs = [outcomes[trial] for trial in trials if trial.setting == best.setting]
    tests = [100 * protocol.accuracy(run.right, data) for run in runs]
    nested, validated = (
        100 * protocol.accuracy(protocol.nested(scored, data, by_validation=flag), data)
        if len(scored) > 1
        else None
        for flag in (False, True)
    )
    return replace(
        _result(learner, "RBM", outcomes[best], data),
        setting=best.setting,
        runs=len(runs),
        mean=float(np.mean(tests)),
        deviation=float(np.std(tests, ddof=1)) if len(tests) > 1 else None,
        nested=nested,
        validated=validated,
    )
