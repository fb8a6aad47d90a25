"""Fine-tuning beside scikit-learn, and the owner's commands on a library: `... [TRACKS]`."""

import shutil
import sys
import tempfile
import timeit
import warnings
from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPClassifier

from benchmarks import synthetic
from benchmarks.report import table
from benchmarks.timing import command, milliseconds
from tunekin import Library
from tunekin.learn import Tagger
from tunekin.learn.finetuning import Examples, Schedule, fine_tune
from tunekin.learn.layers import Layer

SEGMENTS, COLUMNS, TAGS, EPOCHS = 12_800, 466, 50, 2


def epochs():
    rng, shape = np.random.default_rng(0), Tagger()
    X = np.tanh(rng.standard_normal((SEGMENTS, COLUMNS), np.float32))
    Y, rows = np.float32(rng.random((SEGMENTS, TAGS)) < 0.1), np.arange(SEGMENTS)
    layers = [Layer.random(COLUMNS, shape.hidden[0], rng), Layer.random(*shape.hidden, rng)]

    def ours(noise, dropout):
        schedule = Schedule(0.1, 0, EPOCHS, shape.batch_size, noise, dropout)
        return lambda: fine_tune(layers, Examples(X, Y, rows, rows, rows[:0]), schedule, rng)

    def theirs(**options):
        network = MLPClassifier(shape.hidden, batch_size=shape.batch_size, max_iter=EPOCHS)
        return lambda: network.set_params(**options).fit(X, Y)

    runs = {
        "`Tagger`": ours(shape.noise, shape.dropout),
        "`Tagger`, with nothing dropped": ours(0, 0),
        "`MLPClassifier`, default (Adam)": theirs(),
        "`MLPClassifier`, plain SGD": theirs(
            solver="sgd", activation="tanh", momentum=0, nesterovs_momentum=False
        ),
    }
    with warnings.catch_warnings(action="ignore"):  # that so few epochs have not converged
        seconds = [min(timeit.repeat(run, number=1, repeat=3)) / EPOCHS for run in runs.values()]
    for name, taken in zip(runs, seconds, strict=True):
        yield name, f"{1000 * taken:.0f} ms", f"{taken / seconds[0]:.1f}x"


def commands(tracks: int):
    with synthetic.library(tracks) as built, tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(built.folder, Path(scratch, "library"))
        with Library(folder) as library:
            for words in ("train tags --model paper", "train tags"):
                taken = milliseconds(command, library, *words.split())
                yield f"`tunekin {words}`", f"{taken / 1000:.1f} s"


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 10_000
    table(("Network", "An epoch", "Against ours"), epochs())
    table((f"On {size:,} labelled tracks", "Wall time"), commands(size))
