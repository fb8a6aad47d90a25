"""Runs of the RBM pipelines over Table 1's settings: in parallel, and resumable."""

import copy
import hashlib
import itertools
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tunekin.experiments.similarity.data import Dataset
from tunekin.experiments.similarity.protocol import Outcome, as_published
from tunekin.learn.rbm import RBM, Setting
from tunekin.learn.weighted import GradientMetric, SVMMetric
from tunekin.library.files import replacing
from tunekin.library.records import Progress, quiet
from tunekin.library.workers import parallel_map


class Trial(NamedTuple):
    learner: str
    setting: Setting
    run: int  # also the RBM's seed


LEARNERS = {"GRAD": GradientMetric(), "SVM": SVMMetric()}
HIDDEN = (30, 50, 100, 500, 1000)
TABLE_1 = [
    Setting(*values)
    for values in itertools.product(
        HIDDEN, (0.02, 0.05, 0.1, 0.5, 0.7), (0.1, 0.5, 0.7), (0.05, 0.1), (2e-5, 0.01)
    )
]


def grid_trials(runs: int) -> list[Trial]:
    """The paper's search: several runs of each setting for gradient ascent, one for the SVM."""
    return [
        Trial(learner, setting, run)
        for run in range(runs)
        for setting in TABLE_1
        for learner in (LEARNERS if run == 0 else ["GRAD"])
    ]


def run_trials(
    trials: Iterable[Trial],
    data: Dataset,
    folder: Path,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Progress = quiet,
) -> dict[Trial, Outcome]:
    """Each trial's outcome. Those found in `folder` are read, and the others run and kept there."""
    parts = (data.features, data.triplets, *itertools.chain(*data.folds))
    folder = folder / hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()[:12]
    folder.mkdir(parents=True, exist_ok=True)
    files = {
        trial: folder / f"{'_'.join(map(str, (trial.learner, *trial.setting, trial.run)))}.npz"
        for trial in trials
    }
    families = defaultdict(list)
    for trial, file in files.items():
        if not file.exists():
            families[trial.run, trial.setting._replace(late_learning_rate=0)].append(trial)

    run = partial(_run_family, data=data)
    results = parallel_map(run, families.values(), jobs=jobs, cluster=cluster)
    for done, (_, outcomes) in enumerate(results, start=1):
        for trial, outcome in outcomes.items():
            with replacing(files[trial]) as draft, draft.open("wb") as archive:
                np.savez(archive, *outcome)
        progress("Training RBMs", done, len(families))
    return {trial: _read(file) for trial, file in files.items()}


def _read(file: Path) -> Outcome:
    with np.load(file) as arrays:
        return Outcome(*arrays.values())


def _run_family(trials: list[Trial], data: Dataset) -> dict[Trial, Outcome]:
    """Trials that differ only in the late rate share their first epochs; learners share an RBM."""
    start = RBM(**trials[0].setting._asdict(), warm_start=True, random_state=trials[0].run)
    epochs = start.n_epochs
    start.set_params(n_epochs=start.early_epochs).fit(data.features)
    hidden = {
        rate: copy.deepcopy(start)
        .set_params(n_epochs=epochs, late_learning_rate=rate)
        .fit_transform(data.features)
        for rate in {trial.setting.late_learning_rate for trial in trials}
    }
    return {
        trial: as_published(LEARNERS[trial.learner], hidden[trial.setting.late_learning_rate], data)
        for trial in trials
    }
