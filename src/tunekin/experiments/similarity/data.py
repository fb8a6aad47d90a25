"""The paper's data: the authors' .mat file, or MagnaTagATune as people download it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from sklearn.preprocessing import minmax_scale

from tunekin.errors import TunekinError
from tunekin.experiments.similarity import magnatagatune
from tunekin.experiments.similarity.magnatagatune import COMPARISONS
from tunekin.learn.folds import TripletKFold, hold_out
from tunekin.learn.triplets import Indices, Reals, votes_to_triplets
from tunekin.library.records import Progress, quiet

_FEWEST_TRIOS = 20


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


def load(path: Path, *, jobs: int | None = None, progress: Progress = quiet) -> Dataset:
    """From the .mat file, a folder that holds it, or a folder of MagnaTagATune's files."""
    if not path.exists():
        raise TunekinError(f"There is no {path}; give the authors' .mat file, or a folder.")
    folder = path.parent if path.name == COMPARISONS else path
    if folder.is_file():
        return load_mat(path)
    if path == folder:
        for file in sorted([*path.glob("*.mat"), *path.glob("data/*.mat")]):
            with suppress(TunekinError):
                return load_mat(file)
    if (folder / COMPARISONS).exists():
        return load_download(folder, jobs=jobs, progress=progress)
    raise TunekinError(
        f"{path} holds neither the authors' .mat file nor {COMPARISONS}; "
        "docs/paper-2014.md says where to get them."
    )


def load_mat(path: Path) -> Dataset:
    """The features, constraints and folds of Wolff et al. (2012), which the paper uses."""
    try:
        content = loadmat(path, variable_names=["sonfeatures", "sonindex", "sontest"])
        row_of = {clip: row for row, clip in enumerate(content["sonindex"].ravel())}
        features, tests = np.ascontiguousarray(content["sonfeatures"]), content["sontest"].ravel()
        table = np.vstack(tests)
        triplets = np.array([[row_of[clip] for clip in clips] for clips in table[:, :3]])
        weights = table[:, 3].astype(float)
    except Exception as error:  # SciPy's reader has no one error for a damaged file.
        raise TunekinError(
            f"{path} is not a MATLAB file with sonfeatures, sonindex and sontest; "
            "give the authors' file, which docs/paper-2014.md names."
        ) from error
    fold = np.repeat(np.arange(len(tests)), [len(test) for test in tests])
    folds = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(len(tests))]
    about = f"The authors' {features.shape[1]} features and folds: {_size(features, triplets)}."
    return Dataset(features, triplets, weights, folds, about)


def load_download(folder: Path, *, jobs: int | None = None, progress: Progress = quiet) -> Dataset:
    """MagnaTagATune's votes and tags, our own descriptors of its audio, and folds cut anew."""
    trios, votes, paths = magnatagatune.comparisons(folder)
    described = magnatagatune.descriptors(folder, paths, jobs, progress)
    clips = sorted(described or paths)
    kept = np.isin(trios, clips).all(axis=1) & (trios != np.roll(trios, 1, axis=1)).all(axis=1)
    if len(np.unique(np.sort(trios[kept]), axis=0)) < _FEWEST_TRIOS:
        raise TunekinError(
            f"Fewer than {_FEWEST_TRIOS} comparisons in {folder} have all three clips; "
            "download and unpack the whole set."
        )
    triplets, weights = votes_to_triplets(np.searchsorted(clips, trios[kept]), votes[kept])
    features = magnatagatune.tags(folder, clips)
    about = f"{features.shape[1]} tags"
    if described:
        audio = minmax_scale(np.array([described[clip] for clip in clips], float)).clip(0, 1)
        features = np.hstack([audio, features])
        about += f" and {audio.shape[1]} of our descriptors"
        about += f" ({len(paths) - len(clips)} clips have no audio)" * (len(paths) > len(clips))
    else:
        about += " and no audio (for that, join mp3.zip.001 to 003 and unpack them in that folder)"
    folds = list(TripletKFold(10, random_state=0).split(triplets))
    about = f"Not the paper's features or folds, but {about}: {_size(features, triplets)}."
    return Dataset(features, triplets, weights, folds, about)


def _size(features: Reals, triplets: Indices) -> str:
    return f"{len(features):,} clips, {len(triplets):,} triplets"
