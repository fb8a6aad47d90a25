"""`TripletMetric` on the 2014 paper's data, beside metric-learn. Takes about 100 CPU-seconds."""

from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.decomposition import PCA

from benchmarks import report, run_metric_learn
from benchmarks.datasets import DATA, cached
from tunekin.experiments.similarity import protocol
from tunekin.experiments.similarity.data import Dataset, load
from tunekin.learn import SVMMetric, TripletKFold, TripletMetric
from tunekin.learn.triplets import agrees

SEEDS = range(5)
# Each peer's settings, with the principal components that it is given (None: the raw features).
PEERS = {
    "SCML": [
        (None, {"random_state": 0}),
        *((size, {"random_state": 0, "beta": beta}) for size in (8, 24) for beta in (1e-5, 1e-3)),
    ],
    "LSML": [
        (size, {"prior": prior})
        for size in (None, 4, 8, 16, 32)
        for prior in ("identity", "covariance")
        if size or prior == "identity"
    ],
}


def row(name: str, runs: list[np.ndarray], data: Dataset) -> list[str]:
    """`runs` says for each seed which triplets were right."""
    accuracies = [100 * protocol.accuracy(right, data) for right in runs]
    low, high = protocol.interval(np.mean(runs, axis=0), data)
    spread = f"{np.std(accuracies, ddof=1):.2f}" if len(runs) > 1 else ""
    return [name, f"{np.mean(accuracies):.2f}", spread, f"{100 * low:.1f} to {100 * high:.1f}"]


def ours(data: Dataset, seed: int, **options) -> np.ndarray:
    learner = TripletMetric(random_state=seed, **options)
    return protocol.cross_validate(learner, data.features, data).right


def peer(name: str, size: int | None, options: dict, data: Dataset) -> np.ndarray:
    X = PCA(size, svd_solver="full").fit_transform(data.features) if size else data.features
    train_sets = [data.triplets[rows] for rows, _ in data.folds]
    key = "-".join(map(str, (name, size, *options.values())))
    fits = cached(key, partial(run_metric_learn.fit, name, options, X, train_sets))
    right = np.zeros(len(data.triplets), bool)
    for (vectors, _), (_, test) in zip(fits, data.folds, strict=True):
        right[test] = agrees(vectors, data.triplets[test])
    return right


def rows(data: Dataset):
    best = [ours(data, seed) for seed in SEEDS]
    yield row("`TripletMetric`", best, data)
    unweighted = replace(data, weights=np.ones(len(data.weights)))
    yield row("the same, without the votes as weights", [ours(unweighted, s) for s in SEEDS], data)
    for by in ("triplet", "clip"):
        cuts = (TripletKFold(by=by, random_state=seed).split(data.triplets) for seed in SEEDS)
        runs = [ours(replace(data, folds=list(folds)), 0) for folds in cuts]
        yield row(f"the same, on five new cuts by {by}", runs, data)
    for options in ({"n_axes": 0}, {"rank": 8}, {"rank": 197}, {"rescale": False}):
        [(name, value)] = options.items()
        yield row(f"the same, `{name}={value}`", [ours(data, 0, **options)], data)

    rivals = {"`SVMMetric`": protocol.as_published(SVMMetric(), data.features, data).right}
    for name, settings in PEERS.items():
        runs = [peer(name, *setting, data) for setting in settings]
        rivals[f"{name}, defaults"] = runs[0]
        rivals[f"{name}, best of {len(runs)} settings on the test folds"] = max(runs, key=np.mean)
    rivals["Euclidean"] = agrees(data.features, data.triplets)
    for name, right in rivals.items():
        low, high = protocol.interval(np.mean(best, axis=0) - right, data)
        yield [*row(name, [right], data), f"{100 * low:.1f} to {100 * high:.1f}"]


if __name__ == "__main__":
    header = ["Learner", "Accuracy, %", "Deviation", "95% interval", "`TripletMetric`'s lead"]
    report.table(header, ([*cells, ""][:5] for cells in rows(load(DATA / "magnatagatune"))))
