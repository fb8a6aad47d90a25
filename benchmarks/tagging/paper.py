"""The paper's system beside two tuned probes, all on the same values."""

from benchmarks.report import table
from benchmarks.tagging.probes import KernelProbe, LogisticProbe
from benchmarks.tagging.tasks import COMPARISON, SEEDS, aggregates, compare, predict, take, tasks
from tunekin.learn import Tagger
from tunekin.learn.validation import FOLDS

MODELS = {
    "the paper's system": lambda seed: Tagger(threshold_folds=FOLDS, random_state=seed),
    "logistic regression": LogisticProbe,
    "kernel ridge": KernelProbe,
}


def comparisons():
    for task in tasks():
        X = aggregates(task.dataset)
        train = take(X, task.train), task.Y[task.train], task.artists[task.train]
        runs = {
            name: [predict(make(seed).fit(*train), take(X, task.test)) for seed in SEEDS]
            for name, make in MODELS.items()
        }
        yield from compare(task.name, task.Y[task.test], task.artists[task.test], runs)


if __name__ == "__main__":
    table(COMPARISON, comparisons())
