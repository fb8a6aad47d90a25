"""The default `train tags` beside probes on musicnn's embedding, with all labels and with few."""

import numpy as np

from benchmarks.datasets import analyses
from benchmarks.peers import musicnn
from benchmarks.report import table
from benchmarks.tagging.probes import KernelProbe, LogisticProbe
from benchmarks.tagging.tasks import COMPARISON, SEEDS, Task, compare, predict, spread, take, tasks
from tunekin.learn.validation import mean_auc
from tunekin.library.batch import Batch, fresh_setup, pack
from tunekin.library.records import quiet
from tunekin.library.tagging import track_vectors
from tunekin.library.tagging.candidates import Trial
from tunekin.library.tagging.labels import PRESUMED

EXAMPLES = (5, 10, 20, 50)


def ours(task: Task, Y: np.ndarray, seed: int):
    """Y labels the train split."""
    packed = list(map(pack, analyses(task.dataset)))
    train, test = (Batch.fresh(fresh_setup(), take(packed, p)) for p in (task.train, task.test))
    presumed = (Y == PRESUMED).all(axis=0, where=Y < 1)
    best, *_ = Trial(Y, presumed, task.artists[task.train], seed, quiet).defaults(train)
    return predict(best.tagger, track_vectors(test, best.blocks))


def on_musicnn(probe):
    def run(task: Task, Y: np.ndarray, seed: int):
        X, _ = musicnn(task.dataset)
        return predict(probe(seed).fit(X[task.train], Y, task.artists[task.train]), X[task.test])

    return run


MODELS = {
    "`train tags`": ours,
    "musicnn, logistic regression": on_musicnn(LogisticProbe),
    "musicnn, kernel ridge": on_musicnn(KernelProbe),
}


def all_labels():
    for task in tasks():
        runs = {
            name: [model(task, task.Y[task.train], seed) for seed in SEEDS]
            for name, model in MODELS.items()
        }
        yield from compare(task.name, task.Y[task.test], task.artists[task.test], runs)


def few_examples():
    """As from playlists: a tag's other examples stay hidden among the clips presumed to lack it."""
    for task in tasks():
        common = (task.Y[task.train] >= 0.5).sum(axis=0) >= max(EXAMPLES)
        present, truth = task.Y[task.train][:, common] >= 0.5, task.Y[task.test][:, common]
        for name, model in MODELS.items():
            areas = []
            for seed in SEEDS:
                order = np.random.default_rng(seed).random(present.shape) * present
                ranks = (-order).argsort(axis=0).argsort(axis=0)
                absent = PRESUMED if model is ours else 0
                given = [np.float32(np.where(ranks < n, 1, absent)) for n in EXAMPLES]
                areas.append([mean_auc(truth, model(task, Y, seed).scores) for Y in given])
            yield [f"{task.name}, {common.sum()} tags", name, *spread(areas)]


if __name__ == "__main__":
    table(COMPARISON, all_labels())
    table(("Task", "Model", *(f"{n} examples" for n in EXAMPLES)), few_examples())
