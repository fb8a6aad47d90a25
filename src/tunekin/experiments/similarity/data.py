"""The paper's data: the authors' .mat file, or MagnaTagATune as people download it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from tunekin.learn.folds import hold_out
from tunekin.learn.triplets import Indices, Reals


@dataclass(frozen=True)
class Dataset:
    features: Reals  # (n_clips, n_features) in [0, 1]
    triplets: Indices  # (n, 3) rows of `features`
    weights: Reals  # (n,) net votes
    folds: list[tuple[Indices, Indices]]  # rows of `triplets`, (train, test)
    description: str = ""

    @cached_property
    def inner_folds(self) -> list[tuple[Indices, Indices]]:
        """Each fold's training rows, cut into two thirds to train on and a third to validate on."""
        cuts = (hold_out(self.triplets[train], 1 / 3, k) for k, (train, _) in enumerate(self.folds))
        pairs = zip(self.folds, cuts, strict=True)
        return [(train[inner], train[held]) for (train, _), (inner, held) in pairs]


def load_mat(path: Path) -> Dataset:
    """The features, constraints and folds of Wolff et al. (2012), which the paper uses."""
    content = loadmat(path)
    row_of = {clip: row for row, clip in enumerate(content["sonindex"].ravel())}
    tests = content["sontest"].ravel()
    table = np.vstack(tests)
    fold = np.repeat(np.arange(len(tests)), [len(test) for test in tests])
    return Dataset(
        np.ascontiguousarray(content["sonfeatures"]),
        np.array([[row_of[clip] for clip in clips] for clips in table[:, :3]]),
        table[:, 3].astype(float),
        [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(len(tests))],
    )
