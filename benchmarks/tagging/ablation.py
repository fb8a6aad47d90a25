"""What pretraining and the auxiliary task add, at a tenth and at all of the labels."""

from functools import cache

import numpy as np

from benchmarks.report import table
from benchmarks.tagging.tasks import SEEDS, Task, aggregates, spread, take, tasks
from tunekin.learn import DenoisingAutoencoder, Tagger

TASKS = tasks()


@cache
def training_clips(dataset: str) -> tuple[list[np.ndarray], np.ndarray]:
    """The train split, with the tags of all the data set's tasks."""
    own = [task for task in TASKS if task.dataset == dataset]
    train = own[0].train
    return take(aggregates(dataset), train), np.hstack([task.Y for task in own])[train]


@cache
def autoencoder(seed: int, trained: bool) -> DenoisingAutoencoder:
    segments = np.concatenate(training_clips("4q")[0] + training_clips("emotify")[0])
    return DenoisingAutoencoder(epochs=None if trained else 0, random_state=seed).fit(segments)


def areas(task: Task, share: float, seed: int) -> list[float]:
    X = aggregates(task.dataset)
    known = np.random.default_rng(seed).permutation(task.train)[: round(share * len(task.train))]
    other = training_clips("emotify" if task.dataset == "4q" else "4q")
    return [
        Tagger(random_state=seed)
        .fit(
            take(X, known),
            task.Y[known],
            task.artists[known],
            autoencoder=autoencoder(seed, pretrained),
            auxiliary=auxiliary,
        )
        .score(take(X, task.test), task.Y[task.test])
        for pretrained, auxiliary in ((False, None), (True, None), (True, other))
    ]


if __name__ == "__main__":
    table(
        ("Task", "Labels", "No pretraining", "Pretraining", "Pretraining and auxiliary task"),
        (
            [task.name, name, *spread([areas(task, share, seed) for seed in SEEDS])]
            for task in TASKS
            for name, share in (("a tenth", 0.1), ("all", 1))
        ),
    )
