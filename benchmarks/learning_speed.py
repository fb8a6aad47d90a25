"""How fast the RBM and the distances learn: beside peers, and at scale."""

import sys
import time
import tracemalloc

import numpy as np
from sklearn.base import clone
from sklearn.neural_network import BernoulliRBM
from threadpoolctl import threadpool_limits

from benchmarks import report, run_metric_learn
from benchmarks.datasets import DATA
from benchmarks.listeners import judge
from benchmarks.timing import milliseconds
from tunekin.experiments.similarity.data import Dataset, load
from tunekin.learn import RBM, GradientMetric, SVMMetric, TripletMetric


def seconds(work, *arguments, runs: int = 3) -> float:
    return milliseconds(work, *arguments, runs=runs, clock=time.process_time) / 1000


def rbms(data: Dataset):
    sparse = data.features.astype(np.float32)
    dense = np.random.default_rng(0).random(sparse.shape, np.float32)
    for name, X, hidden, batch in [
        ("the paper's", sparse, 500, len(sparse)),
        ("the paper's", sparse, 1000, len(sparse)),
        ("the paper's", sparse, 500, 100),
        ("the paper's", sparse, 256, 10),
        ("uniform noise, no zeros", dense, 500, len(dense)),
    ]:
        shared = {"learning_rate": 0.1, "batch_size": batch, "random_state": 0}
        ours = seconds(RBM(hidden, n_epochs=10, patience=None, **shared).fit, X)
        theirs = seconds(BernoulliRBM(hidden, n_iter=10, **shared).fit, X)
        yield (
            name,
            hidden,
            batch,
            f"{100 * ours:.1f}",
            f"{100 * theirs:.1f}",
            f"{theirs / ours:.1f}x",
        )


def fits(data: Dataset):
    triplets = data.triplets[data.folds[0][0]]
    peers = {
        name: run_metric_learn.fit(name, options, data.features, [triplets])[0][1]
        for name, options in (("SCML", {"random_state": 0}), ("LSML", {}))
    }
    ours = {
        f"`{type(learner).__name__}`": seconds(learner.fit, data.features, triplets)
        for learner in (TripletMetric(random_state=0), SVMMetric(), GradientMetric())
    }
    for name, taken in (ours | peers).items():
        yield name, f"{1000 * taken:,.0f}", f"{peers['SCML'] / taken:,.0f}x"


def at_scale(count: int):
    """Triplets over 10,000 items of 200 features, from a listener who goes by five of them."""
    rng = np.random.default_rng(0)
    X = rng.random((10_000, 200), np.float32)
    train, test = (
        judge(rng, X[:, :5], rng.integers(len(X), size=(n, 3))) for n in (count // 2, 5000)
    )
    for learner in (TripletMetric(random_state=0), GradientMetric()):
        tracemalloc.start()
        fitted = clone(learner)
        taken = seconds(fitted.fit, X, train, runs=1)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        figures = f"{taken:.1f}", f"{peak / 1e6:.0f}", f"{100 * fitted.score(X, test):.1f}"
        yield f"`{type(learner).__name__}`", f"{len(train):,}", *figures


def main(small: bool) -> None:
    data = load(DATA / "magnatagatune")
    with threadpool_limits(1):
        header = ["Data", "Hidden units", "Batch", "`RBM`, ms an epoch", "BernoulliRBM", "Ratio"]
        report.table(header, rbms(data))
        report.table(["Fit of one fold", "ms", "As fast as SCML"], fits(data))
        header = ["Learner", "Triplets", "Seconds", "Peak memory, MB", "Accuracy, %"]
        report.table(header, at_scale(50_000 if small else 1_000_000))


if __name__ == "__main__":
    main("--small" in sys.argv)
