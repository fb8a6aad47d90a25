"""How fast the RBM and the distances learn: beside peers, in a large library, and at scale."""

import shutil
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
from sklearn.base import clone
from sklearn.neural_network import BernoulliRBM
from threadpoolctl import threadpool_limits

from benchmarks import report, run_metric_learn, synthetic
from benchmarks.datasets import DATA
from benchmarks.listeners import judge
from tunekin import Library
from tunekin.experiments.similarity.data import Dataset, load
from tunekin.learn import RBM, GradientMetric, SVMMetric, TripletMetric


def seconds(work, *arguments, repeats: int = 3, clock=time.process_time) -> float:
    times = []
    for _ in range(repeats):
        start = clock()
        work(*arguments)
        times.append(clock() - start)
    return min(times)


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


def in_library(tracks: int) -> list[str]:
    """With 200 answers from a listener who goes by the first three tags."""
    with synthetic.library(tracks) as source, tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(source.folder, Path(scratch, "library"))
        with Library(folder) as library:
            rng = np.random.default_rng(0)
            for _ in range(200):
                trio = library.question()
                taste = library.blocks("scores", [track.id for track in trio])[:, :3]
                library.answer(*(trio[i] for i in judge(rng, taste, np.array([[0, 1, 2]]))[0]))
            assert library.train_similarity().adopted
            neighbours = [match.track for match in library.similar(trio[0])]
            command = [sys.executable, "-m", "tunekin", "train", "similarity", "--library", folder]
            jobs = (
                library.question,
                lambda: library.why(trio[0], neighbours),
                library.train_similarity,
                lambda: subprocess.run(command, check=True, capture_output=True),
            )
            times = [seconds(job, clock=time.perf_counter) for job in jobs]
    return [f"{tracks:,}", *(f"{1000 * taken:,.0f}" for taken in times)]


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
        taken = seconds(fitted.fit, X, train, repeats=1)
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
    header = [
        "Tracks",
        "Question, ms",
        "Why, ten tracks",
        "Relearning, Python",
        "Relearning, command",
    ]
    report.table(header, map(in_library, [1000] if small else [1000, 100_000]))


if __name__ == "__main__":
    main("--small" in sys.argv)
